package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.util.Arrays;

/**
 * Each node's containers, side by side. A node reports several at once, and scanning a few adjacent
 * cache lines for all of them costs less than one probe of a cluster-wide hash table for each.
 */
final class Residents {
  private static final int MAX_INITIAL_ROOM = 128;

  private final ContainerTable containers;
  private final Steps steps;

  /** By node: a count, then for each container a hash of its id above its row. */
  private long[][] byNode = new long[0][];

  Residents(ContainerTable containers, Steps steps) {
    this.containers = containers;
    this.steps = steps;
  }

  void open(int node, long expected) {
    if (node >= byNode.length) {
      byNode = Arrays.copyOf(byNode, 2 * node + 1);
    }
    byNode[node] = new long[1 + (int) Math.max(1, Math.min(expected, MAX_INITIAL_ROOM))];
  }

  int count(int node) {
    return (int) byNode[node][0];
  }

  int get(int node, int index) {
    return (int) byNode[node][1 + index];
  }

  void add(int node, int application, long key, int container) {
    long[] entries = byNode[node];
    int at = (int) ++entries[0];
    if (at == entries.length) {
      entries = byNode[node] = Arrays.copyOf(entries, 2 * at);
    }
    entries[at] = (long) hash(application, key) << 32 | container;
  }

  /** Returns the container's index, or {@code NONE}. The newest are looked at first. */
  int indexOf(int node, int application, long key) {
    long[] entries = byNode[node];
    int hash = hash(application, key);
    steps.add(1);
    for (int at = (int) entries[0]; at > 0; at--) {
      int container = (int) entries[at];
      if ((int) (entries[at] >>> 32) == hash
          && containers.key(container) == key
          && containers.application(container) == application) {
        return at - 1;
      }
    }
    return NONE;
  }

  void remove(int node, int index) {
    long[] entries = byNode[node];
    entries[1 + index] = entries[(int) entries[0]--];
  }

  private static int hash(int application, long key) {
    return application * 0x9E3779B9 + Long.hashCode(key);
  }
}
