package dev.heddle.core;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The containers to take on one node so that some of an ask's containers can run there. */
record VictimPlan(int node, int count, List<Integer> victims) {

  /** Room that is lacking on the node, or under the ceiling of a queue. */
  private static final class Shortage {
    final @Nullable QueueShare under;
    final long[] amounts;

    Shortage(@Nullable QueueShare under, long[] amounts) {
      this.under = under;
      this.amounts = amounts;
    }

    boolean isEasedBy(QueueShare leaf) {
      QueueShare queue = leaf;
      while (under != null && queue != null && queue != under) {
        queue = queue.parent;
      }
      return queue != null;
    }
  }

  /** Plans for as many containers as it can up to a number, or returns null if not even one. */
  static @Nullable VictimPlan make(State state, int ask, int node, int most, IntPredicate mayTake) {
    ContainerTable containers = state.containerTable;
    QueueShare starved = state.claimOfAsk(ask).user.leaf;
    long[] free = new long[state.types];
    for (int type = 0; type < free.length; type++) {
      free[type] = state.nodeTable.available(node, type);
    }
    List<Integer> candidates = new ArrayList<>();
    int[] residents = state.residents.on(node);
    for (int container : residents) {
      QueueShare leaf = state.claimOfContainer(container).user.leaf;
      if (containers.leaving(container)) {
        Vector.add(free, containers.size(container), 1);
      } else if (leaf != starved && leaf.queue.spec.isPreemptable() && mayTake.test(container)) {
        candidates.add(container);
      }
    }
    state.steps.add(residents.length);
    candidates.sort(
        Comparator.<Integer, Boolean>comparing(containers::isMaster)
            .thenComparingInt(container -> state.applicationOfContainer(container).priority)
            .thenComparingLong(container -> -containers.grantedAt(container))
            .thenComparingLong(container -> -containers.key(container)));
    int count = (int) Math.min(most, state.room.countWhenEmpty(node, state.sizeOfAsk(ask)));
    for (; count > 0; count /= 2) {
      List<Integer> victims = choose(state, candidates, shortages(state, ask, count, free));
      if (victims != null) {
        return new VictimPlan(node, count, victims);
      }
    }
    return null;
  }

  /** Whether it costs fewer victims for each container gained, or as few and gains more. */
  boolean beats(VictimPlan other) {
    long cost = (long) victims.size() * other.count - (long) other.victims.size() * count;
    return cost != 0 ? cost < 0 : count > other.count;
  }

  private static List<Shortage> shortages(State state, int ask, int count, long[] free) {
    long[] needed = Vector.sum(new long[free.length], state.sizeOfAsk(ask), count);
    List<Shortage> shortages = new ArrayList<>();
    shortages.add(new Shortage(null, Vector.sum(needed, free, -1)));
    for (QueueShare queue = state.claimOfAsk(ask).user.leaf; queue != null; queue = queue.parent) {
      if (queue.ceiling != null) {
        long[] after = Vector.sum(Vector.sum(queue.toArray(), queue.leaving, -1), needed, 1);
        shortages.add(new Shortage(queue, Vector.sum(after, queue.ceiling, -1)));
      }
    }
    return shortages;
  }

  private static @Nullable List<Integer> choose(
      State state, List<Integer> candidates, List<Shortage> shortages) {
    int[] counted = state.advice.counted;
    Map<QueueShare, long[]> staying = new HashMap<>();
    List<Integer> victims = new ArrayList<>();
    for (int container : candidates) {
      QueueShare leaf = state.claimOfContainer(container).user.leaf;
      long[] left = staying.computeIfAbsent(leaf, QueueShare::staying);
      if (!Vector.within(left, state.entitlements.of(leaf), counted)
          && helps(state, container, shortages)) {
        victims.add(container);
        Vector.add(left, state.containerTable.size(container), -1);
        ease(state, container, shortages, 1);
      }
    }
    if (!areMet(state, shortages)) {
      return null;
    }
    // A later, larger victim may have made an earlier one needless.
    for (int i = victims.size() - 1; i >= 0; i--) {
      ease(state, victims.get(i), shortages, -1);
      if (areMet(state, shortages)) {
        victims.remove(i);
      } else {
        ease(state, victims.get(i), shortages, 1);
      }
    }
    return victims;
  }

  private static boolean helps(State state, int container, List<Shortage> shortages) {
    long[] size = state.containerTable.size(container);
    QueueShare leaf = state.claimOfContainer(container).user.leaf;
    for (Shortage shortage : shortages) {
      for (int type : state.advice.counted) {
        if (shortage.amounts[type] > 0 && size[type] > 0 && shortage.isEasedBy(leaf)) {
          return true;
        }
      }
    }
    return false;
  }

  private static void ease(State state, int container, List<Shortage> shortages, int sign) {
    QueueShare leaf = state.claimOfContainer(container).user.leaf;
    for (Shortage shortage : shortages) {
      if (shortage.isEasedBy(leaf)) {
        Vector.add(shortage.amounts, state.containerTable.size(container), -sign);
      }
    }
  }

  private static boolean areMet(State state, List<Shortage> shortages) {
    long[] nothing = new long[state.types];
    return shortages.stream()
        .allMatch(shortage -> Vector.within(shortage.amounts, nothing, state.advice.counted));
  }
}
