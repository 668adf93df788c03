package dev.heddle.bench.scheduler;

import java.util.function.LongConsumer;

/** The harness's own record of each node's containers, against which a scheduler is audited. */
final class Tasks {
  private static final int COUNT = 0;
  private static final int STARTED = 1;
  private static final int FIRST = 2;
  private static final int STRIDE = FIRST + Workload.NODE_VCORES;

  /** For each node: its count, how many of those have started, then the tasks, started first. */
  private final long[] rows;

  private long added;
  private long removed;

  Tasks(int nodes) {
    rows = new long[nodes * STRIDE];
  }

  static int application(long task) {
    return (int) (task >>> 44);
  }

  static int priority(long task) {
    return (int) (task >>> 40) & 15;
  }

  static long sequence(long task) {
    return task & ((1L << 40) - 1);
  }

  void add(int node, int application, int priority, long sequence) {
    int count = count(node);
    Audit.check(count < Workload.NODE_VCORES, "no node has more containers than cores");
    rows[node * STRIDE + FIRST + count] =
        (long) application << 44 | (long) priority << 40 | sequence;
    rows[node * STRIDE + COUNT]++;
    added++;
  }

  long added() {
    return added;
  }

  long removed() {
    return removed;
  }

  int count(int node) {
    return (int) rows[node * STRIDE + COUNT];
  }

  long get(int node, int index) {
    return rows[node * STRIDE + FIRST + index];
  }

  void startAll(int node, LongConsumer starter) {
    int count = count(node);
    for (int index = (int) rows[node * STRIDE + STARTED]; index < count; index++) {
      starter.accept(get(node, index));
    }
    rows[node * STRIDE + STARTED] = count;
  }

  /** Follows {@link #startAll}. */
  long remove(int node, int index) {
    long task = get(node, index);
    int last = count(node) - 1;
    rows[node * STRIDE + FIRST + index] = get(node, last);
    rows[node * STRIDE + COUNT] = last;
    rows[node * STRIDE + STARTED] = last;
    removed++;
    return task;
  }
}
