package dev.heddle.core;

import java.util.Arrays;

/** For each shape, the nodes that have room for it now. */
final class FitIndex {
  private final NodeTable nodes;
  private final Shapes shapes;
  private final Steps steps;
  private final int types;
  private final NodeSet[] nodesByShape = new NodeSet[Limits.SHAPES];

  /** The same bits the other way round: by word of the mask, then by node. */
  private final long[][] shapesByNode = new long[Shapes.MAX_WORDS][0];

  private final long[] placeable = new long[Shapes.MAX_WORDS];
  private final long[] scratch = new long[Shapes.MAX_WORDS];

  FitIndex(NodeTable nodes, Shapes shapes, Steps steps, int types) {
    this.nodes = nodes;
    this.shapes = shapes;
    this.steps = steps;
    this.types = types;
  }

  /** The shapes that fit some node. */
  long[] placeable() {
    return placeable;
  }

  NodeSet nodesFitting(int shape) {
    return nodesByShape[shape];
  }

  /** Shows the node's present room. */
  void index(int node) {
    nodes.indexed(node, true);
    int words = shapes.words();
    scratch[0] = -1L;
    for (int word = 1; word < words; word++) {
      scratch[word] = -1L;
    }
    for (int type = 0; type < types; type++) {
      shapes.restrict(scratch, type, nodes.available(node, type));
    }
    for (int word = 0; word < words; word++) {
      set(node, word, scratch[word]);
    }
  }

  /** Shows the node as having no room. */
  void withdraw(int node) {
    nodes.indexed(node, false);
    for (int word = 0; word < shapes.words(); word++) {
      set(node, word, 0);
    }
  }

  /** Fills in a shape that is new, or whose number had another size. */
  void define(int shape) {
    if (nodesByShape[shape] == null) {
      nodesByShape[shape] = new NodeSet();
    }
    long[] size = shapes.size(shape);
    int word = shape >> 6;
    for (int node = 0; node < nodes.extent(); node++) {
      long others = column(word, node)[node] & ~(1L << shape);
      set(node, word, nodes.indexed(node) && hasRoom(node, size) ? others | 1L << shape : others);
    }
  }

  boolean hasRoom(int node, long[] size) {
    for (int type = 0; type < types; type++) {
      if (size[type] > nodes.available(node, type)) {
        return false;
      }
    }
    return true;
  }

  private void set(int node, int word, long mask) {
    long[] column = column(word, node);
    long changed = column[node] ^ mask;
    column[node] = mask;
    steps.add(1 + Long.bitCount(changed));
    for (; changed != 0; changed &= changed - 1) {
      long bit = Long.lowestOneBit(changed);
      NodeSet fitting = nodesByShape[(word << 6) + Long.numberOfTrailingZeros(changed)];
      fitting.flip(node);
      placeable[word] = (placeable[word] & ~bit) | (fitting.size() == 0 ? 0 : bit);
    }
  }

  private long[] column(int word, int node) {
    if (node >= shapesByNode[word].length) {
      shapesByNode[word] = Arrays.copyOf(shapesByNode[word], 2 * node + 64);
    }
    return shapesByNode[word];
  }
}
