package dev.heddle.spi.policy;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A queue and those below it. Applications run in queues that have no children. */
public final class QueueSpec {
  private final String name;
  private final List<QueueSpec> children;

  private QueueSpec(String name, List<QueueSpec> children) {
    if (name.isEmpty() || name.indexOf('.') >= 0) {
      throw new IllegalArgumentException("a queue's name must be one word with no dot: " + name);
    }
    Set<String> names = new HashSet<>();
    for (QueueSpec child : children) {
      if (!names.add(child.name)) {
        throw new IllegalArgumentException(name + " has two queues named " + child.name);
      }
    }
    this.name = name;
    this.children = List.copyOf(children);
  }

  public static QueueSpec leaf(String name) {
    return new QueueSpec(name, List.of());
  }

  public static QueueSpec parent(String name, List<QueueSpec> children) {
    return new QueueSpec(name, children);
  }

  public String name() {
    return name;
  }

  public List<QueueSpec> children() {
    return children;
  }
}
