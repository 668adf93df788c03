package dev.heddle.client.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.ContainerReport;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a new attempt holds against the tasks of earlier ones. */
class RunMasterTest {
  @Test
  void preemptionOfATaskOrOfItsMasterIsNotHeldAgainstTheTask() {
    ContainerReport succeeded = ended(1, 1, ExitStatus.SUCCESS);
    ContainerReport failed = ended(1, 2, 1);
    ContainerReport orphaned = ended(2, 3, ExitStatus.KILLED_BY_RESOURCEMANAGER);
    assertThat(
            RunMaster.withoutPreempted(
                List.of(
                    ended(1, 0, ExitStatus.PREEMPTED),
                    succeeded,
                    failed,
                    ended(1, 3, ExitStatus.KILLED_BY_RESOURCEMANAGER),
                    ended(2, 0, 1),
                    ended(2, 2, ExitStatus.PREEMPTED),
                    orphaned)))
        .containsExactly(succeeded, failed, orphaned);
  }

  private static ContainerReport ended(int attempt, int priority, int status) {
    ContainerId id = ContainerId.of(AttemptId.parse("appattempt_1_1_" + attempt), 0, priority + 1);
    return ContainerReport.builder(id, new NodeId("a", 1))
        .priority(priority)
        .state(ContainerState.COMPLETE)
        .exitStatus(status)
        .build();
  }
}
