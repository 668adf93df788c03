package dev.heddle.cli;

import dev.heddle.config.Config;
import dev.heddle.simulator.Replay;
import dev.heddle.simulator.ReplayResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Replays a workload through the real scheduler, in simulated time.",
    footer =
        "%nExample:%n  heddle replay --trace jobs.json --conf today --compare planned --html out.html")
final class ReplayCommand extends Subcommand.WithJson {
  @Option(
      names = "--trace",
      paramLabel = "FILE",
      required = true,
      description = "The jobs: an Alibaba, SWIM, SWF, SLS or Rumen trace.")
  @Nullable Path trace;

  @Option(
      names = "--nodes",
      paramLabel = "FILE",
      description = "The cluster's nodes. Without it a cluster is chosen, and described.")
  @Nullable Path nodes;

  @Option(
      names = "--node-count",
      paramLabel = "N",
      description = "Takes the first N nodes, repeating them if there are fewer.")
  @Nullable Integer nodeCount;

  @Option(
      names = "--policy",
      paramLabel = "NAME",
      description = "The scheduling policy, in place of the configured one.")
  @Nullable String policy;

  @Option(names = "--load", paramLabel = "X", description = "Packs arrivals X times closer.")
  double load = 1;

  @Option(
      names = "--queues",
      paramLabel = "HOW",
      description =
          "How jobs get queues: rules (the policy's), shares (dealt out by guarantee), even, or a"
              + " list such as etl=3,adhoc. Default: rules if the trace names queues, else shares.")
  @Nullable String queues;

  @Option(
      names = "--compare",
      paramLabel = "DIR",
      description = "A second configuration, to report on beside the first.")
  @Nullable Path secondConf;

  @Option(
      names = "--compare-policy",
      paramLabel = "NAME",
      description = "The second replay's policy. Alone, it keeps the first configuration.")
  @Nullable String secondPolicy;

  @Option(names = "--html", paramLabel = "OUT", description = "Also writes a page with plots.")
  @Nullable Path html;

  @Override
  void run() {
    if (html != null) {
      checkWritable(html);
    }
    Replay replay =
        new Replay(Objects.requireNonNull(trace))
            .nodes(nodes)
            .nodeCount(nodeCount)
            .load(load)
            .queues(queues)
            .under(Config.load(confFolder(), Map.of()), policy);
    if (secondConf != null || secondPolicy != null) {
      replay.comparedWith(
          Config.load(secondConf != null ? secondConf : confFolder(), Map.of()), secondPolicy);
    }
    ReplayResult result = replay.run();
    result.warnings().forEach(console()::note);
    console().out.print(json ? result.toJson() : result.toText());
    if (html != null) {
      try {
        Files.writeString(html, result.toHtml());
      } catch (IOException e) {
        throw Failure.of("cannot write " + html, e);
      }
    }
  }

  /** Before the replay, which may be long. */
  private void checkWritable(Path page) {
    Path folder = page.toAbsolutePath().getParent();
    if (folder == null || Files.isDirectory(page)) {
      throw Failure.badInput("--html " + page + " is a folder; name a file");
    }
    if (!Files.isDirectory(folder)) {
      throw Failure.badInput(
          "--html " + page + " is in a folder that does not exist; make it first");
    }
    if (isSame(page, trace) || isSame(page, nodes)) {
      throw Failure.badInput("--html " + page + " is an input of this replay; name another file");
    }
  }

  private static boolean isSame(Path page, @Nullable Path input) {
    try {
      return input != null && Files.isSameFile(page, input);
    } catch (IOException e) {
      // One of them does not exist.
      return false;
    }
  }
}
