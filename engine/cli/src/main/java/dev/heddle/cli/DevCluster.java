package dev.heddle.cli;

import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.Config;
import dev.heddle.nodemanager.NodeManager;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.ReportJson;
import dev.heddle.transport.DriverFolder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Starts and stops the daemons of a development cluster. */
final class DevCluster {
  private static final Duration START_TIMEOUT = Duration.ofMinutes(2);
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(2);
  private static final long POLL_MILLIS = 50;

  private final DevFolder folder;
  private final List<DevDaemon> managers = new ArrayList<>();
  private final List<DevDaemon> nodes = new ArrayList<>();

  DevCluster(DevFolder folder) {
    this.folder = folder;
    for (int i = 1; i <= folder.managers(); i++) {
      managers.add(new DevDaemon(folder, folder.managers() == 1 ? "rm" : "rm-" + i));
    }
    for (int i = 1; i <= folder.nodePorts().size(); i++) {
      nodes.add(new DevDaemon(folder, "nm-" + i));
    }
  }

  boolean isAnyAlive() {
    return managers.stream().anyMatch(DevDaemon::isAlive)
        || nodes.stream().anyMatch(DevDaemon::isAlive);
  }

  /** Starts those that are dead, and returns once all serve. On failure they are stopped again. */
  void start(Config config, Teardown teardown, Consumer<String> notes) throws InterruptedException {
    for (int i = 0; i < managers.size(); i++) {
      DevDaemon manager = managers.get(i);
      Map<String, String> own = DevManagers.of(config, i);
      if (!manager.isAlive()) {
        teardown.open(() -> manager.start("rm", own), DevCluster::stop);
      }
    }
    // The ResourceManager may still list a node from before it died.
    Map<Integer, Long> mustBeHeardAfter = new HashMap<>();
    for (int i = 0; i < nodes.size(); i++) {
      DevDaemon node = nodes.get(i);
      int port = folder.nodePorts().get(i);
      boolean alive = node.isAlive();
      mustBeHeardAfter.put(port, alive ? 0 : System.currentTimeMillis());
      if (!alive) {
        Map<String, String> own = DevSettings.ofNode(config, node.name, port);
        teardown.open(() -> node.start("nm", own), DevCluster::stop);
      }
    }
    awaitReady(ClusterAccess.withSecret(config), mustBeHeardAfter, notes);
    teardown.keep();
  }

  /** Leaves no daemon, container or shared memory. Returns how many daemons were running. */
  int stop() {
    // The nodes go first, so that they can take their leave.
    int running = 0;
    for (DevDaemon node : nodes) {
      running += node.askToStop() ? 1 : 0;
    }
    nodes.forEach(DevDaemon::awaitStopped);
    for (DevDaemon manager : managers) {
      running += manager.askToStop() ? 1 : 0;
    }
    managers.forEach(DevDaemon::awaitStopped);
    if (folder.isConfigured()) {
      Config config = Config.load(folder.conf(), Map.of());
      for (int i = 0; i < nodes.size(); i++) {
        int port = folder.nodePorts().get(i);
        NodeManager.cleanUp(config.with(DevSettings.ofNode(config, nodes.get(i).name, port)));
      }
    }
    DriverFolder.sweep();
    return running;
  }

  private static void stop(DevDaemon daemon) {
    daemon.askToStop();
    daemon.awaitStopped();
    DriverFolder.sweep();
  }

  /** Throws unless each ResourceManager is active or has joined the one that is. */
  private static void requireStandbys(ClusterAccess access) {
    for (String address : Arrays.asList(access.address().split(","))) {
      HttpCaller.ofResourceManagers(address, access.credential(), Duration.ZERO)
          .withTimeout(CALL_TIMEOUT)
          .get(ClusterAccess.NODES, json -> json);
    }
  }

  private void awaitReady(
      ClusterAccess access, Map<Integer, Long> waitingFor, Consumer<String> notes)
      throws InterruptedException {
    long start = System.nanoTime();
    HttpCaller http = access.resourceManager().waitingUpTo(Duration.ZERO);
    while (true) {
      managers.forEach(DevDaemon::requireNotExited);
      nodes.forEach(DevDaemon::requireNotExited);
      String problem;
      try {
        for (NodeReport node :
            http.withTimeout(CALL_TIMEOUT).get(ClusterAccess.NODES, ReportJson::readNodes)) {
          if (RoomCheck.PRESENT.contains(node.state())
              && !node.healthReport().startsWith("suspect")
              && node.lastHeartbeat() >= waitingFor.getOrDefault(node.id().port(), 0L)
              && waitingFor.remove(node.id().port()) != null
              && !node.healthReport().isEmpty()) {
            notes.accept("node " + node.id() + " is " + node.state() + ": " + node.healthReport());
          }
        }
        if (waitingFor.isEmpty()) {
          requireStandbys(access);
          return;
        }
        problem = waitingFor.size() + " of its nodes have not joined";
      } catch (HeddleException e) {
        problem = e.getMessage();
      }
      if (System.nanoTime() - start > START_TIMEOUT.toNanos()) {
        throw Failure.of(
            "the cluster is not ready after %d s: %s; see %s"
                .formatted(START_TIMEOUT.toSeconds(), problem, folder.path.resolve("logs")));
      }
      Thread.sleep(POLL_MILLIS);
    }
  }
}
