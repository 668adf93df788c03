package dev.heddle.spi.policy;

import java.util.List;

/** A queue while {@link Policy#entitle} shares the cluster out. */
public interface QueueDemand extends QueueView {
  /** In the order of {@link QueueSpec#children}. */
  List<? extends QueueDemand> children();

  /** What is asked for in and below this queue, beyond {@link #used}. */
  Amounts waiting();

  /** Whether any application is in or below this queue. */
  boolean isActive();

  /** Sets a leaf's entitlement to one resource. */
  void entitle(int resource, long amount);
}
