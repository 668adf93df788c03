package dev.heddle.bench.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.util.Collections;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The benchmark's workload and audit, small and untimed. */
class HarnessTest {
  static Stream<Arguments> cases() {
    return Stream.of(Contender.values())
        .flatMap(who -> Stream.of(Pressure.values()).map(state -> Arguments.of(who, state)));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void everySchedulerSettlesOnTheConfiguredShares(Contender contender, Pressure pressure)
      throws IOException {
    assumeTrue(
        contender.heddle || Runtime.version().feature() <= Contender.LAST_JDK_FOR_HADOOP,
        "Hadoop's schedulers do not start on this JDK");
    boolean signed = pressure == Pressure.ARRIVAL;
    try (Cluster cluster = contender.start(new Workload(200, 1, 100, pressure), signed)) {
      cluster.allocate(10_000);
      assertThat(Audit.run(cluster, signed)).isBetween(0.85, 1.0);
    }
  }

  @Test
  void theAuditFailsWhenQueuesGetEachOthersShares() throws IOException {
    Workload workload = new Workload(200, 1, 100, Pressure.BACKLOG);
    Cluster cluster = Contender.HEDDLE_CAPACITY.start(workload, false);
    Collections.swap(workload.leaves, 0, 1);
    assertThatThrownBy(() -> Audit.run(cluster, false)).hasMessageContaining("has its share");
  }

  @ParameterizedTest
  @EnumSource
  void stepsPerGrantGrowWithTheDepthAndNotTheSize(Pressure pressure) throws IOException {
    assertThat(stepsPerGrant(new Workload(10_000, 3, 10_000, pressure)))
        .isLessThan(3 * stepsPerGrant(new Workload(200, 1, 100, pressure)));
  }

  private static double stepsPerGrant(Workload workload) throws IOException {
    Cluster cluster = Contender.HEDDLE_CAPACITY.start(workload, false);
    long steps = cluster.steps();
    long grants = cluster.tasks.added();
    cluster.allocate(100_000);
    return (double) (cluster.steps() - steps) / (cluster.tasks.added() - grants);
  }
}
