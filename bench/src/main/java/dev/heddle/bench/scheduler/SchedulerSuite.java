package dev.heddle.bench.scheduler;

import static dev.heddle.bench.scheduler.Contender.HADOOP_CAPACITY;
import static dev.heddle.bench.scheduler.Contender.HADOOP_FAIR;
import static dev.heddle.bench.scheduler.Contender.HEDDLE_CAPACITY;
import static dev.heddle.bench.scheduler.Contender.HEDDLE_FAIR;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** {@code bench/run scheduler}. Each headline figure is from Heddle's worse policy and state. */
public final class SchedulerSuite {
  private final Map<String, Double> headlines = new LinkedHashMap<>();
  private final Map<String, Double> details = new LinkedHashMap<>();
  private final boolean quick;

  private SchedulerSuite(boolean quick) {
    this.quick = quick;
  }

  public static Map<String, Double> run(boolean quick) throws RunnerException {
    if (Runtime.version().feature() > Contender.LAST_JDK_FOR_HADOOP) {
      throw new RunnerException(
          "Hadoop's schedulers do not start on this JDK; set JAVA_HOME to JDK 17 or 21");
    }
    SchedulerSuite suite = new SchedulerSuite(quick);
    for (Pressure pressure : Pressure.values()) {
      suite.measure(pressure);
    }
    suite.headlines.putAll(suite.details);
    return suite.headlines;
  }

  private void measure(Pressure pressure) throws RunnerException {
    compare("speedupL", Scale.L, pressure, false);
    compare("speedupSignedL", Scale.L, pressure, true);
    List<RunResult> small = compare("speedupS", Scale.S, pressure, false);
    List<RunResult> huge = heddle(Scale.XL, pressure, false);
    for (int policy = 0; policy < small.size(); policy++) {
      double growth = stepsPerGrant(huge.get(policy)) / stepsPerGrant(small.get(policy));
      headlines.merge("stepsXLoverS", growth, Math::max);
    }
  }

  /** Heddle runs between its peers, so that the machine's mood is as alike as can be. */
  private List<RunResult> compare(String name, Scale scale, Pressure pressure, boolean signed)
      throws RunnerException {
    double capacity = rate(trial(HADOOP_CAPACITY, scale, pressure, signed));
    List<RunResult> ours = heddle(scale, pressure, signed);
    double best = Math.max(capacity, rate(trial(HADOOP_FAIR, scale, pressure, signed)));
    ours.forEach(result -> headlines.merge(name, rate(result) / best, Math::min));
    return ours;
  }

  private List<RunResult> heddle(Scale scale, Pressure pressure, boolean signed)
      throws RunnerException {
    return List.of(
        trial(HEDDLE_CAPACITY, scale, pressure, signed),
        trial(HEDDLE_FAIR, scale, pressure, signed));
  }

  private RunResult trial(Contender contender, Scale scale, Pressure pressure, boolean signed)
      throws RunnerException {
    // Hadoop's compiled code settles much later than Heddle's.
    int seconds = (contender.heddle ? 1 : 2) * (quick ? 1 : 2);
    RunResult result =
        new Runner(
                new OptionsBuilder()
                    .include(SchedulerBenchmark.class.getName())
                    .param("contender", contender.name())
                    .param("scale", scale.name())
                    .param("pressure", pressure.name())
                    .param("signed", String.valueOf(signed))
                    .warmupIterations(quick ? 2 : 4)
                    .warmupTime(TimeValue.seconds(seconds))
                    .measurementIterations(quick ? 3 : 5)
                    .measurementTime(TimeValue.seconds(seconds))
                    .shouldFailOnError(true)
                    .verbosity(VerboseMode.SILENT)
                    .build())
            .runSingle();
    record(contender, (signed ? "Signed" : "") + scale, pressure, result);
    return result;
  }

  private void record(Contender contender, String size, Pressure pressure, RunResult result) {
    String who = contender.prefix;
    String where = size + (pressure == Pressure.ARRIVAL ? "Arrival" : "Backlog");
    double bytes = secondary(result, "bytes") / secondary(result, "grants");
    details.put(who + "PerSecond" + where, rate(result));
    if (contender.heddle) {
      headlines.merge("allocationsPerSecond" + size, rate(result), Math::min);
      headlines.merge("bytesPerAllocation", bytes, Math::max);
      details.put(who + "StepsPerGrant" + where, stepsPerGrant(result));
    } else {
      details.merge("hadoopBytesPerAllocation", bytes, Math::min);
    }
    System.err.printf("%-15s %-15s %,12.0f/s %,10.2f B each%n", who, where, rate(result), bytes);
  }

  private static double rate(RunResult result) {
    return result.getPrimaryResult().getScore();
  }

  private static double stepsPerGrant(RunResult result) {
    return secondary(result, "steps") / secondary(result, "grants");
  }

  private static double secondary(RunResult result, String name) {
    return Objects.requireNonNull(result.getSecondaryResults().get(name), name).getScore();
  }
}
