package dev.heddle.core;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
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

  @SuppressWarnings("ArrayRecordComponent") // Candidates are never compared for equality.
  private record Candidate(
      int container,
      QueueShare leaf,
      long[] size,
      boolean master,
      int priority,
      long grantedAt,
      long key) {
    /** Workers first: of the lowest priority, then the youngest. */
    int compare(Candidate other) {
      if (master != other.master) {
        return master ? 1 : -1;
      }
      if (priority != other.priority) {
        return Integer.compare(priority, other.priority);
      }
      return grantedAt != other.grantedAt
          ? Long.compare(other.grantedAt, grantedAt)
          : Long.compare(other.key, key);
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
    List<Candidate> candidates = new ArrayList<>();
    int[] residents = state.residents.on(node);
    state.lookahead.containers(residents);
    for (int container : residents) {
      Claim claim = state.claimOfContainer(container);
      QueueShare leaf = claim.user.leaf;
      if (containers.leaving(container)) {
        Vector.add(free, containers.size(container), 1);
      } else if (leaf != starved && leaf.queue.spec.isPreemptable() && mayTake.test(container)) {
        candidates.add(
            new Candidate(
                container,
                leaf,
                containers.size(container),
                containers.isMaster(container),
                claim.priority(),
                containers.grantedAt(container),
                containers.key(container)));
      }
    }
    state.steps.add(residents.length);
    candidates.sort(Candidate::compare);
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
      State state, List<Candidate> candidates, List<Shortage> shortages) {
    int[] counted = state.advice.counted;
    IdentityHashMap<QueueShare, long[]> staying = new IdentityHashMap<>();
    List<Candidate> victims = new ArrayList<>();
    for (Candidate candidate : candidates) {
      if (helps(candidate, shortages, counted)) {
        long[] left = staying.computeIfAbsent(candidate.leaf, QueueShare::staying);
        if (!Vector.within(left, state.entitlements.of(candidate.leaf), counted)) {
          victims.add(candidate);
          Vector.add(left, candidate.size, -1);
          ease(candidate, shortages, 1);
        }
      }
    }
    if (!areMet(shortages, counted)) {
      return null;
    }
    // A later, larger victim may have made an earlier one needless.
    List<Integer> needed = new ArrayList<>();
    for (int i = victims.size() - 1; i >= 0; i--) {
      ease(victims.get(i), shortages, -1);
      if (!areMet(shortages, counted)) {
        ease(victims.get(i), shortages, 1);
        needed.add(victims.get(i).container);
      }
    }
    Collections.reverse(needed);
    return needed;
  }

  private static boolean helps(Candidate candidate, List<Shortage> shortages, int[] counted) {
    for (Shortage shortage : shortages) {
      for (int type : counted) {
        if (shortage.amounts[type] > 0
            && candidate.size[type] > 0
            && shortage.isEasedBy(candidate.leaf)) {
          return true;
        }
      }
    }
    return false;
  }

  private static void ease(Candidate candidate, List<Shortage> shortages, int sign) {
    for (Shortage shortage : shortages) {
      if (shortage.isEasedBy(candidate.leaf)) {
        Vector.add(shortage.amounts, candidate.size, -sign);
      }
    }
  }

  private static boolean areMet(List<Shortage> shortages, int[] counted) {
    for (Shortage shortage : shortages) {
      for (int type : counted) {
        if (shortage.amounts[type] > 0) {
          return false;
        }
      }
    }
    return true;
  }
}
