package dev.heddle.bench.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The hard workloads and their audit, small and untimed. */
class HardshipTest {
  private static final int NODES = 400;
  private static final int ALLOCATIONS = 30_000;

  /** A cost that grew with the backlog would be thousands of steps. */
  @ParameterizedTest
  @EnumSource
  void eachPassesItsAuditInFewSteps(Hardship hardship) throws IOException {
    for (boolean fair : new boolean[] {false, true}) {
      HardCluster cluster = hardship.start(NODES, fair);
      cluster.allocate(ALLOCATIONS);
      long steps = cluster.scheduler.steps();
      cluster.allocate(ALLOCATIONS);
      assertThat((cluster.scheduler.steps() - steps) / ALLOCATIONS).isLessThan(600);
      assertThat(cluster.audit()).isBetween(0.1, 1.0);
    }
  }

  @Test
  void theAuditFailsWhenAContainerIsLost() throws IOException {
    HardCluster cluster = Hardship.DEEP_QUEUES.start(NODES, false);
    cluster.tasks.remove(0, 0);
    assertThatThrownBy(cluster::audit).hasMessageContaining("books match");
  }
}
