package dev.heddle.resourcemanager;

import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.internal.ContainerReport;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Some of one application's completed containers, oldest first. They lie in a ring of numbers that
 * is at least half full, so that the collector has nothing to trace.
 *
 * <pre>
 * 0 attempt and sequence    1 change    2 start time    3 finish time
 * 4 priority and exit status    5 node's number    6 amounts
 * </pre>
 */
final class CompletedContainers {
  private static final int KEY = 0;
  private static final int CHANGE = 1;
  private static final int START = 2;
  private static final int FINISH = 3;
  private static final int OUTCOME = 4;
  private static final int NODE = 5;
  private static final int AMOUNTS = 6;

  private static final long[] NO_ROWS = {};

  private final int width;
  private long[] rows = NO_ROWS;

  /** Beside the rows, once any has some. */
  private @Nullable String @Nullable [] diagnostics;

  private int capacity;
  private int oldest;
  private int count;
  private long characters;

  CompletedContainers(int types) {
    width = AMOUNTS + types;
  }

  int count() {
    return count;
  }

  /** Roughly what they take, with the room that the ring may have to spare. */
  long bytes() {
    return 2L * count * width * Long.BYTES + characters;
  }

  /** Takes the container at which {@code live} stands. */
  void add(LiveContainers live, FeedEvent end, int nodeNumber, long change, String text) {
    if (count == capacity) {
      resize(count + count / 2 + 1);
    }
    int place = place(count++);
    int at = place * width;
    rows[at + KEY] = live.key();
    rows[at + CHANGE] = change;
    rows[at + START] = live.startTime();
    rows[at + FINISH] = end.time();
    rows[at + OUTCOME] = (long) live.priority() << 32 | Integer.toUnsignedLong(end.exitStatus());
    rows[at + NODE] = nodeNumber;
    live.copyAmountsTo(rows, at + AMOUNTS);
    if (!text.isEmpty()) {
      if (diagnostics == null) {
        diagnostics = new String[capacity];
      }
      diagnostics[place] = text;
      characters += text.length();
    }
  }

  /** Forgets up to this many of the oldest, and returns how many. */
  int forget(int most) {
    int gone = Math.min(most, count);
    for (int i = 0; diagnostics != null && i < gone; i++) {
      characters -= diagnostics(i).length();
      diagnostics[place(i)] = null;
    }
    oldest = place(gone);
    count -= gone;
    if (count < capacity / 2) {
      resize(count + count / 4);
    }
    return gone;
  }

  /** The index of the first whose change came after the cursor, or the count. */
  int firstAfter(long cursor) {
    int low = 0;
    for (int high = count; low < high; ) {
      int middle = (low + high) >>> 1;
      if (change(middle) > cursor) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  long key(int index) {
    return rows[place(index) * width + KEY];
  }

  long change(int index) {
    return rows[place(index) * width + CHANGE];
  }

  int exitStatus(int index) {
    return (int) rows[place(index) * width + OUTCOME];
  }

  int nodeNumber(int index) {
    return (int) rows[place(index) * width + NODE];
  }

  void forEachNodeNumber(IntConsumer action) {
    for (int index = 0; index < count; index++) {
      action.accept(nodeNumber(index));
    }
  }

  /** Fills in all but the id and the node. */
  ContainerReport report(int index, ContainerReport.Builder report, ResourceTypes types) {
    int at = place(index) * width;
    return report
        .state(ContainerState.COMPLETE)
        .resource(types.resource(Arrays.copyOfRange(rows, at + AMOUNTS, at + width)))
        .priority((int) (rows[at + OUTCOME] >> 32))
        .exitStatus(exitStatus(index))
        .diagnostics(diagnostics(index))
        .startTime(rows[at + START])
        .finishTime(rows[at + FINISH])
        .build();
  }

  private String diagnostics(int index) {
    return diagnostics == null ? "" : Objects.requireNonNullElse(diagnostics[place(index)], "");
  }

  private int place(int index) {
    int place = oldest + index;
    return place < capacity ? place : place - capacity;
  }

  private void resize(int places) {
    int beforeWrap = Math.min(count, capacity - oldest);
    long[] moved = new long[places * width];
    System.arraycopy(rows, oldest * width, moved, 0, beforeWrap * width);
    System.arraycopy(rows, 0, moved, beforeWrap * width, (count - beforeWrap) * width);
    if (diagnostics != null) {
      @Nullable String[] texts = new String[places];
      System.arraycopy(diagnostics, oldest, texts, 0, beforeWrap);
      System.arraycopy(diagnostics, 0, texts, beforeWrap, count - beforeWrap);
      diagnostics = texts;
    }
    rows = moved;
    capacity = places;
    oldest = 0;
  }
}
