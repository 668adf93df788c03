package dev.heddle.sort;

import dev.heddle.spi.sort.KeyOrder;
import java.io.IOException;
import java.util.List;

/** Merges sorted cursors, at least one, with a tree of losers. It does not close them. */
final class Merger extends Cursor {
  private static final int ENDED = Integer.MAX_VALUE;

  private final Cursor[] sources;
  private final KeyOrder order;

  // Of each source's current record. They decide most matches.
  private final int[] partitions;
  private final long[] prefixes;

  /** Node n has the children 2n and 2n + 1, and source s is the leaf s + sources. */
  private final int[] losers;

  private int winner = -1;

  Merger(List<? extends Cursor> sources, KeyOrder order) {
    this.sources = sources.toArray(new Cursor[0]);
    this.order = order;
    partitions = new int[sources.size()];
    prefixes = new long[sources.size()];
    losers = new int[sources.size()];
  }

  /** The source of the current record. */
  int winner() {
    return winner;
  }

  @Override
  public boolean next() throws IOException {
    if (winner < 0) {
      winner = build(1);
    } else if (partitions[winner] != ENDED) {
      replay();
    }
    pointAt(sources[winner]);
    return partitions[winner] != ENDED;
  }

  private int build(int node) throws IOException {
    if (node >= sources.length) {
      advance(node - sources.length);
      return node - sources.length;
    }
    int left = build(2 * node);
    int right = build(2 * node + 1);
    boolean rightWins = precedes(right, left);
    losers[node] = rightWins ? left : right;
    return rightWins ? right : left;
  }

  private void replay() throws IOException {
    int best = winner;
    advance(best);
    for (int node = (best + sources.length) >>> 1; node > 0; node >>>= 1) {
      int rival = losers[node];
      if (precedes(rival, best)) {
        losers[node] = best;
        best = rival;
      }
    }
    winner = best;
  }

  private void advance(int source) throws IOException {
    Cursor cursor = sources[source];
    if (cursor.next()) {
      partitions[source] = cursor.partition;
      prefixes[source] =
          order.prefix(cursor.bytes, cursor.keyOffset, cursor.keyLength) + Long.MIN_VALUE;
    } else {
      partitions[source] = ENDED;
    }
  }

  private boolean precedes(int one, int other) {
    if (partitions[one] != partitions[other]) {
      return partitions[one] < partitions[other];
    }
    if (prefixes[one] != prefixes[other]) {
      return prefixes[one] < prefixes[other];
    }
    Cursor a = sources[one];
    Cursor b = sources[other];
    return partitions[one] != ENDED
        && order.compare(a.bytes, a.keyOffset, a.keyLength, b.bytes, b.keyOffset, b.keyLength) < 0;
  }
}
