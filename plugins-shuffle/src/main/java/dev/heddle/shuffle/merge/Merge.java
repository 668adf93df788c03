package dev.heddle.shuffle.merge;

import dev.heddle.spi.sort.KeyOrder;
import dev.heddle.spi.sort.RecordReader;
import java.io.IOException;
import java.util.List;

/** Merges runs with a tree of losers, which most often compares only the keys' prefixes. */
final class Merge implements RecordReader {
  private static final long LAST = Long.MAX_VALUE;

  private final List<Run> runs;
  private final KeyOrder order;
  private final RunReader[] readers;
  private final boolean[] ended;

  /** With the sign flipped, so that they compare as signed numbers. */
  private final long[] prefixes;

  /** The loser at each node. Run {@code i} is the leaf {@code i + runs}. */
  private final int[] losers;

  private int winner = -1;

  /** Closing it discards the runs. */
  Merge(List<Run> runs, KeyOrder order) {
    this.runs = runs;
    this.order = order;
    readers = new RunReader[runs.size()];
    ended = new boolean[runs.size()];
    prefixes = new long[runs.size()];
    losers = new int[runs.size()];
  }

  @Override
  public boolean next() throws IOException {
    if (winner < 0) {
      return start();
    }
    int best = winner;
    if (ended[best]) {
      return false;
    }
    advance(best);
    for (int node = (best + readers.length) >>> 1; node > 0; node >>>= 1) {
      int other = losers[node];
      if (precedes(other, best)) {
        losers[node] = best;
        best = other;
      }
    }
    winner = best;
    return !ended[best];
  }

  private boolean start() throws IOException {
    if (readers.length == 0) {
      return false;
    }
    for (int run = 0; run < readers.length; run++) {
      readers[run] = runs.get(run).open();
      advance(run);
    }
    winner = play(1);
    return !ended[winner];
  }

  private int play(int node) {
    if (node >= readers.length) {
      return node - readers.length;
    }
    int left = play(2 * node);
    int right = play(2 * node + 1);
    boolean rightWins = precedes(right, left);
    losers[node] = rightWins ? left : right;
    return rightWins ? right : left;
  }

  private void advance(int run) throws IOException {
    RunReader reader = readers[run];
    if (reader.next()) {
      prefixes[run] =
          order.prefix(reader.key(), reader.keyOffset(), reader.keyLength()) ^ Long.MIN_VALUE;
    } else {
      prefixes[run] = LAST;
      ended[run] = true;
    }
  }

  private boolean precedes(int run, int other) {
    if (prefixes[run] != prefixes[other]) {
      return prefixes[run] < prefixes[other];
    }
    if (ended[run] || ended[other]) {
      return !ended[run];
    }
    RunReader a = readers[run];
    RunReader b = readers[other];
    return order.compare(
            a.key(), a.keyOffset(), a.keyLength(), b.key(), b.keyOffset(), b.keyLength())
        < 0;
  }

  @Override
  public byte[] key() {
    return readers[winner].key();
  }

  @Override
  public int keyOffset() {
    return readers[winner].keyOffset();
  }

  @Override
  public int keyLength() {
    return readers[winner].keyLength();
  }

  @Override
  public byte[] value() {
    return readers[winner].value();
  }

  @Override
  public int valueOffset() {
    return readers[winner].valueOffset();
  }

  @Override
  public int valueLength() {
    return readers[winner].valueLength();
  }

  @Override
  public void close() throws IOException {
    IOException failure = null;
    for (int run = 0; run < readers.length; run++) {
      try (RunReader unused = readers[run]) {
        runs.get(run).discard();
      } catch (IOException e) {
        failure = e;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }
}
