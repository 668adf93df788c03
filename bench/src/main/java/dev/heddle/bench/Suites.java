package dev.heddle.bench;

import dev.heddle.bench.chaos.ChaosSuite;
import dev.heddle.bench.console.ConsoleSuite;
import dev.heddle.bench.fabric.FabricSuite;
import dev.heddle.bench.jobs.JobsSuite;
import dev.heddle.bench.jobs.TerasortSuite;
import dev.heddle.bench.launch.LaunchSuite;
import dev.heddle.bench.scheduler.SchedulerSuite;
import dev.heddle.bench.shuffle.ShuffleSuite;
import dev.heddle.bench.sort.SortSuite;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.openjdk.jmh.runner.RunnerException;

/** Runs one suite, prints its figures and writes them as JSON. */
public final class Suites {
  /** Measures, and returns named figures in the order in which to show them. */
  private interface Suite {
    Map<String, Double> run(boolean quick) throws RunnerException;
  }

  private static final Map<String, Suite> SUITES =
      new TreeMap<>(
          Map.of(
              "scheduler",
              SchedulerSuite::run,
              "console",
              ConsoleSuite::run,
              "chaos",
              ChaosSuite::run,
              "launch",
              LaunchSuite::run,
              "sort",
              SortSuite::run,
              "terasort",
              TerasortSuite::run,
              "jobs",
              JobsSuite::run,
              "shuffle",
              ShuffleSuite::run));

  private Suites() {}

  /** Takes the folder for results, the suite's name and, optionally, {@code --quick}. */
  public static void main(String[] args) throws IOException {
    List<String> words = List.of(args).subList(1, args.length);
    boolean quick = words.size() == 2 && words.get(1).equals("--quick");
    Suite suite = words.size() == 1 || quick ? SUITES.get(words.get(0)) : null;
    if (words.indexOf("fabric") == 0) {
      suite = unused -> FabricSuite.run(words.subList(1, words.size()));
    }
    if (suite == null) {
      System.err.println("usage: bench/run " + String.join("|", SUITES.keySet()) + " [--quick]");
      System.err.println("       bench/run fabric [--quick] [--help] [OPTION]...");
      System.exit(words.contains("--help") ? 0 : 2);
      return;
    }
    Path file = Files.createDirectories(Path.of(args[0])).resolve(words.get(0) + ".json");
    Files.deleteIfExists(file);
    Path plotFile = file.resolveSibling(words.get(0) + ".svg");
    Files.deleteIfExists(plotFile);
    try {
      Map<String, Double> figures = suite.run(quick);
      report(figures, file);
      Optional<String> plot = Plots.of(figures);
      if (plot.isPresent()) {
        Files.writeString(plotFile, plot.get());
      }
    } catch (RunnerException e) {
      System.err.println("bench: " + e.getMessage());
      for (Throwable cause = e.getCause(); cause != null; cause = cause.getCause()) {
        List.of(cause.getSuppressed()).forEach(fault -> System.err.println("  " + fault));
      }
      System.exit(1);
    }
  }

  private static void report(Map<String, Double> figures, Path file) throws IOException {
    figures.forEach((name, value) -> System.out.printf("%-44s %12s%n", name, text(value)));
    Files.writeString(
        file,
        figures.entrySet().stream()
            .map(figure -> "  \"" + figure.getKey() + "\": " + text(figure.getValue()))
            .collect(Collectors.joining(",\n", "{\n", "\n}\n")));
    System.err.println("Wrote " + file);
  }

  private static String text(double value) {
    return new BigDecimal(value).round(new MathContext(4)).toPlainString();
  }
}
