package dev.heddle.simulator;

import dev.heddle.config.Config;
import dev.heddle.config.LoadedPolicy;
import dev.heddle.simulator.ReplayResult.Use;
import dev.heddle.simulator.ReplayResult.Waits;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Replays a workload through the production scheduler, in simulated time. */
public final class Replay {
  private static final double LEAST_LOAD = 0.001;

  private Replay() {}

  /**
   * Runs a replay to its end.
   *
   * @param nodeList null to have a cluster chosen, which the result's notes then describe
   * @param config if it has no folder, the largest container is the largest node
   * @param policyName null for the one that the configuration selects
   * @param load how many times closer the arrivals are packed; 1 for the trace's own times
   * @throws ReplayException if a file or an argument is wrong
   * @throws dev.heddle.config.ConfigException if a setting or the policy's name is wrong
   */
  public static ReplayResult run(
      Path traceFile,
      @Nullable Path nodeList,
      Config config,
      @Nullable String policyName,
      double load) {
    if (Double.isNaN(load) || load < LEAST_LOAD) {
      throw new ReplayException("--load must be at least " + LEAST_LOAD + ", not " + load);
    }
    LoadedPolicy policy =
        policyName == null ? LoadedPolicy.from(config) : LoadedPolicy.named(policyName, config);
    Trace trace = Trace.read(traceFile);
    List<String> notes = new ArrayList<>(trace.notes());
    List<Node> nodes = NodeChoice.choose(nodeList, traceFile, trace.requests(), notes);
    List<Request> requests =
        inOrderOfArrival(withKnownModels(trace.requests(), nodes, notes), load);

    ContainerSizes sizes = new ContainerSizes(config, policy, nodes, notes);
    Simulation simulation = new Simulation(sizes.types(), policy.policy(), nodes, notes);
    Admission admission = new Admission(nodes, sizes, simulation.queue(), simulation.queueLimit());
    Audit audit = simulation.run(admission.admit(requests));

    long[] waits = audit.sortedWaitMillis();
    List<String> warnings = new ArrayList<>(policy.warnings());
    warnings.addAll(config.warnings());
    return new ReplayResult(
        policy.name(),
        nodes.size(),
        trace.requests().size(),
        waits.length,
        admission.refusals(),
        Waits.of(waits),
        audit.lastEndMillis(),
        uses(sizes, nodes, audit),
        notes,
        warnings);
  }

  private static List<Request> withKnownModels(
      List<Request> requests, List<Node> nodes, List<String> notes) {
    if (nodes.stream().anyMatch(node -> !node.gpuModel().isEmpty())
        || requests.stream().allMatch(request -> request.gpuModels().isEmpty())) {
      return requests;
    }
    notes.add("gpu_spec is not honoured, because no node has a GPU model.");
    return requests.stream().map(Request::onAnyModel).toList();
  }

  /** The first arrives at 0. Requests that arrive together keep the file's order. */
  private static List<Request> inOrderOfArrival(List<Request> requests, double load) {
    long first = requests.stream().mapToLong(Request::arrivalMillis).min().orElse(0);
    return requests.stream()
        .sorted(Comparator.comparingLong(Request::arrivalMillis))
        .map(
            request ->
                request.arrivingAt(Math.round((double) (request.arrivalMillis() - first) / load)))
        .toList();
  }

  private static List<Use> uses(ContainerSizes sizes, List<Node> nodes, Audit audit) {
    Size capacity = nodes.stream().map(Node::size).reduce(Size.ZERO, Size::plus);
    List<Use> uses = new ArrayList<>();
    for (int resource = 0; resource < Size.RESOURCES; resource++) {
      double offered = (double) capacity.get(resource) * (double) audit.lastEndMillis();
      uses.add(
          new Use(
              sizes.types().get(resource).name(),
              capacity.get(resource),
              audit.granted().get(resource),
              audit.peak().get(resource),
              offered == 0 ? 0 : audit.resourceMillis(resource) / offered));
    }
    return uses;
  }
}
