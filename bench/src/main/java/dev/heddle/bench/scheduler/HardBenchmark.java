package dev.heddle.bench.scheduler;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Heddle's core at size L under each {@link Hardship}. One operation is one allocation. */
@State(Scope.Thread)
@OutputTimeUnit(TimeUnit.SECONDS)
public class HardBenchmark extends SchedulerFork {
  private static final int BATCH = 64;

  @Param({"capacity", "fair"})
  public String policy = "capacity";

  @Param public Hardship hardship = Hardship.MILLION_ASKS;

  @SuppressWarnings("NullAway.Init")
  private HardCluster cluster;

  @Setup
  public void start() throws IOException {
    if (!policy.equals("capacity") && !policy.equals("fair")) {
      throw new IllegalArgumentException("the policy is capacity or fair, not " + policy);
    }
    cluster = hardship.start(Scale.L.nodes, policy.equals("fair"));
  }

  @Benchmark
  @OperationsPerInvocation(BATCH)
  public void allocate() {
    cluster.allocate(BATCH);
  }

  @TearDown
  public void audit() {
    System.out.printf("(audited, %.1f%% full) ", 100 * cluster.audit());
  }
}
