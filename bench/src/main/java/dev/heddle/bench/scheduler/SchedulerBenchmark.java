package dev.heddle.bench.scheduler;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One operation is one allocation: ask, grant, start and completion. */
@State(Scope.Thread)
@OutputTimeUnit(TimeUnit.SECONDS)
public class SchedulerBenchmark extends SchedulerFork {
  private static final int BATCH = 64;
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  @Param({"HEDDLE_CAPACITY", "HEDDLE_FAIR"})
  public Contender contender = Contender.HEDDLE_CAPACITY;

  @Param("L")
  public Scale scale = Scale.L;

  @Param public Pressure pressure = Pressure.ARRIVAL;

  @Param("false")
  public boolean signed;

  @SuppressWarnings("NullAway.Init")
  private Cluster cluster;

  private long memoryBefore;

  /** Reported beside the rate. */
  @State(Scope.Thread)
  @AuxCounters(AuxCounters.Type.EVENTS)
  public static class Counts {
    public long steps;
    public long grants;

    /** Of this thread alone, since JMH itself allocates some 350 KB in each iteration. */
    public long bytes;
  }

  @Setup
  public void start() throws IOException {
    memoryBefore = Footprint.measure();
    cluster =
        contender.start(
            new Workload(scale.nodes, scale.queueDepth, scale.applications, pressure), signed);
  }

  @Benchmark
  @OperationsPerInvocation(BATCH)
  public void allocate(Counts counts) {
    counts.steps -= cluster.steps();
    counts.grants -= cluster.tasks.added();
    counts.bytes -= THREADS.getCurrentThreadAllocatedBytes();
    cluster.allocate(BATCH);
    counts.bytes += THREADS.getCurrentThreadAllocatedBytes();
    counts.steps += cluster.steps();
    counts.grants += cluster.tasks.added();
  }

  @TearDown
  public void audit() throws IOException {
    Footprint.report(Footprint.measure() - memoryBefore);
    try (Cluster ending = cluster) {
      System.out.printf("(audited, %.1f%% full) ", 100 * Audit.run(ending, signed));
    }
  }
}
