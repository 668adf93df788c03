package dev.heddle.simulator;

import dev.heddle.config.Config;
import dev.heddle.core.QueueStatus;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Replays a workload through the production scheduler, in simulated time. */
public final class Replay {
  private static final double LEAST_LOAD = 0.001;

  private record Candidate(Config config, @Nullable String policy) {
    String title() {
      return config.folder().map(Path::toString).orElse("no configuration");
    }
  }

  private final Path trace;
  private @Nullable Path nodeList;
  private @Nullable Integer nodeCount;
  private @Nullable String queues;
  private double load = 1;
  private Candidate first = new Candidate(Config.defaults(), null);
  private @Nullable Candidate second;

  public Replay(Path trace) {
    this.trace = trace;
  }

  /** Null has a cluster chosen, which the result's notes then describe. */
  public Replay nodes(@Nullable Path list) {
    nodeList = list;
    return this;
  }

  /** Takes the first so many nodes, repeating them if there are too few; null takes all. */
  public Replay nodeCount(@Nullable Integer count) {
    if (count != null && (count < 1 || count > Node.LIMIT)) {
      throw new ReplayException(
          Words.format("--node-count must be from 1 to %,d, not %d", Node.LIMIT, count));
    }
    nodeCount = count;
    return this;
  }

  /** Packs arrivals this many times closer. */
  public Replay load(double factor) {
    if (!Double.isFinite(factor) || factor < LEAST_LOAD) {
      throw new ReplayException(
          "--load must be a number from " + LEAST_LOAD + " up, not " + factor);
    }
    load = factor;
    return this;
  }

  /**
   * Says how jobs get their queues: {@code rules}, {@code shares}, {@code even}, or leaves with
   * weights such as {@code etl=3,adhoc}. Null means rules if the trace names queues, else shares.
   */
  public Replay queues(@Nullable String mode) {
    queues = mode;
    return this;
  }

  /**
   * Sets the configuration. If it has no folder, only the nodes limit what runs.
   *
   * @param policy null for the one that the configuration selects
   */
  public Replay under(Config config, @Nullable String policy) {
    first = new Candidate(config, policy);
    return this;
  }

  /** Also replays the same jobs, on the same nodes, under a second configuration. */
  public Replay comparedWith(Config config, @Nullable String policy) {
    second = new Candidate(config, policy);
    return this;
  }

  /**
   * Runs to the end.
   *
   * @throws ReplayException if a file or an argument is wrong
   * @throws dev.heddle.config.ConfigException if a setting or a policy's name is wrong
   */
  public ReplayResult run() {
    Workload workload = Workload.read(trace, nodeList, nodeCount, load);
    // Both are set up before either runs, so that a mistake in the second shows at once.
    Run one = new Run(workload, first);
    Run other = second == null ? null : new Run(workload, second);
    List<Entry> entries = choose(workload, one);
    List<Outcome> outcomes = new ArrayList<>(List.of(one.play(entries)));
    if (other != null) {
      boolean byRules = queues == null && workload.namesQueues() && other.setup.hasFolder();
      boolean dealt = !entries.get(0).leaf().isEmpty();
      outcomes.add(
          other.play(
              dealt && !byRules
                  ? other.choice.follow(entries, one.leaves)
                  : choose(workload, other)));
    }
    return new ReplayResult(workload, outcomes);
  }

  private List<Entry> choose(Workload workload, Run run) {
    if (queues != null) {
      return run.choice.choose(workload.jobs(), queues.strip(), "As --queues says, ");
    }
    if (workload.namesQueues() && !run.setup.hasFolder()) {
      run.notes.add("Without --conf, the trace's queues have no effect.");
    }
    boolean byRules = workload.namesQueues() && run.setup.hasFolder();
    return run.choice.choose(
        workload.jobs(),
        byRules ? QueueChoice.RULES : QueueChoice.SHARES,
        "The trace names no queues, so ");
  }

  /** A workload under one configuration. */
  private static final class Run {
    final List<String> notes = new ArrayList<>();
    final Setup setup;
    final List<QueueStatus> leaves;
    final QueueChoice choice;
    private final String title;
    private final List<Node> nodes;
    private final Simulation simulation;

    Run(Workload workload, Candidate candidate) {
      title = candidate.title();
      setup = new Setup(candidate.config, candidate.policy, workload.hasGpus(), notes);
      Cluster cluster = workload.cluster();
      nodes =
          cluster.slots()
              ? cluster.nodes().stream()
                  .map(node -> node.sized(setup.roundUp(node.size())))
                  .toList()
              : cluster.nodes();
      simulation = new Simulation(setup, nodes, notes);
      leaves = simulation.leaves();
      choice = new QueueChoice(leaves, nodes, notes);
      if (workload.madeUpUsers() && setup.hasFolder()) {
        notes.add(
            "A job with no user belongs to one of "
                + Workload.USERS
                + " made-up ones, whom user limits bind.");
      }
    }

    Outcome play(List<Entry> entries) {
      simulation.run(entries);
      if (simulation.total.rejectedJobs == entries.size() && entries.get(0).leaf().isEmpty()) {
        notes.add(
            "Every job was rejected. --queues shares would deal them to the configured queues.");
      }
      return Outcome.of(title, setup, nodes, simulation, notes);
    }
  }
}
