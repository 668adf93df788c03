package dev.heddle.bench.launch;

import dev.heddle.client.Allocation;
import dev.heddle.client.ClusterClient;
import dev.heddle.client.MasterClient;
import dev.heddle.config.Config;
import dev.heddle.nodemanager.NodeManager;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.ResourceRequest;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.resourcemanager.ResourceManager;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** A real ResourceManager, node and master in this process. */
final class OneNode implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final Resource SIZE = Resource.of(32, 1);
  private static final String ANY_PORT = "127.0.0.1:0";

  private final Path folder = Files.createTempDirectory("heddle-bench-");
  private final ResourceManager manager;
  private final NodeManager node;
  private final ClusterClient cluster;
  private final MasterClient master;

  OneNode(String cgroups, int room) throws IOException, InterruptedException {
    Config config =
        Config.defaults()
            .with(
                Map.of(
                    "hadoop.tmp.dir",
                    folder.toString(),
                    "heddle.nodemanager.cgroups",
                    cgroups,
                    "yarn.resourcemanager.webapp.address",
                    ANY_PORT,
                    "heddle.resourcemanager.relay.address",
                    ANY_PORT,
                    "yarn.nodemanager.webapp.address",
                    ANY_PORT,
                    "yarn.log-aggregation-enable",
                    "false",
                    "yarn.scheduler.minimum-allocation-mb",
                    "1",
                    "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage",
                    "100",
                    "yarn.nodemanager.resource.memory-mb",
                    Long.toString(room * SIZE.memoryMb()),
                    "yarn.nodemanager.resource.cpu-vcores",
                    Integer.toString(room)));
    ClusterKeys keys = ClusterKeys.withoutSecret();
    manager = ResourceManager.startInProcess(config, keys);
    node = NodeManager.startInProcess(config, keys, Clock.systemUTC(), manager.hub());
    node.awaitRegistered(PATIENCE);
    cluster = ClusterClient.of(manager.httpAddress().toString(), keys.clusterCredential(1).text());
    ApplicationId id = cluster.createApplication().id();
    cluster.submit(Submission.builder(id).unmanaged(true).build());
    master = MasterClient.unmanaged(cluster, id);
    master.register();
  }

  String policing() {
    return cluster.nodes().get(0).policing();
  }

  Container obtain() throws InterruptedException {
    master.request(ResourceRequest.of(SIZE, 1));
    return next(Allocation::granted);
  }

  void start(Container container, LaunchContext launch) {
    master.nodes().start(container, launch);
  }

  void awaitSuccess(Container container) throws InterruptedException {
    ContainerStatus end = next(Allocation::completed);
    if (!end.containerId().equals(container.id()) || end.exitStatus() != 0) {
      throw new IllegalStateException(end + ": " + end.diagnostics());
    }
  }

  /** Fails unless so many containers run, and the node has seen them use memory. */
  void requireMeasured(int containers) {
    NodeReport report = cluster.nodes().get(0);
    if (report.containers() != containers || report.memoryInUseMb() < containers / 10) {
      throw new IllegalStateException(
          report.containers() + " containers run, in " + report.memoryInUseMb() + " MB");
    }
  }

  private <T> T next(Function<Allocation, List<T>> kind) throws InterruptedException {
    for (long start = System.nanoTime(); System.nanoTime() - start < PATIENCE.toNanos(); ) {
      List<T> news = kind.apply(master.allocate(PATIENCE));
      if (!news.isEmpty()) {
        return news.get(0);
      }
    }
    throw new IllegalStateException("the cluster did not answer");
  }

  @Override
  public void close() throws IOException {
    master.close();
    node.close();
    manager.close();
    try (Stream<Path> files = Files.walk(folder)) {
      files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    }
  }
}
