package dev.heddle.policies.fair;

import dev.heddle.policies.AccessList;
import dev.heddle.policies.Values;
import dev.heddle.spi.policy.Amounts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the {@code <queue>} elements. Several for one queue add up, as in Hadoop. */
final class QueueReader {
  private final Report report;
  private final Supplier<Fields> newFields;
  private final Draft root;
  private int count;
  private boolean warnedOfOpenRoot;

  private final class Draft {
    final String path;
    final Fields fields = newFields.get();
    final Map<String, Draft> children = new LinkedHashMap<>();
    boolean parent;
    @Nullable Element element;

    Draft(String path) {
      this.path = path;
    }
  }

  QueueReader(Report report, Supplier<Fields> newFields) {
    this.report = report;
    this.newFields = newFields;
    root = new Draft("root");
    root.parent = true;
  }

  static boolean isQueue(Element element) {
    return element.tag().equals("queue") || element.tag().equals("pool");
  }

  /** Takes the queues at the top of the file. */
  QueueTree read(List<Element> elements, Defaults defaults) {
    for (Element element : elements) {
      String name = element.attribute("name");
      if (name.equalsIgnoreCase("root")) {
        if (elements.size() > 1) {
          report.warn(
              element, "Hadoop 3.4 refuses queues beside root; they are read as its children");
        }
        fill(root, element);
      } else {
        addChild(root, element);
      }
    }
    return new QueueTree(build("root", root, null, defaults), defaults, newFields);
  }

  private void addChild(Draft above, Element element) {
    String name = element.attribute("name");
    String path = name.startsWith(above.path + ".") ? name : above.path + "." + name;
    if (!QueueTree.isValid(path)) {
      throw report.error(
          element, Values.quote(path) + " cannot name a queue: " + QueueTree.NAME_RULES);
    }
    if (name.contains(".")) {
      report.warn(element, "Hadoop 3.4 refuses a dot in a queue's name; it is read as " + path);
    }
    Draft draft = above;
    for (String part : QueueTree.names(path.substring(above.path.length() + 1))) {
      draft.parent = true;
      if (!draft.children.containsKey(part) && ++count >= QueueTree.MAX_DECLARED) {
        throw report.error(element, "the limit is " + QueueTree.MAX_DECLARED + " queues");
      }
      String childPath = draft.path + "." + part;
      draft = draft.children.computeIfAbsent(part, unused -> new Draft(childPath));
    }
    fill(draft, element);
  }

  private void fill(Draft draft, Element element) {
    if (draft.element != null) {
      report.warn(
          element,
          "%s is also declared at line %d; the two are merged"
              .formatted(draft.path, draft.element.line()));
    }
    draft.element = element;
    boolean typed = element.attribute("type").equals("parent");
    draft.parent |= typed;
    report.ignoreAttributesBut(element, "name", typed ? "type" : "name");
    for (Element child : element.children()) {
      if (isQueue(child)) {
        addChild(draft, child);
      } else {
        draft.fields.add(child);
      }
    }
  }

  private FairQueue build(String name, Draft draft, @Nullable FairQueue parent, Defaults defaults) {
    Fields fields = draft.fields;
    Optional<Element> order = fields.peek("schedulingPolicy");
    Optional<Element> minimum = fields.peek("minResources");
    Optional<Element> largest = fields.peek("maxContainerAllocation");
    Optional<Element> submitters = fields.peek("aclSubmitApps");

    FairQueue queue = new FairQueue(name, parent, !draft.parent, true, fields, defaults);
    checkOrder(queue, order.or(() -> Optional.ofNullable(draft.element)), order);
    minimum.ifPresent(element -> checkMinimum(queue, element));
    submitters.ifPresent(element -> checkSubmitters(queue, element));
    if (largest.isPresent() && queue.largestContainer.value().hasFractions()) {
      report.warn(largest.get(), "a percentage in <maxContainerAllocation> is ignored");
    }
    fields
        .peek("maxAMShare")
        .ifPresent(element -> report.warn(element, "Hadoop 3.4 refuses <maxAMShare> on a parent"));
    fields.ignoreRest();
    draft.children.forEach(
        (childName, child) ->
            queue.children.put(childName, build(childName, child, queue, defaults)));
    return queue;
  }

  private void checkOrder(FairQueue queue, Optional<Element> place, Optional<Element> own) {
    if (!queue.leaf && own.flatMap(set -> Order.named(set.text())).orElse(null) == Order.FIFO) {
      report.warn(own.get(), "fifo is only for leaves, so " + queue.path + " uses fair");
    }
    if (queue.order == Order.DRF && queue.parent != null && !queue.competesByDominantShare()) {
      place.ifPresent(
          element ->
              report.warn(
                  element,
                  "Hadoop 3.4 does not create %s, which uses drf below a queue that uses fair"
                      .formatted(queue.path)));
    }
  }

  private void checkMinimum(FairQueue queue, Element element) {
    if (queue.minimum.hasFractions()) {
      report.warn(element, "Hadoop 3.4 ignores a percentage in <minResources>; Heddle honours it");
    }
    Quota maximum = queue.maximum.value();
    if (queue.minimum.fixed(Amounts.MEMORY) > maximum.fixed(Amounts.MEMORY)
        || queue.minimum.fixed(Amounts.VCORES) > maximum.fixed(Amounts.VCORES)) {
      report.warn(
          element, "the minimum of " + queue.path + " is above its maximum, and so raises it");
    }
  }

  /** The commonest mistake with ACLs: they add to the root's, which by default allow everyone. */
  private void checkSubmitters(FairQueue queue, Element element) {
    FairQueue top = queue;
    while (top.parent != null) {
      top = top.parent;
    }
    boolean open =
        top.submitters.equals(AccessList.EVERYONE)
            || top.administrators.equals(AccessList.EVERYONE);
    if (open && !queue.submitters.equals(AccessList.EVERYONE) && !warnedOfOpenRoot) {
      warnedOfOpenRoot = true;
      report.warn(
          element,
          "<aclSubmitApps> keeps nobody out while root allows everyone; set both <aclSubmitApps>"
              + " and <aclAdministerApps> on root");
    }
  }
}
