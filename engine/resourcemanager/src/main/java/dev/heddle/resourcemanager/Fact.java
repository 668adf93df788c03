package dev.heddle.resourcemanager;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Submission;

/** An entry of the {@link Ledger}: something that happened, never an input to the scheduler. */
sealed interface Fact {
  /** Of this kind of fact's fields. A stored ledger writes it, and refuses a newer one. */
  default int version() {
    return 1;
  }

  record EpochBegan(long clusterTimestamp, int epoch) implements Fact {}

  record ApplicationSubmitted(Submission submission, String user, String queue, long time)
      implements Fact {}

  record AttemptCreated(AttemptId id, long time) implements Fact {}

  record MasterAllocated(ContainerId container, NodeId node) implements Fact {}

  /** {@code counted} says whether it counts towards the application's maximum. */
  record AttemptFailed(AttemptId id, String diagnostics, boolean counted, long time)
      implements Fact {}

  record ApplicationMoved(ApplicationId id, String queue) implements Fact {}

  record PriorityChanged(ApplicationId id, int priority) implements Fact {}

  record NodeDrained(NodeId id, boolean drained) implements Fact {}

  /** Also ends the attempt that was current. */
  record ApplicationEnded(ApplicationId id, Outcome outcome) implements Fact {}
}
