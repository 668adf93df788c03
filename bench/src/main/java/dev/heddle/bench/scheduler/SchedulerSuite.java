package dev.heddle.bench.scheduler;

import static dev.heddle.bench.scheduler.Contender.HADOOP_CAPACITY;
import static dev.heddle.bench.scheduler.Contender.HADOOP_FAIR;
import static dev.heddle.bench.scheduler.Contender.HEDDLE_CAPACITY;
import static dev.heddle.bench.scheduler.Contender.HEDDLE_FAIR;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** {@code bench/run scheduler}. Each headline figure is from Heddle's worse policy and state. */
public final class SchedulerSuite {
  private static final double MEGABYTE = 1 << 20;

  /** Heddle makes no garbage, and a virtual machine takes seconds to touch a larger heap. */
  private static final List<String> HEDDLES_HEAP = List.of("-Xms512m", "-Xmx512m");

  private record Trial(double rate, double stepsPerGrant, double megabytes) {}

  private final Map<String, Double> headlines = new LinkedHashMap<>();
  private final Map<String, Double> details = new LinkedHashMap<>();
  private final boolean quick;
  private final Path footprint;

  /** Of either scheduler at size L, in either state. */
  private double hadoopsBest;

  private SchedulerSuite(boolean quick, Path footprint) {
    this.quick = quick;
    this.footprint = footprint;
  }

  public static Map<String, Double> run(boolean quick) throws RunnerException {
    if (Runtime.version().feature() > Contender.LAST_JDK_FOR_HADOOP) {
      throw new RunnerException(
          "Hadoop's schedulers do not start on this JDK; set JAVA_HOME to JDK 17 or 21");
    }
    try {
      Path footprint = Files.createTempFile("footprint", ".txt");
      footprint.toFile().deleteOnExit();
      SchedulerSuite suite = new SchedulerSuite(quick, footprint);
      suite.measure(Pressure.ARRIVAL);
      for (Hardship hardship : Hardship.values()) {
        suite.measure(hardship, "capacity", HEDDLE_CAPACITY);
        suite.measure(hardship, "fair", HEDDLE_FAIR);
      }
      suite.measure(Pressure.BACKLOG);
      suite.headlines.compute(
          "worstWorkloadSpeedup", (name, rate) -> Objects.requireNonNull(rate) / suite.hadoopsBest);
      suite.headlines.putAll(suite.details);
      return suite.headlines;
    } catch (IOException e) {
      throw new RunnerException("a fork's memory could not be recorded: " + e, e);
    }
  }

  private void measure(Pressure pressure) throws RunnerException, IOException {
    compare("speedupL", Scale.L, pressure, false);
    compare("speedupSignedL", Scale.L, pressure, true);
    List<Trial> small = compare("speedupS", Scale.S, pressure, false);
    List<Trial> huge = heddle(Scale.XL, pressure, false);
    for (int policy = 0; policy < small.size(); policy++) {
      double growth = huge.get(policy).stepsPerGrant / small.get(policy).stepsPerGrant;
      headlines.merge("stepsXLoverS", growth, Math::max);
    }
  }

  private void measure(Hardship hardship, String policy, Contender contender)
      throws RunnerException {
    ChainedOptionsBuilder options =
        options(HardBenchmark.class, true, false)
            .param("policy", policy)
            .param("hardship", hardship.name());
    double rate = rate(new Runner(options.build()).runSingle());
    headlines.merge("worstWorkloadSpeedup", rate, Math::min);
    details.put(contender.prefix + "PerSecond" + hardship.suffix, rate);
    System.err.printf("%-15s %-17s %,10.0f/s%n", contender.prefix, hardship.suffix, rate);
  }

  /** Heddle runs between its peers, so that the machine's mood is as alike as can be. */
  private List<Trial> compare(String name, Scale scale, Pressure pressure, boolean signed)
      throws RunnerException, IOException {
    Trial capacity = trial(HADOOP_CAPACITY, scale, pressure, signed);
    List<Trial> ours = heddle(scale, pressure, signed);
    // Under a backlog the fair scheduler is far the slower, and takes a minute to fill.
    Trial fair =
        quick && pressure == Pressure.BACKLOG
            ? capacity
            : trial(HADOOP_FAIR, scale, pressure, signed);
    double best = Math.max(capacity.rate, fair.rate);
    ours.forEach(trial -> headlines.merge(name, trial.rate / best, Math::min));
    if (scale == Scale.L && !signed) {
      hadoopsBest = Math.max(hadoopsBest, best);
      double least = Math.min(capacity.megabytes, fair.megabytes);
      ours.forEach(
          trial -> headlines.merge("memoryOverHadoop", trial.megabytes / least, Math::max));
    }
    return ours;
  }

  private List<Trial> heddle(Scale scale, Pressure pressure, boolean signed)
      throws RunnerException, IOException {
    return List.of(
        trial(HEDDLE_CAPACITY, scale, pressure, signed),
        trial(HEDDLE_FAIR, scale, pressure, signed));
  }

  private Trial trial(Contender contender, Scale scale, Pressure pressure, boolean signed)
      throws RunnerException, IOException {
    boolean weighed = scale == Scale.L && !signed;
    ChainedOptionsBuilder options =
        options(SchedulerBenchmark.class, contender.heddle, weighed)
            .param("contender", contender.name())
            .param("scale", scale.name())
            .param("pressure", pressure.name())
            .param("signed", String.valueOf(signed));
    RunResult result = new Runner(options.build()).runSingle();
    double grants = secondary(result, "grants");
    Trial trial =
        new Trial(
            rate(result),
            secondary(result, "steps") / grants,
            weighed ? Footprint.read(footprint) / MEGABYTE : 0);
    record(
        contender,
        (signed ? "Signed" : "") + scale,
        pressure,
        trial,
        secondary(result, "bytes") / grants);
    return trial;
  }

  private ChainedOptionsBuilder options(Class<?> benchmark, boolean heddle, boolean weighed) {
    List<String> jvm = new ArrayList<>(heddle ? HEDDLES_HEAP : List.of());
    if (weighed) {
      jvm.add("-D" + Footprint.FILE_PROPERTY + "=" + footprint);
    }
    // Hadoop's compiled code settles later than Heddle's.
    TimeValue time = TimeValue.seconds((heddle ? 1L : 2L) * (quick ? 1 : 2));
    return new OptionsBuilder()
        .include(benchmark.getName())
        .jvmArgsAppend(jvm.toArray(String[]::new))
        .warmupIterations(quick && !heddle ? 2 : 4)
        .warmupTime(time)
        .measurementIterations(quick ? 2 : 5)
        .measurementTime(time)
        .shouldFailOnError(true)
        .verbosity(VerboseMode.SILENT);
  }

  private void record(
      Contender contender, String size, Pressure pressure, Trial trial, double bytes) {
    String who = contender.prefix;
    String where = size + (pressure == Pressure.ARRIVAL ? "Arrival" : "Backlog");
    details.put(who + "PerSecond" + where, trial.rate);
    if (trial.megabytes > 0) {
      details.put(who + "Megabytes" + where, trial.megabytes);
    }
    if (contender.heddle) {
      headlines.merge("allocationsPerSecond" + size, trial.rate, Math::min);
      headlines.merge("bytesPerAllocation", bytes, Math::max);
      details.put(who + "StepsPerGrant" + where, trial.stepsPerGrant);
    } else {
      details.merge("hadoopBytesPerAllocation", bytes, Math::min);
    }
    System.err.printf("%-15s %-17s %,10.0f/s %,10.2f B each%n", who, where, trial.rate, bytes);
  }

  private static double rate(RunResult result) {
    return result.getPrimaryResult().getScore();
  }

  private static double secondary(RunResult result, String name) {
    return Objects.requireNonNull(result.getSecondaryResults().get(name), name).getScore();
  }
}
