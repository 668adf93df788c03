package dev.heddle.simulator;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A trace fitted to a cluster: all of a replay that does not depend on the configuration.
 *
 * @param jobs in order of arrival from time 0, each with a user, and with hosts that are nodes'
 *     paths
 * @param madeUpUsers whether some of those users are not the trace's
 */
record Workload(
    String name,
    Trace.Format format,
    boolean namesQueues,
    boolean madeUpUsers,
    double load,
    List<Job> jobs,
    Cluster cluster,
    List<String> notes) {
  static final int USERS = 10;

  static Workload read(
      Path file, @Nullable Path nodeList, @Nullable Integer nodeCount, double load) {
    Trace trace = Trace.read(file);
    List<String> notes = new ArrayList<>(trace.notes());
    Cluster cluster = NodeChoice.choose(nodeList, file, trace, notes);
    if (nodeCount != null && nodeCount != cluster.nodes().size()) {
      notes.add(
          Words.format(
              "--node-count %s the cluster's %s to %,d.",
              nodeCount < cluster.nodes().size() ? "cuts" : "repeats",
              Words.count(cluster.nodes().size(), "node"),
              nodeCount));
      cluster = cluster.resized(nodeCount);
    }
    List<Job> jobs = withKnownModels(trace.jobs(), cluster.nodes(), notes);
    jobs = withKnownHosts(jobs, cluster.nodes(), notes);
    return new Workload(
        String.valueOf(file.getFileName()),
        trace.format(),
        trace.namesQueues(),
        jobs.stream().anyMatch(job -> job.user().isEmpty()),
        load,
        withUsers(inOrderOfArrival(jobs, load)),
        cluster,
        notes);
  }

  boolean hasGpus() {
    return cluster.nodes().stream().anyMatch(node -> node.size().gpus() > 0)
        || needs(jobs).anyMatch(need -> need.size().gpus() > 0);
  }

  private static List<Job> withKnownModels(List<Job> jobs, List<Node> nodes, List<String> notes) {
    if (nodes.stream().anyMatch(node -> !node.gpuModel().isEmpty())
        || needs(jobs).allMatch(need -> need.gpuModels().isEmpty())) {
      return jobs;
    }
    notes.add("gpu_spec is not honoured, because no node has a GPU model.");
    return changed(jobs, need -> need.onModels(List.of()));
  }

  /** A host is the node with its rack and name, or else the first with its name. */
  private static List<Job> withKnownHosts(List<Job> jobs, List<Node> nodes, List<String> notes) {
    List<String> hosts =
        needs(jobs).map(Need::host).filter(host -> !host.isEmpty()).distinct().toList();
    if (hosts.isEmpty()) {
      return jobs;
    }
    Map<String, String> paths = new HashMap<>();
    for (Node node : nodes) {
      paths.put(node.path(), node.path());
      paths.putIfAbsent(node.name(), node.path());
    }
    Map<String, String> known = new HashMap<>();
    for (String host : hosts) {
      Node wanted = Node.at(host, Size.ZERO);
      String path = paths.getOrDefault(wanted.path(), paths.get(wanted.name()));
      if (path != null) {
        known.put(host, path);
      }
    }
    notes.add(
        Words.format(
            "A container prefers the host that it ran on, if that is a node: %,d of %,d are.",
            known.size(), hosts.size()));
    return changed(jobs, need -> need.near(known.getOrDefault(need.host(), "")));
  }

  /** The first arrives at 0. Jobs that arrive together keep the file's order. */
  private static List<Job> inOrderOfArrival(List<Job> jobs, double load) {
    long first = jobs.stream().mapToLong(Job::arrivalMillis).min().orElse(0);
    return jobs.stream()
        .sorted(Comparator.comparingLong(Job::arrivalMillis))
        .map(job -> job.arrivingAt(Math.round((double) (job.arrivalMillis() - first) / load)))
        .toList();
  }

  /** At random, since users in turn would fall into step with queues in turn. */
  private static List<Job> withUsers(List<Job> jobs) {
    Random random = new Random(1);
    List<String> users = IntStream.rangeClosed(1, USERS).mapToObj(i -> "someone" + i).toList();
    return jobs.stream()
        .map(job -> job.user().isEmpty() ? job.of(users.get(random.nextInt(USERS))) : job)
        .toList();
  }

  private static Stream<Need> needs(List<Job> jobs) {
    return jobs.stream().flatMap(job -> job.tasks().stream()).map(Tasks::need);
  }

  private static List<Job> changed(List<Job> jobs, UnaryOperator<Need> change) {
    // Copies of a job share their tasks, and must go on sharing them.
    IdentityHashMap<List<Tasks>, List<Tasks>> done = new IdentityHashMap<>();
    return jobs.stream()
        .map(
            job ->
                job.with(
                    done.computeIfAbsent(
                        job.tasks(),
                        all ->
                            all.stream()
                                .map(each -> each.needing(change.apply(each.need())))
                                .toList())))
        .toList();
  }
}
