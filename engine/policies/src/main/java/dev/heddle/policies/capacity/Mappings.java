package dev.heddle.policies.capacity;

import dev.heddle.policies.Values;
import dev.heddle.policies.capacity.MappingRule.Action;
import dev.heddle.spi.policy.RejectedException;
import dev.heddle.spi.policy.Submission;
import java.util.List;

/** Chooses the leaf for a submission. */
final class Mappings {
  static final String FORMAT = "mapping-rule-format";

  /** As in Hadoop, naming this queue is the same as naming none. */
  private static final String DEFAULT = "default";

  private final QueueTree tree;
  private final List<MappingRule> rules;
  private final boolean overrides;

  Mappings(Keys keys, QueueTree tree) {
    this.tree = tree;
    overrides = keys.flag("queue-mappings-override.enable", false);
    String format = keys.text(FORMAT);
    if (!List.of("", "legacy", "json").contains(format)) {
      keys.refuse(FORMAT, Values.quote(format) + " must be legacy or json");
    }
    rules = format.equals("json") ? JsonRules.read(keys) : MappingRule.legacy(keys);
    for (MappingRule rule : rules) {
      if (rule.action() == Action.PLACE && !rule.target().contains("%")) {
        try {
          tree.leaf(rule.target(), true);
        } catch (RejectedException e) {
          keys.source().refuse(rule.key(), String.valueOf(e.getMessage()));
        }
      }
    }
  }

  /** The leaf, which may be a draft. */
  Queue place(Submission submission) {
    String named = submission.queue().orElse(DEFAULT);
    if (!overrides && !named.equals(DEFAULT)) {
      return tree.leaf(named, true);
    }
    String fallback = "root." + DEFAULT;
    for (MappingRule rule : rules) {
      Action action = rule.appliesTo(submission) ? rule.action() : Action.SKIP;
      String reason = "";
      if (action == Action.PLACE) {
        try {
          return tree.leaf(expand(rule.target(), submission, fallback), rule.create());
        } catch (RejectedException e) {
          action = rule.otherwise();
          reason = ": " + e.getMessage();
        }
      }
      if (action == Action.SET_DEFAULT) {
        fallback = expand(rule.target(), submission, fallback);
      } else if (action == Action.PLACE_DEFAULT) {
        return tree.leaf(fallback, false);
      } else if (action == Action.REJECT) {
        throw new RejectedException(
            "rule "
                + (rules.indexOf(rule) + 1)
                + " of "
                + rule.key()
                + " turns this submission away"
                + reason);
      }
    }
    return tree.leaf(named, true);
  }

  private String expand(String target, Submission submission, String fallback) {
    List<String> groups = submission.groups().stream().map(Mappings::asName).toList();
    StringBuilder path = new StringBuilder();
    for (String part : target.split("\\.", -1)) {
      String above = path.toString();
      path.append(
              switch (part) {
                case "%user" -> asName(submission.user());
                case "%primary_group" -> groups.isEmpty() ? "" : groups.get(0);
                case "%secondary_group" ->
                    groups.stream()
                        .skip(1)
                        .filter(group -> tree.find(above + group) != null)
                        .findFirst()
                        .orElse("");
                case "%application" -> submission.name();
                case "%specified" ->
                    submission.queue().filter(name -> !name.equals(DEFAULT)).orElse("");
                case "%default" -> fallback;
                default -> part;
              })
          .append('.');
    }
    return path.substring(0, path.length() - 1);
  }

  private static String asName(String userOrGroup) {
    return userOrGroup.replace(".", "_dot_");
  }
}
