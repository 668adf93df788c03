package dev.heddle.bench.parts;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * What the suites share. The jar's manifest opens packages only to its own JVM, so forks are given
 * them here, as arguments that JMH's {@code -jvmArgs} and {@code -jvmArgsAppend} leave in place.
 */
@State(Scope.Thread)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(
    value = 1,
    jvmArgsPrepend = {
      "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
      "--add-opens=java.base/java.util.zip=ALL-UNNAMED",
      "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
      "-Dsun.misc.unsafe.memory.access=allow",
      "-Xms1g",
      "-XX:+UseParallelGC"
    })
public abstract class Part {
  /** Fails the benchmark, since a figure for work that was not done means nothing. */
  static void check(boolean holds, String claim) {
    if (!holds) {
      throw new IllegalStateException("it is not true that " + claim);
    }
  }
}
