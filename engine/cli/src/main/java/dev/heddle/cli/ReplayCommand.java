package dev.heddle.cli;

import dev.heddle.config.Config;
import dev.heddle.simulator.Replay;
import dev.heddle.simulator.ReplayResult;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Replays a workload through the real scheduler, in simulated time.",
    footer = "%nExample:%n  heddle replay --trace pods.csv --nodes nodes.csv --load 2")
final class ReplayCommand extends Subcommand.WithJson {
  @Option(
      names = "--trace",
      paramLabel = "FILE",
      required = true,
      description = "The requests, as CSV in the format of Alibaba's GPU trace.")
  @Nullable Path trace;

  @Option(
      names = "--nodes",
      paramLabel = "FILE",
      description = "The cluster's nodes. Without it a cluster is chosen, and described.")
  @Nullable Path nodes;

  @Option(
      names = "--policy",
      paramLabel = "NAME",
      description = "The scheduling policy, in place of the configured one.")
  @Nullable String policy;

  @Option(names = "--load", paramLabel = "X", description = "Packs arrivals X times closer.")
  double load = 1;

  @Override
  void run() {
    Config config = Config.load(confFolder(), Map.of());
    ReplayResult result = Replay.run(Objects.requireNonNull(trace), nodes, config, policy, load);
    result.warnings().forEach(console()::note);
    console().out.print(json ? result.toJson() : result.toText());
  }
}
