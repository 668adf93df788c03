package dev.heddle.bench.sort;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** {@code bench/run sort}. Each headline figure is the lower of the two kinds of data. */
public final class SortSuite {
  private static final int LAST_JDK_FOR_HADOOP = 22;

  /** Makes both sides spill several times and merge. */
  private static final int TIGHT_MB = 48;

  private final Map<String, Double> headlines = new LinkedHashMap<>();
  private final Map<String, Double> details = new LinkedHashMap<>();
  private final boolean quick;

  private SortSuite(boolean quick) {
    this.quick = quick;
  }

  public static Map<String, Double> run(boolean quick) throws RunnerException {
    if (Runtime.version().feature() > LAST_JDK_FOR_HADOOP) {
      throw new RunnerException("Hadoop does not run on this JDK; set JAVA_HOME to JDK 17 or 21");
    }
    SortSuite suite = new SortSuite(quick);
    for (Data data : Data.values()) {
      suite.compare(data, OneMap.ROOMY_MB, "");
      suite.compare(data, TIGHT_MB, "Spilling");
    }
    suite.headlines.putAll(suite.details);
    return suite.headlines;
  }

  private void compare(Data data, int bufferMb, String suffix) throws RunnerException {
    double speedup =
        rate(Sorter.HEDDLE, data, bufferMb, suffix) / rate(Sorter.HADOOP, data, bufferMb, suffix);
    headlines.merge("sortSpeedup" + suffix, speedup, Math::min);
    details.put("speedup" + data.label + suffix, speedup);
  }

  /** Records a second, in the median iteration. */
  private double rate(Sorter sorter, Data data, int bufferMb, String suffix)
      throws RunnerException {
    double seconds =
        new Runner(
                new OptionsBuilder()
                    .include(SortBenchmark.class.getName())
                    .param("sorter", sorter.name())
                    .param("data", data.name())
                    .param("bufferMb", String.valueOf(bufferMb))
                    .warmupIterations(quick ? 2 : 3)
                    .measurementIterations(quick ? 3 : 7)
                    .shouldFailOnError(true)
                    .verbosity(VerboseMode.SILENT)
                    .build())
            .runSingle()
            .getPrimaryResult()
            .getStatistics()
            .getPercentile(50);
    double rate = data.records / seconds;
    String who = sorter.name().toLowerCase(Locale.ROOT);
    details.put(who + "PerSecond" + data.label + suffix, rate);
    System.err.printf("%-7s %-17s %,12.0f/s%n", who, data.label + suffix, rate);
    return rate;
  }
}
