package dev.heddle.policies.capacity;

import java.util.ArrayList;
import java.util.List;

/**
 * How a queue that is written in the file lets others be created below it.
 *
 * @param depth how many levels may be created: 0 for none
 * @param flexible Hadoop's second kind of creation, with weights and wildcard templates
 * @param strict whether to refuse a queue for which the parent has no capacity left
 */
record Creation(int depth, boolean flexible, boolean strict, Dial mostChildren) {
  static final String FLEXIBLE = "auto-queue-creation-v2.";
  static final String DEPTH = FLEXIBLE + "maximum-queue-depth";
  private static final String LEGACY = "auto-create-child-queue.";
  private static final int MOST_CHILDREN = 1000;

  static Creation read(Keys keys, Defaults defaults) {
    boolean legacy = keys.flag(LEGACY + "enabled", false);
    if (keys.flag(FLEXIBLE + "enabled", false) && !legacy) {
      int depth = (int) keys.number(DEPTH, 0, QueueTree.MAX_DEPTH, defaults.creationDepth).value();
      return new Creation(depth, true, false, keys.count(FLEXIBLE + "max-queues", MOST_CHILDREN));
    }
    return legacy
        ? new Creation(
            1,
            false,
            keys.flag(LEGACY + "fail-on-exceeding-parent-capacity", false),
            keys.count(LEGACY + "max-queues", MOST_CHILDREN))
        : new Creation(0, false, false, new Dial("", -1));
  }

  /** The rule for a parent that this one has created. */
  Creation oneLevelDown() {
    return new Creation(depth - 1, flexible, strict, mostChildren);
  }

  /** The prefixes of a new child's keys: its own, then its templates, the most specific first. */
  List<String> prefixes(String parentPath, String name, boolean leaf) {
    List<String> prefixes = new ArrayList<>(List.of(Source.PREFIX + parentPath + "." + name + "."));
    if (!flexible) {
      prefixes.add(Source.PREFIX + parentPath + ".leaf-queue-template.");
      return prefixes;
    }
    for (String template : List.of(leaf ? "leaf-template." : "parent-template.", "template.")) {
      String[] names = parentPath.split("\\.", -1);
      for (int wild = names.length - 1; wild >= 0; wild--) {
        prefixes.add(Source.PREFIX + String.join(".", names) + "." + FLEXIBLE + template);
        names[wild] = "*";
      }
    }
    return prefixes;
  }
}
