package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.util.Arrays;

/**
 * Which shapes each of a group of nodes has room for now. Above the nodes' masks is a tree of their
 * unions, eight to a parent, so a change costs the same however many shapes it concerns, and seldom
 * climbs past the first level.
 */
final class FitIndex {
  private static final int GROUP_SHIFT = 3;
  private static final int GROUP = 1 << GROUP_SHIFT;

  /** The level at which one mask covers 64 nodes. */
  private static final int WORD_LEVEL = 2;

  /** The shapes that fit some node. */
  final long[] placeable = new long[Shapes.MAX_WORDS];

  private final Steps steps;

  /** For each word of the masks: the nodes', then each level above them, in whole groups. */
  private long[][] trees = {};

  /** Where each level starts in a tree, and where the last ends. */
  private int[] levels = {};

  private int capacity;

  FitIndex(Steps steps) {
    this.steps = steps;
    grow(0, 0);
  }

  boolean isPlaceable(int shape) {
    return (placeable[shape >> 6] & 1L << shape) != 0;
  }

  boolean fits(int node, int shape) {
    return (mask(node, shape >> 6) & 1L << shape) != 0;
  }

  /** One word of the mask of shapes that fit a node. */
  long mask(int node, int word) {
    return node < capacity && word < trees.length ? trees[word][node] : 0;
  }

  /** Whether the shape fits any of the nodes {@code 64 * index} to {@code 64 * index + 63}. */
  boolean fitsAmong(int index, int shape) {
    return index < capacity >> 6
        && isPlaceable(shape)
        && (trees[shape >> 6][levels[WORD_LEVEL] + index] & 1L << shape) != 0;
  }

  /** The first node from this one upwards that has room for the shape, or {@code NONE}. */
  int next(int from, int shape) {
    if (!isPlaceable(shape)) {
      return NONE;
    }
    long[] tree = trees[shape >> 6];
    steps.add(1);
    if (from < capacity && (tree[from] & 1L << shape) != 0) {
      return from;
    }
    int at = from;
    for (int level = 0;
        level + 1 < levels.length && at < levels[level + 1] - levels[level];
        level++) {
      int fitting = gather(tree, levels[level] + (at & -GROUP), shape) >>> (at & (GROUP - 1));
      if (fitting != 0) {
        return descend(tree, level, at + Integer.numberOfTrailingZeros(fitting), shape);
      }
      at = (at >> GROUP_SHIFT) + 1;
    }
    return NONE;
  }

  /** How many nodes have room for the shape, counting no further than {@code most}. */
  int count(int shape, int most) {
    int count = 0;
    for (int node = next(0, shape); node != NONE && ++count < most; ) {
      node = next(node + 1, shape);
    }
    return count;
  }

  /** Sets one word of the mask of shapes that fit a node. */
  void set(int node, int word, long mask) {
    if (node >= capacity || word >= trees.length) {
      grow(node, word);
    }
    long[] tree = trees[word];
    tree[node] = mask;
    steps.add(1);
    int parent = capacity + (node >> GROUP_SHIFT);
    long union = union(tree, node & -GROUP);
    if (tree[parent] != union) {
      tree[parent] = union;
      climb(word, node >> GROUP_SHIFT);
    }
  }

  void setShape(int node, int shape, boolean fits) {
    long others = mask(node, shape >> 6) & ~(1L << shape);
    set(node, shape >> 6, fits ? others | 1L << shape : others);
  }

  /** Carries a change upwards from the first level above the nodes. */
  private void climb(int word, int changed) {
    long[] tree = trees[word];
    for (int level = 1, at = changed; ; level++, at >>= GROUP_SHIFT) {
      long union = union(tree, levels[level] + (at & -GROUP));
      steps.add(1);
      if (level + 2 == levels.length) {
        placeable[word] = union;
        return;
      }
      int parent = levels[level + 1] + (at >> GROUP_SHIFT);
      if (tree[parent] == union) {
        return;
      }
      tree[parent] = union;
    }
  }

  private int descend(long[] tree, int from, int index, int shape) {
    int at = index;
    for (int level = from - 1; level >= 0; level--) {
      at <<= GROUP_SHIFT;
      at += Integer.numberOfTrailingZeros(gather(tree, levels[level] + at, shape));
    }
    return at;
  }

  /** A bit for each mask of a group that has the shape. Without branches, it beats a search. */
  private int gather(long[] tree, int first, int shape) {
    steps.add(1);
    long bits = 0;
    for (int at = 0; at < GROUP; at++) {
      bits |= (tree[first + at] >>> shape & 1) << at;
    }
    return (int) bits;
  }

  private static long union(long[] tree, int first) {
    return tree[first]
        | tree[first + 7]
        | tree[first + 1]
        | tree[first + 2]
        | tree[first + 3]
        | tree[first + 4]
        | tree[first + 5]
        | tree[first + 6];
  }

  private void grow(int node, int word) {
    int kept = capacity;
    capacity = Math.max(Math.max(capacity, 128), Integer.highestOneBit(node) << 1);
    levels = new int[] {0, capacity};
    for (int width = capacity; width > GROUP; ) {
      width = Math.max(GROUP, width >> GROUP_SHIFT);
      levels = Arrays.copyOf(levels, levels.length + 1);
      levels[levels.length - 1] = levels[levels.length - 2] + width;
    }
    long[][] old = trees;
    trees = new long[Math.max(old.length, word + 1)][levels[levels.length - 1]];
    for (int each = 0; each < old.length; each++) {
      long[] tree = trees[each];
      System.arraycopy(old[each], 0, tree, 0, kept);
      for (int level = 0; level + 2 < levels.length; level++) {
        for (int at = 0; at < levels[level + 1] - levels[level]; at += GROUP) {
          tree[levels[level + 1] + (at >> GROUP_SHIFT)] = union(tree, levels[level] + at);
        }
      }
    }
  }
}
