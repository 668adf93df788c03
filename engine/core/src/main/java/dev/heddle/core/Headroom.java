package dev.heddle.core;

/**
 * How much more a claim could get now. Too high a figure stalls MapReduce, which then keeps
 * reducers that block its maps.
 */
final class Headroom {
  private Headroom() {}

  static long of(State state, Claim claim, int type) {
    Totals totals = claim.partition.totals;
    UserShare user = claim.user;
    long room = totals.available.get(type) - state.exclusions.availableOnBlacklist(claim, type);
    for (QueueShare queue = user.leaf; queue != null; queue = queue.parent) {
      room = Math.min(room, queue.room(type));
    }
    double share = state.advice.userLimit(user.leaf) * user.weight;
    if (share < Double.POSITIVE_INFINITY && state.advice.counts(type)) {
      room = Math.min(room, Math.round(share * totals.get(type)) - user.get(type));
    }
    return Math.max(0, room);
  }
}
