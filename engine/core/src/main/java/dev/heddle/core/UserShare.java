package dev.heddle.core;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One user's part of a leaf. It ranks as its best application, so applications keep their order
 * across users, and yet one flag blocks all of a user's work.
 */
final class UserShare extends Branch {
  /** Keeps rounding from blocking a user who is exactly at the limit. */
  private static final double LOAD_SLACK = 1 - 1e-12;

  final String name;
  final QueueShare leaf;
  final MasterUse masters;
  double weight;

  /** Its {@link #currentLoad} when it was last shown to the leaf. */
  double load;

  /** Its dominant share, as counted in the leaf's sum. */
  double share;

  /**
   * The room held for its gang, or null. That does not count towards the user limit, which takes a
   * gang as one container: otherwise users whose gangs each pass their part would all wait for
   * ever.
   */
  private long @Nullable [] pledged;

  boolean blocked;
  int waitingAsks;
  int claims;

  UserShare(String name, QueueShare leaf, double weight, Steps steps) {
    super(leaf.size(), steps);
    this.name = name;
    this.leaf = leaf;
    this.weight = weight;
    this.masters = new MasterUse(leaf.size());
  }

  /** Counts an ask that starts or stops waiting. A user with any such is active. */
  void countWaiting(int delta) {
    boolean wasActive = waitingAsks > 0;
    waitingAsks += delta;
    if (wasActive != (waitingAsks > 0)) {
      leaf.activeUsers += delta;
      leaf.activeWeight = leaf.activeUsers == 0 ? 0 : leaf.activeWeight + delta * weight;
      leaf.activeUse.add(this, delta);
    }
  }

  void pledge(long[] size, int count) {
    long[] sum = sum(pledged == null ? new long[size.length] : pledged, size, count);
    pledged = Arrays.stream(sum).allMatch(amount -> amount == 0) ? null : sum;
  }

  /** What the user limit is measured against. Do not change it. */
  Vector limitedUse() {
    return pledged == null ? this : new Vector(sum(toArray(), pledged, -1));
  }

  /** What the user limit is compared with: its dominant share over its weight. */
  double currentLoad() {
    double limited = pledged == null ? share : leaf.partition.totals.dominantShare(limitedUse());
    return limited * LOAD_SLACK / weight;
  }

  void recountShare() {
    double now = leaf.partition.totals.dominantShare(this);
    leaf.userShares += now - share;
    share = now;
  }

  void reweigh(double newWeight) {
    leaf.activeWeight += waitingAsks > 0 ? newWeight - weight : 0;
    weight = newWeight;
  }
}
