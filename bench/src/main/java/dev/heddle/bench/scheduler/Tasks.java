package dev.heddle.bench.scheduler;

/** The harness's own record of each node's containers, against which a scheduler is audited. */
final class Tasks {
  private static final int STRIDE = Workload.NODE_VCORES;

  /** For each node its tasks, those that have started first. */
  private final long[] rows;

  private final byte[] counts;
  private final byte[] started;
  private long added;
  private long removed;

  /** Keeps the compiler from dropping {@link #fetch}. */
  @SuppressWarnings("UnusedVariable")
  private long fetched;

  Tasks(int nodes) {
    rows = new long[nodes * STRIDE];
    counts = new byte[nodes];
    started = new byte[nodes];
  }

  static int application(long task) {
    return (int) (task >>> 38);
  }

  static int priority(long task) {
    return (int) (task >>> 34) & 15;
  }

  static long sequence(long task) {
    return task & ((1L << 34) - 1);
  }

  void add(int node, int application, int priority, long sequence) {
    int count = count(node);
    Audit.check(count < Workload.NODE_VCORES, "no node has more containers than cores");
    rows[node * STRIDE + count] = (long) application << 38 | (long) priority << 34 | sequence;
    counts[node]++;
    added++;
  }

  long added() {
    return added;
  }

  long removed() {
    return removed;
  }

  int count(int node) {
    return counts[node];
  }

  long get(int node, int index) {
    return rows[node * STRIDE + index];
  }

  /**
   * Reads a node's tasks ahead of their use, so that the harness's misses cost the figures less.
   */
  void fetch(int node) {
    int first = node * STRIDE;
    fetched += rows[first] + rows[first + 8] + rows[first + 16] + rows[first + 24];
  }

  /** Copies out those that had not started, and returns how many they are. */
  int startAll(int node, long[] out) {
    int starting = 0;
    for (int index = started[node]; index < counts[node]; index++) {
      out[starting++] = get(node, index);
    }
    started[node] = counts[node];
    return starting;
  }

  /** Removes a task if it is there. The node will report the start of the others again. */
  void drop(int node, int application, long sequence) {
    for (int index = 0; index < count(node); index++) {
      if (application(get(node, index)) == application && sequence(get(node, index)) == sequence) {
        remove(node, index);
        started[node] = 0;
        return;
      }
    }
  }

  /** Follows {@link #startAll}. */
  long remove(int node, int index) {
    long task = get(node, index);
    int last = count(node) - 1;
    rows[node * STRIDE + index] = get(node, last);
    counts[node] = (byte) last;
    started[node] = (byte) last;
    removed++;
    return task;
  }
}
