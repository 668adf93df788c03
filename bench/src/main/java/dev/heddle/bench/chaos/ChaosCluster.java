package dev.heddle.bench.chaos;

import dev.heddle.client.ClusterClient;
import dev.heddle.config.Config;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.NodeState;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Three ResourceManagers and two NodeManagers, each on a host of its own. */
final class ChaosCluster {
  static final int TASK_MB = 1024;
  static final int TASKS_PER_NODE = 3;
  static final Duration NODE_EXPIRY = Duration.ofSeconds(6);

  /** For masters and the probe, and too little for another task. */
  private static final int SPARE_MB = 896;

  final List<Host> managers = new ArrayList<>();
  final List<Host> nodes = new ArrayList<>();
  final Path conf;
  final ClusterClient client;

  ChaosCluster(Path folder, List<String> heddle) throws IOException, InterruptedException {
    Shell.run("mount", "-t", "tmpfs", "tmpfs", "/dev/shm");
    Host.makeBridge();
    IntStream.rangeClosed(1, 3).forEach(i -> managers.add(new Host("rm" + i, 10 + i, folder)));
    IntStream.rangeClosed(1, 2).forEach(i -> nodes.add(new Host("nm" + i, 20 + i, folder)));
    Config shared = Config.defaults().with(settings(folder));
    conf = folder.resolve("conf");
    shared.writeTo(conf);
    for (Host host : hosts()) {
      boolean manager = managers.contains(host);
      shared
          .with(
              Map.of(
                  "hadoop.tmp.dir",
                  host.folder.toString(),
                  "heddle.resourcemanager.state-dir",
                  disk(host).toString(),
                  manager ? "yarn.resourcemanager.ha.id" : "yarn.nodemanager.hostname",
                  manager ? host.name : host.address))
          .writeTo(host.folder.resolve("conf"));
      if (manager) {
        Shell.run(
            "mount",
            "-t",
            "tmpfs",
            "-o",
            "size=512m",
            "tmpfs",
            Files.createDirectories(disk(host)).toString());
      }
      host.plugIn(heddle, manager ? "rm" : "nm");
    }
    client = ClusterClient.of(conf);
  }

  /** The small file system on which a ResourceManager keeps its state. */
  static Path disk(Host manager) {
    return manager.folder.resolve("disk");
  }

  List<Host> hosts() {
    return Stream.concat(managers.stream(), nodes.stream()).toList();
  }

  /** The active ResourceManager, if the other two follow it. */
  Optional<Host> leader() {
    List<Host> others = managers.stream().filter(host -> status(host) != 307).toList();
    // Only the active one asks for a credential.
    return others.size() == 1 && status(others.get(0)) == 401
        ? Optional.of(others.get(0))
        : Optional.empty();
  }

  boolean hasEveryNode() {
    try {
      return client.nodes().stream()
              .filter(node -> node.state() == NodeState.RUNNING && node.healthReport().isEmpty())
              .count()
          == nodes.size();
    } catch (HeddleException e) {
      return false;
    }
  }

  /** The nodes go first, so that they can take their leave. */
  void stop() throws InterruptedException {
    for (Host host : Stream.concat(nodes.stream(), managers.stream()).toList()) {
      host.stop();
    }
  }

  private static int status(Host manager) {
    try {
      URI uri = URI.create("http://" + manager.address + ":8088/ws/v1/cluster/nodes");
      HttpURLConnection call = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
      call.setInstanceFollowRedirects(false);
      call.setConnectTimeout(1000);
      call.setReadTimeout(1000);
      try {
        return call.getResponseCode();
      } finally {
        call.disconnect();
      }
    } catch (IOException e) {
      return 0;
    }
  }

  private Map<String, String> settings(Path folder) throws IOException {
    Path secret =
        Files.writeString(Files.createTempFile(folder, "secret", ""), UUID.randomUUID().toString());
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put("heddle.cluster.secret-file", secret.toString());
    settings.put("yarn.resourcemanager.ha.enabled", "true");
    settings.put("yarn.resourcemanager.ha.rm-ids", "rm1,rm2,rm3");
    managers.forEach(
        host -> settings.put("yarn.resourcemanager.hostname." + host.name, host.address));
    settings.put("yarn.resourcemanager.am.max-attempts", "100");
    settings.put("yarn.nm.liveness-monitor.expiry-interval-ms", "" + NODE_EXPIRY.toMillis());
    settings.put("yarn.nodemanager.resource.memory-mb", "" + (TASKS_PER_NODE * TASK_MB + SPARE_MB));
    settings.put("yarn.nodemanager.resource.cpu-vcores", "16");
    settings.put("yarn.scheduler.minimum-allocation-mb", "128");
    settings.put("yarn.scheduler.capacity.maximum-am-resource-percent", "1");
    settings.put("heddle.nodemanager.run-as-submitter", "false");
    return settings;
  }
}
