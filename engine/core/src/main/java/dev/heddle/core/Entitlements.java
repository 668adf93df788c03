package dev.heddle.core;

import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.QueueDemand;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Has the policy share a partition out by demand, when someone needs to know the result. */
final class Entitlements {
  private final State state;
  private final BitSet upToDate = new BitSet();

  Entitlements(State state) {
    this.state = state;
  }

  void invalidate() {
    upToDate.clear();
  }

  /** A leaf's entitlement. Do not change it. */
  long[] of(QueueShare leaf) {
    Partition partition = leaf.partition;
    if (!upToDate.get(partition.index) && !state.advice.failed) {
      upToDate.set(partition.index);
      Demand root = demand(state.queues.root(partition));
      if (state.advice.tell(policy -> policy.entitle(root, partition.totals))) {
        root.commit();
      }
    }
    return leaf.entitlement;
  }

  /** What is asked for in and below a queue, beyond what it holds. */
  long[] waiting(QueueShare share) {
    return demand(share).waiting.toArray();
  }

  private Demand demand(QueueShare share) {
    List<Demand> children =
        share.queue.children.stream().map(child -> demand(child.share(share.partition))).toList();
    long[] waiting = new long[state.types];
    for (int type = 0; type < waiting.length; type++) {
      double sum = share.activeUsers == 0 ? 0 : Math.max(0, share.waiting[type]);
      for (Demand child : children) {
        sum += (double) child.waiting.get(type);
      }
      // Leaves a policy room to add what is used without overflow.
      waiting[type] = Math.min((long) sum, Long.MAX_VALUE / 4);
    }
    return new Demand(share, children, new Vector(waiting));
  }

  private static final class Demand implements QueueDemand {
    private final QueueShare share;
    private final List<Demand> children;
    private final Vector waiting;
    private final long[] entitlement;

    Demand(QueueShare share, List<Demand> children, Vector waiting) {
      this.share = share;
      this.children = children;
      this.waiting = waiting;
      this.entitlement = new long[waiting.size()];
    }

    void commit() {
      Arrays.setAll(share.entitlement, type -> entitlement[type]);
      children.forEach(Demand::commit);
    }

    @Override
    public List<Demand> children() {
      return children;
    }

    @Override
    public Amounts waiting() {
      return waiting;
    }

    @Override
    public boolean isActive() {
      return share.queue.applications > 0;
    }

    @Override
    public void entitle(int resource, long amount) {
      entitlement[resource] = Math.max(0, Math.min(amount, share.partition.totals.get(resource)));
    }

    @Override
    public int index() {
      return share.index();
    }

    @Override
    public String path() {
      return share.path();
    }

    @Override
    public String label() {
      return share.label();
    }

    @Override
    public Amounts used() {
      return share;
    }
  }
}
