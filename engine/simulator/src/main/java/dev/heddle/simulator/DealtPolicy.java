package dev.heddle.simulator;

import dev.heddle.spi.policy.Access;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.ApplicationView;
import dev.heddle.spi.policy.Caller;
import dev.heddle.spi.policy.LeafView;
import dev.heddle.spi.policy.Limit;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueDemand;
import dev.heddle.spi.policy.QueueSpec;
import dev.heddle.spi.policy.QueueView;
import dev.heddle.spi.policy.Rank;
import dev.heddle.spi.policy.Submission;
import java.time.Duration;
import java.util.Optional;

/**
 * A policy, except that a job which the replay has dealt to a leaf goes there whatever the
 * placement rules and access lists say: they are about users whom the trace does not know.
 */
record DealtPolicy(Policy policy) implements Policy {
  private static boolean isDealt(Caller caller) {
    return caller instanceof Entry entry && !entry.leaf().isEmpty();
  }

  @Override
  public QueueSpec queues() {
    return policy.queues();
  }

  @Override
  public String place(Submission submission) {
    return isDealt(submission) ? ((Entry) submission).leaf() : policy.place(submission);
  }

  @Override
  public boolean reopen(String path) {
    return policy.reopen(path);
  }

  @Override
  public int priority(String path, Caller caller, int requested) {
    return policy.priority(path, caller, requested);
  }

  @Override
  public boolean permits(String path, Caller caller, Access access) {
    return isDealt(caller) || policy.permits(path, caller, access);
  }

  @Override
  public void rankQueue(QueueView queue, Amounts clusterTotal, Rank rank) {
    policy.rankQueue(queue, clusterTotal, rank);
  }

  @Override
  public void rankApplication(ApplicationView application, Amounts clusterTotal, Rank rank) {
    policy.rankApplication(application, clusterTotal, rank);
  }

  @Override
  public boolean counts(int resource) {
    return policy.counts(resource);
  }

  @Override
  public void ceiling(QueueView queue, Amounts clusterTotal, long[] ceiling) {
    policy.ceiling(queue, clusterTotal, ceiling);
  }

  @Override
  public double userLimit(LeafView leaf, Amounts clusterTotal) {
    return policy.userLimit(leaf, clusterTotal);
  }

  @Override
  public double userWeight(String path, String user) {
    return policy.userWeight(path, user);
  }

  @Override
  public void masterCeiling(
      QueueView leaf, Amounts clusterTotal, Amounts entitlement, long[] ceiling) {
    policy.masterCeiling(leaf, clusterTotal, entitlement, ceiling);
  }

  @Override
  public void userMasterCeiling(
      QueueView leaf, String user, int users, Amounts clusterTotal, long[] ceiling) {
    policy.userMasterCeiling(leaf, user, users, clusterTotal, ceiling);
  }

  @Override
  public int maxRunningApplications(String user) {
    return policy.maxRunningApplications(user);
  }

  @Override
  public String remedy(
      Limit limit, QueueView queue, String user, Amounts needed, Amounts clusterTotal) {
    return policy.remedy(limit, queue, user, needed, clusterTotal);
  }

  @Override
  public Duration hostWait() {
    return policy.hostWait();
  }

  @Override
  public Duration rackWait() {
    return policy.rackWait();
  }

  @Override
  public boolean packs() {
    return policy.packs();
  }

  @Override
  public void entitle(QueueDemand root, Amounts clusterTotal) {
    policy.entitle(root, clusterTotal);
  }

  @Override
  public Optional<Duration> preemptionGrace() {
    return policy.preemptionGrace();
  }

  @Override
  public Optional<Duration> preemptAfter(
      QueueView leaf, Amounts clusterTotal, Amounts entitlement) {
    return policy.preemptAfter(leaf, clusterTotal, entitlement);
  }
}
