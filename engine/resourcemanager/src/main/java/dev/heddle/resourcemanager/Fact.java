package dev.heddle.resourcemanager;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.AttemptReport;
import java.util.List;
import java.util.NavigableMap;

/** An entry of the {@link Ledger}: something that happened, never an input to the scheduler. */
sealed interface Fact {
  /**
   * Begins an epoch, or reserves more application ids in it.
   *
   * @param types from which epoch on each order of resource types held, for reading old tokens
   */
  record ClusterChanged(
      long timestamp, int epoch, int lastId, NavigableMap<Integer, List<String>> types)
      implements Fact {}

  /** {@code masterSize} is as the scheduler rounded it. */
  record ApplicationSubmitted(
      Submission submission, User user, String queue, Resource masterSize, long time)
      implements Fact {}

  /**
   * All that is kept of an attempt.
   *
   * @param counted whether it failed in a way that counts towards the application's maximum
   */
  record AttemptChanged(
      AttemptReport report,
      String host,
      int rpcPort,
      String trackingUrl,
      boolean counted,
      long launchTime)
      implements Fact {}

  record ApplicationMoved(ApplicationId id, String queue) implements Fact {}

  record PriorityChanged(ApplicationId id, int priority) implements Fact {}

  record DeadlineChanged(ApplicationId id, long deadline) implements Fact {}

  /** Also ends the attempt that was current. */
  record ApplicationEnded(ApplicationReport report) implements Fact {}

  /** Puts a node on the roster. No one waits for a suspect one after a restart. */
  record NodeChanged(NodeId id, String rack, String label, Resource capacity, boolean suspect)
      implements Fact {}

  record NodeLeft(NodeId id) implements Fact {}

  record NodeDrained(NodeId id, boolean drained) implements Fact {}
}
