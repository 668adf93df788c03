package dev.heddle.core;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** For each shape, which of a group of nodes have room for it now. */
final class FitIndex {
  private static final long[] NO_NODES = {};

  private final Steps steps;
  private final @Nullable NodeSet[] nodesByShape = new NodeSet[Limits.SHAPES];

  /** The same bits the other way round: by word of the mask, then by node. */
  private final long[][] shapesByNode = new long[Shapes.MAX_WORDS][];

  /** The shapes that fit some node. */
  final long[] placeable = new long[Shapes.MAX_WORDS];

  FitIndex(Steps steps) {
    this.steps = steps;
    Arrays.fill(shapesByNode, NO_NODES);
  }

  NodeSet nodesFitting(int shape) {
    NodeSet nodes = nodesByShape[shape];
    if (nodes == null) {
      nodes = nodesByShape[shape] = new NodeSet();
    }
    return nodes;
  }

  /** Sets one word of the mask of shapes that fit a node. */
  void set(int node, int word, long mask) {
    long[] column = column(word, node);
    long changed = column[node] ^ mask;
    column[node] = mask;
    steps.add(1 + Long.bitCount(changed));
    for (; changed != 0; changed &= changed - 1) {
      long bit = Long.lowestOneBit(changed);
      NodeSet fitting = nodesFitting((word << 6) + Long.numberOfTrailingZeros(changed));
      fitting.flip(node);
      placeable[word] = (placeable[word] & ~bit) | (fitting.size() == 0 ? 0 : bit);
    }
  }

  void setShape(int node, int shape, boolean fits) {
    long others = column(shape >> 6, node)[node] & ~(1L << shape);
    set(node, shape >> 6, fits ? others | 1L << shape : others);
  }

  private long[] column(int word, int node) {
    if (node >= shapesByNode[word].length) {
      shapesByNode[word] = Arrays.copyOf(shapesByNode[word], 2 * node + 64);
    }
    return shapesByNode[word];
  }
}
