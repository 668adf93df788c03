package dev.heddle.policies.fair;

import dev.heddle.policies.Values;
import dev.heddle.policies.fair.PlacementRule.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads {@code <queuePlacementPolicy>}. */
final class PlacementReader {
  private static final String NESTED = "nestedUserQueue";

  private static final Map<String, Kind> KINDS =
      Map.ofEntries(
          Map.entry("specified", Kind.SPECIFIED),
          Map.entry("user", Kind.USER),
          Map.entry(NESTED, Kind.USER),
          Map.entry("primaryGroup", Kind.PRIMARY_GROUP),
          Map.entry("secondaryGroupExistingQueue", Kind.SECONDARY_GROUP),
          Map.entry("default", Kind.DEFAULT),
          Map.entry("reject", Kind.REJECT));

  private final Report report;

  PlacementReader(Report report) {
    this.report = report;
  }

  /** The rules that apply where the file has none. */
  static List<PlacementRule> implied(boolean allowUndeclared, boolean userAsDefault) {
    List<PlacementRule> rules = new ArrayList<>();
    rules.add(new PlacementRule(Kind.SPECIFIED, allowUndeclared));
    if (userAsDefault) {
      rules.add(new PlacementRule(Kind.USER, allowUndeclared));
    }
    if (!userAsDefault || !allowUndeclared) {
      rules.add(new PlacementRule(Kind.DEFAULT, true));
    }
    return rules;
  }

  List<PlacementRule> read(Element policy) {
    List<PlacementRule> rules = new ArrayList<>();
    boolean terminal = false;
    for (Element element : ruleElements(policy)) {
      if (terminal) {
        report.warn(
            element,
            "Hadoop 3.4 refuses this rule as unreachable: the one before it takes any submission");
      }
      PlacementRule rule = rule(element, false);
      rules.add(rule);
      terminal = rule.isTerminal();
    }
    if (rules.isEmpty()) {
      report.warn(policy, "<queuePlacementPolicy> is ignored, because it has no rule");
    } else if (!terminal) {
      report.warn(
          policy,
          "a submission can pass every rule, and is then rejected; Hadoop 3.4 wants the last rule"
              + " to be default or reject");
    }
    return rules;
  }

  private PlacementRule rule(Element element, boolean nested) {
    String name = element.attribute("name");
    Kind kind = KINDS.get(name);
    if (kind == null) {
      throw report.error(
          element,
          "no rule is named %s; there are %s"
              .formatted(
                  Values.quote(name),
                  String.join(", ", KINDS.keySet().stream().sorted().toList())));
    }
    if (nested && (kind == Kind.REJECT || name.equals(NESTED))) {
      throw report.error(element, name + " cannot choose the parent queue for another rule");
    }
    PlacementRule parent = parent(element, kind, nested);
    if (parent == null && name.equals(NESTED)) {
      throw report.error(element, NESTED + " needs a rule inside it, to choose the parent queue");
    }
    report.ignoreAttributesBut(element, "name", "create", "queue");
    String create = element.attribute("create");
    String queue = element.attribute("queue");
    if (!queue.isEmpty() && (kind != Kind.DEFAULT || !QueueTree.isValid(queue))) {
      report.warn(
          element,
          "queue=%s is ignored: only the rule default takes one, and it must be a queue's name"
              .formatted(Values.quote(queue)));
      queue = "";
    }
    return new PlacementRule(
        kind,
        create.isEmpty() || report.flag(element, "create", create),
        queue.isEmpty() ? PlacementRule.DEFAULT_QUEUE : PlacementRule.fullPath(queue),
        parent);
  }

  private @Nullable PlacementRule parent(Element element, Kind kind, boolean nested) {
    List<Element> inner = ruleElements(element);
    boolean nests =
        !nested
            && (kind == Kind.USER || kind == Kind.PRIMARY_GROUP || kind == Kind.SECONDARY_GROUP);
    for (Element unused : inner.subList(0, Math.max(0, inner.size() - (nests ? 1 : 0)))) {
      report.warn(
          unused,
          nests
              ? "this rule is ignored: only the last one inside another counts"
              : "this rule is ignored: the one around it takes no rule inside");
    }
    return nests && !inner.isEmpty() ? rule(inner.get(inner.size() - 1), true) : null;
  }

  private List<Element> ruleElements(Element around) {
    List<Element> rules = new ArrayList<>();
    for (Element child : around.children()) {
      if (child.tag().equalsIgnoreCase("rule")) {
        rules.add(child);
      } else {
        report.ignore(child);
      }
    }
    return rules;
  }
}
