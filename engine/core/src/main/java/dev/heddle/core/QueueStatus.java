package dev.heddle.core;

import dev.heddle.spi.policy.QueueSpec;
import java.util.Arrays;
import java.util.List;

/**
 * A snapshot of one queue's part of one label's nodes. Amounts are by resource type.
 *
 * @param used with the room that is reserved or pledged for it
 * @param ceiling at most the label's total
 * @param entitlement its due under the present demand; for a parent, the sum of its leaves'
 * @param applications in and below it, whatever their label; {@code running} of them are admitted
 */
public record QueueStatus(
    String path,
    String label,
    QueueSpec spec,
    List<Long> used,
    List<Long> waiting,
    List<Long> ceiling,
    List<Long> entitlement,
    int applications,
    int running) {

  static QueueStatus of(State state, QueueShare share) {
    long[] ceiling = share.partition.totals.capacity.clone();
    for (QueueShare above = share; above != null; above = above.parent) {
      for (int type = 0; above.ceiling != null && type < ceiling.length; type++) {
        ceiling[type] = Math.min(ceiling[type], above.ceiling[type]);
      }
    }
    return new QueueStatus(
        share.path(),
        share.label(),
        share.queue.spec,
        boxed(share.toArray()),
        boxed(state.entitlements.waiting(share)),
        boxed(ceiling),
        boxed(entitlement(state, share)),
        share.queue.applications,
        share.queue.running);
  }

  private static long[] entitlement(State state, QueueShare share) {
    long[] sum = share.leaf ? state.entitlements.of(share).clone() : new long[state.types];
    for (Queue child : share.queue.children) {
      Vector.add(sum, entitlement(state, child.share(share.partition)), 1);
    }
    return sum;
  }

  private static List<Long> boxed(long[] amounts) {
    return Arrays.stream(amounts).boxed().toList();
  }
}
