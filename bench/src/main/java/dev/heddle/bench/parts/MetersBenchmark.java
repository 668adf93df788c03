package dev.heddle.bench.parts;

import dev.heddle.runtime.metrics.Counter;
import dev.heddle.runtime.metrics.Durations;
import dev.heddle.runtime.metrics.Ends;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.TearDown;

/** What the scheduler's thread pays for its metrics. */
public class MetersBenchmark extends Part {
  private final Counter asks = new Counter();
  private final Counter granted = new Counter();
  private final Counter started = new Counter();
  private final Ends completed = new Ends();
  private final Durations cycles = Durations.inMicros(5, 10, 25, 50, 100, 250, 500, 1_000);
  private final long began = System.nanoTime();
  private long allocations;
  private long timed;

  /** The four counts of one allocation. */
  @Benchmark
  public void allocation() {
    allocations++;
    asks.increment();
    granted.increment();
    started.increment();
    completed.count(0);
  }

  /**
   * Reading the clock and recording a time, once for each busy cycle. The last bucket is dearest.
   */
  @Benchmark
  public void cycle() {
    timed++;
    cycles.record(System.nanoTime() - began);
  }

  @TearDown
  public void audit() {
    check(granted.get() == allocations, "each grant is counted");
    check(completed.counts().containsValue(allocations), "each end is counted");
    check(cycles.count() == timed, "each cycle is counted");
  }
}
