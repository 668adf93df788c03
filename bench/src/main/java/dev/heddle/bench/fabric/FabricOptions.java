package dev.heddle.bench.fabric;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line of the suite. */
@Command(
    name = "bench/run fabric",
    description = "Loads a real ResourceManager with simulated nodes and masters.",
    showDefaultValues = true,
    sortOptions = false)
final class FabricOptions {
  @Option(names = "--quick", description = "Shortens all but the minute at the full rate.")
  boolean quick;

  @Option(
      names = "--soak",
      arity = "0..1",
      fallbackValue = "30",
      paramLabel = "MINUTES",
      description = "Watches the ResourceManager's memory instead, for 30 minutes or these.")
  @Nullable Double soakMinutes;

  @Option(
      names = "--conf",
      paramLabel = "DIR",
      description = "Loads the test ResourceManager that these settings name, and starts none.")
  @Nullable Path conf;

  @Option(names = "--nodes", description = "Each heartbeats once a second.")
  int nodes = 50_000;

  @Option(names = "--relayed", description = "Nodes behind a real relay. Default: one in 25.")
  @Nullable Integer relayed;

  @Option(names = "--sessions", description = "Aeron sessions for the other nodes and the masters.")
  int sessions = 50;

  @Option(names = "--masters", description = "Applications.")
  int masters = 500;

  @Option(names = "--containers", description = "Kept running. Default: 20 a node.")
  @Nullable Integer containers;

  @Option(names = "--rate", description = "Containers asked for each second.")
  int rate = 105_000;

  @Option(names = "--ask", description = "Containers in each ask.")
  int ask = 16;

  @Option(names = "--seconds", description = "How long to measure at the full rate.")
  int seconds = 60;

  @Option(
      names = "--queues",
      split = ",",
      paramLabel = "QUEUE",
      description = "To submit to. Default: 20 equal ones, or with --conf, default.")
  @Nullable List<String> queues;

  @Option(names = "--heddle", paramLabel = "FILE", description = "The command that runs Heddle.")
  Path heddle = Path.of("heddle");

  @Option(names = "--help", usageHelp = true, description = "Shows this help.")
  boolean help;

  /** Throws {@link IllegalArgumentException} if the options make no sense. */
  Fleet fleet() {
    if (rate < 1 || seconds < 1 || (soakMinutes != null && !(soakMinutes > 0))) {
      throw new IllegalArgumentException("--rate, --seconds and --soak must be positive");
    }
    if (soakMinutes != null && conf != null) {
      throw new IllegalArgumentException("--soak starts its own ResourceManager; leave out --conf");
    }
    List<String> ownQueues = IntStream.range(0, 20).mapToObj(i -> "q" + i).toList();
    return new Fleet(
        nodes,
        relayed != null ? relayed : Math.min(nodes / 25, 16_000),
        sessions,
        masters,
        containers != null ? containers : (int) Math.min(20L * nodes, 4_000_000),
        ask,
        queues != null ? queues : conf == null ? ownQueues : List.of("default"));
  }
}
