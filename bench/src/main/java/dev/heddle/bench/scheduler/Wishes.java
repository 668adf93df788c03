package dev.heddle.bench.scheduler;

/** For the asks that name hosts: the node that each container still wanted would like. */
final class Wishes {
  /** Takes an ask's rows that must be sent. */
  interface Rows {
    void host(int ask, int node, int count);

    void rack(int ask, int rack, int count);
  }

  private static final int COUNT = 0;
  private static final int CHANGES = 1;
  private static final int FIRST = 2;

  private final Dice dice = new Dice(2);
  private final int nodes;

  /** By ask: two counts; the nodes wished for; and from the end, those whose rows have changed. */
  private final int[][] byAsk;

  // Tallies for one ask, zero between uses.
  private final short[] onHost;
  private final short[] onRack;

  Wishes(int nodes, int[] demand) {
    this.nodes = nodes;
    onHost = new short[nodes];
    onRack = new short[Workload.rackOf(nodes) + 1];
    byAsk = new int[demand.length][];
    for (int ask = 0; ask < demand.length; ask++) {
      byAsk[ask] = new int[FIRST + (Workload.namesHosts(ask) ? 3 * demand[ask] : 0)];
    }
  }

  /** Adds wishes for random nodes. */
  void add(int ask, int count) {
    int[] wishes = byAsk[ask];
    for (; count > 0; count--) {
      int node = dice.below(nodes);
      wishes[FIRST + wishes[COUNT]++] = node;
      wishes[wishes.length - ++wishes[CHANGES]] = node;
    }
  }

  /**
   * Removes the wish that a grant meets best: by host, by rack or not at all. Unless the scheduler
   * has lowered its rows itself, they are sent again. Returns whether it was by host.
   */
  boolean meet(int ask, int granted, boolean hostLowered, boolean rackLowered) {
    int[] wishes = byAsk[ask];
    int last = FIRST + --wishes[COUNT];
    int best = last;
    for (int at = FIRST; at <= last && wishes[best] != granted; at++) {
      best = Workload.rackOf(wishes[at]) == Workload.rackOf(granted) ? at : best;
    }
    boolean byHost = wishes[best] == granted;
    if (!byHost || !hostLowered || !rackLowered) {
      wishes[wishes.length - ++wishes[CHANGES]] = wishes[best];
    }
    wishes[best] = wishes[last];
    return byHost;
  }

  /** Sends each changed row once. */
  void sendChanges(int ask, Rows rows) {
    int[] wishes = byAsk[ask];
    int end = FIRST + wishes[COUNT];
    int firstChange = wishes.length - wishes[CHANGES];
    for (int at = FIRST; at < end; at++) {
      onHost[wishes[at]]++;
      onRack[Workload.rackOf(wishes[at])]++;
    }
    for (int at = firstChange; at < wishes.length; at++) {
      int node = wishes[at];
      int rack = Workload.rackOf(node);
      if (onHost[node] >= 0) {
        rows.host(ask, node, onHost[node]);
        onHost[node] = -1;
      }
      if (onRack[rack] >= 0) {
        rows.rack(ask, rack, onRack[rack]);
        onRack[rack] = -1;
      }
    }
    clearTallies(wishes, FIRST, end);
    clearTallies(wishes, firstChange, wishes.length);
    wishes[CHANGES] = 0;
  }

  private void clearTallies(int[] wishes, int from, int to) {
    for (int at = from; at < to; at++) {
      onHost[wishes[at]] = 0;
      onRack[Workload.rackOf(wishes[at])] = 0;
    }
  }
}
