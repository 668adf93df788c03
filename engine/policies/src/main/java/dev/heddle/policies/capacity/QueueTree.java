package dev.heddle.policies.capacity;

import dev.heddle.policies.Values;
import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.policy.RejectedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The queues that the file lists, and those created since. */
final class QueueTree {
  static final int MAX_DEPTH = 64;
  private static final int MAX_QUEUES = 100_000;
  private static final Pattern NEW_NAME = Pattern.compile("[^\\s\\p{C}*]{1,255}");

  /** Stands for any name while templates are checked. */
  private static final String SAMPLE = "<new>";

  /** First words of a queue's own keys that have a dot in them, and so look like a child's. */
  private static final Set<String> NOT_CHILDREN =
      Set.of(
          Queue.LABELS,
          "auto-queue-creation-v2",
          "auto-create-child-queue",
          "leaf-queue-template",
          "user-settings",
          "ordering-policy",
          "*");

  final Queue root;
  private final Source source;
  private final Defaults defaults;
  private final Map<String, Queue> byPath = new HashMap<>();
  private final Map<String, List<Queue>> byName = new HashMap<>();

  QueueTree(Source source, Defaults defaults) {
    this.source = source;
    this.defaults = defaults;
    root = read("root", null, 0, true);
  }

  int size() {
    return byPath.size();
  }

  private Queue read(String name, @Nullable Queue parent, int depth, boolean onlyChild) {
    String path = parent == null ? name : parent.path + "." + name;
    Keys keys = new Keys(source, List.of(Source.PREFIX + path + "."));
    Creation creation = Creation.read(keys, defaults);
    List<String> names = childNames(keys, depth);
    if (parent == null && keys.list("queues").isEmpty() && creation.depth() == 0) {
      names = List.of("default");
    }
    boolean leaf = parent != null && names.isEmpty() && creation.depth() == 0;
    Queue queue =
        new Queue(
            name,
            parent,
            keys,
            creation,
            leaf ? new LeafRules(keys, defaults, false) : null,
            onlyChild ? Capacity.EVERYTHING : Capacity.NOTHING,
            defaults);
    attach(queue);
    for (String child : names) {
      read(child, queue, depth + 1, names.size() == 1);
    }
    CapacityChecks.check(queue, defaults);
    checkTemplates(queue);
    return queue;
  }

  private List<String> childNames(Keys keys, int depth) {
    List<String> names = keys.list("queues");
    if (!names.isEmpty() && (depth == MAX_DEPTH || size() + names.size() > MAX_QUEUES)) {
      keys.refuse(
          "queues", "the limit is " + MAX_QUEUES + " queues, nested " + MAX_DEPTH + " deep");
      return List.of();
    }
    for (String name : names) {
      if (name.contains(".")) {
        keys.refuse("queues", "the queue name " + Values.quote(name) + " has a dot in it");
        return List.of();
      }
    }
    return names;
  }

  /** Reads now the keys that created queues will have, so that their mistakes show now. */
  private void checkTemplates(Queue parent) {
    if (parent.creation.depth() == 0) {
      return;
    }
    Set<String> names = new TreeSet<>();
    source
        .after(Source.PREFIX + parent.path + ".")
        .filter(rest -> rest.indexOf('.') > 0)
        .forEach(rest -> names.add(rest.substring(0, rest.indexOf('.'))));
    names.removeAll(NOT_CHILDREN);
    parent.children.forEach(child -> names.remove(child.name));
    names.add(SAMPLE);
    for (String name : names) {
      draft(parent, name, true);
      if (parent.creation.depth() > 1) {
        checkTemplates(draft(parent, name, false));
      }
    }
  }

  private Queue draft(Queue parent, String name, boolean leaf) {
    Creation rule = parent.creation;
    Keys keys = new Keys(source, rule.prefixes(parent.path, name, leaf));
    return new Queue(
        name,
        parent,
        keys,
        rule.oneLevelDown(),
        leaf ? new LeafRules(keys, defaults, rule.flexible()) : null,
        rule.flexible() ? Capacity.ONE_WEIGHT : Capacity.NOTHING,
        defaults);
  }

  /** Adds a queue from {@link #leaf} to the tree with its parents, unless it is there already. */
  void attach(Queue queue) {
    if (byPath.putIfAbsent(queue.path, queue) == null) {
      byName.computeIfAbsent(queue.name, unused -> new ArrayList<>()).add(queue);
      if (queue.parent != null) {
        attach(queue.parent);
        queue.parent.children.add(queue);
      }
    }
  }

  /** Finds a queue by its path, which may start at any queue whose name is unique. */
  @Nullable Queue find(String name) {
    return byPath.get(fullPath(name));
  }

  private String fullPath(String name) {
    int dot = name.indexOf('.');
    String first = dot < 0 ? name : name.substring(0, dot);
    List<Queue> named = byName.getOrDefault(first, List.of());
    if (first.equals("root")) {
      return name;
    }
    return named.size() == 1 ? named.get(0).path + name.substring(first.length()) : "root." + name;
  }

  /**
   * Finds a leaf, or drafts one that the rules allow without yet adding it to the tree.
   *
   * @throws RejectedException if there is no such leaf
   */
  Queue leaf(String name, boolean mayCreate) {
    Queue queue = find(name);
    if (queue == null && mayCreate && name.contains(".")) {
      queue = draftPath(fullPath(name));
    }
    if (queue == null) {
      List<Queue> named = byName.getOrDefault(name, List.of());
      throw new RejectedException(
          named.isEmpty()
              ? "there is no queue named "
                  + Values.quote(name)
                  + "; the leaf queues are "
                  + some(leaves())
              : Values.quote(name) + " could be any of " + some(named) + ": give the full path");
    }
    if (queue.leaf == null) {
      throw new RejectedException(queue.path + " is a parent queue: name a leaf queue below it");
    }
    return queue;
  }

  private List<Queue> leaves() {
    return byPath.values().stream().filter(queue -> queue.leaf != null).toList();
  }

  private static String some(List<Queue> queues) {
    int shown = 10;
    return queues.stream()
            .map(queue -> queue.path)
            .sorted()
            .limit(shown)
            .collect(Collectors.joining(", "))
        + (queues.size() > shown ? " and " + (queues.size() - shown) + " more" : "");
  }

  private @Nullable Queue draftPath(String path) {
    String[] names = path.split("\\.", -1);
    Queue queue = root;
    for (int level = 1; level < names.length; level++) {
      Queue child = byPath.get(queue.path + "." + names[level]);
      if (child == null) {
        if (queue.leaf != null
            || names.length - level > queue.creation.depth()
            || names.length > MAX_DEPTH
            || !NEW_NAME.matcher(names[level]).matches()) {
          return null;
        }
        child = draft(queue, names[level], level == names.length - 1);
        checkRoom(queue, child);
      }
      queue = child;
    }
    return queue;
  }

  private void checkRoom(Queue parent, Queue child) {
    String refusal = "cannot create " + child.path + ": ";
    Dial most = parent.creation.mostChildren();
    if (size() >= MAX_QUEUES) {
      throw new RejectedException(refusal + "the limit is " + MAX_QUEUES + " queues");
    }
    if (parent.children.size() >= most.limit()) {
      throw new RejectedException(
          refusal
              + parent.path
              + " has the "
              + most.limit()
              + " queues that "
              + most.key()
              + " allows");
    }
    if (parent.creation.strict() && !CapacityChecks.hasRoom(parent, child)) {
      throw new RejectedException(refusal + "the capacity of " + parent.path + " is all given out");
    }
  }

  /** Throws the mistakes in the keys of queues drafted since loading. */
  void rejectIfMisconfigured() {
    try {
      source.throwMistakes();
    } catch (InvalidSettingException e) {
      throw new RejectedException("cannot create the queue: " + e.getMessage());
    }
  }
}
