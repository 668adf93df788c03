package dev.heddle.cli;

import static dev.heddle.cli.Sandbox.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cli.Sandbox.Command;
import dev.heddle.client.ClusterClient;
import dev.heddle.client.internal.ApplicationFeed;
import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.client.run.Job;
import dev.heddle.config.Config;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.internal.ContainerReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code kill -9} of daemons, in the middle of a job. */
class NodeLossIT extends SandboxTestBase {
  private static final String TWO_CORES = "-Dyarn.nodemanager.resource.cpu-vcores=2";
  private static final String TEN_MINUTES = "-Dyarn.nm.liveness-monitor.expiry-interval-ms=600000";

  private static final String IMPATIENT =
      "-Dheddle.resourcemanager.am.suspect-node-timeout-ms=5000";

  /** Task 0 ends at once. The other six fill the cluster, and wait for the gate. */
  private static final String SCRIPT =
      "[ $HEDDLE_TASK_INDEX = 0 ] || until [ -e \"$0\" ]; do sleep 0.2; done;"
          + " echo $HEDDLE_TASK_INDEX";

  @Test
  @Tag("slow")
  void aJobSurvivesTheLossOfItsMastersNode() throws IOException {
    box.startCluster("--nodes", "3", TWO_CORES, IMPATIENT);
    assertSurvives(true);
  }

  @Test
  @Tag("slow")
  void aJobDoesNotSitOutTheExpiryOfATasksNode() throws IOException {
    box.startCluster("--nodes", "3", TWO_CORES, TEN_MINUTES);
    assertSurvives(false);
  }

  @Test
  @Tag("slow")
  void aJobSurvivesTheLossOfATasksNode() throws IOException {
    box.startCluster("--nodes", "3", TWO_CORES);
    assertSurvives(false);
  }

  @Test
  @Tag("slow")
  void aJobDoesNotSitOutTheExpiryOfItsMastersNode() throws IOException {
    box.startCluster("--nodes", "3", TWO_CORES, TEN_MINUTES, IMPATIENT);
    assertSurvives(true);
  }

  @Test
  @Tag("slow")
  void withoutRetriesTheLossFailsTheJob() throws IOException {
    box.startCluster("--nodes", "3", TWO_CORES);
    Command run = startJob("0");
    killNode(false);
    Files.createFile(box.folder.resolve("gate"));

    assertThat(run.exits(1).err()).contains("2 of 7 tasks failed", "--retries 1");
    box.stopCluster();
  }

  @Test
  @Tag("slow")
  void aNodeThatIsStoppedInGoodOrderCostsNoRetry() throws IOException {
    box.startCluster("--nodes", "3", TWO_CORES, TEN_MINUTES);
    Command run = startJob("1");
    box.signal("TERM", box.pid("nm-1"));
    soon()
        .until(
            () -> cluster().nodes().stream().anyMatch(node -> node.state() == NodeState.SHUTDOWN));
    Files.createFile(box.folder.resolve("gate"));

    assertThat(run.exits(0).lines()).containsExactlyInAnyOrder("0", "1", "2", "3", "4", "5", "6");
    assertThat(run.err()).doesNotContain("running it again");
    box.stopCluster();
  }

  @Test
  @Tag("slow")
  void aMasterSitsOutASlowRestartOfItsNode() throws IOException {
    box.startCluster("--nodes", "3", TWO_CORES, TEN_MINUTES);
    Command run = startJob("0");
    killNode(true);
    Files.createFile(box.folder.resolve("gate"));
    soon().during(Duration.ofSeconds(15)).until(run.process()::isAlive);
    box.startCluster();
    assertThat(run.exits(0).lines()).containsExactlyInAnyOrder("0", "1", "2", "3", "4", "5", "6");
    assertThat(run.err()).doesNotContain("attempt 2");
    box.stopCluster();
  }

  @Test
  void aNodeThatIsKilledAmidStartsRunsEachTaskOnce() throws IOException {
    killAmidStarts(1);
  }

  @Test
  @Tag("slow")
  void aNodeThatIsKilledAmidStartsAgainAndAgainRunsEachTaskOnce() throws IOException {
    killAmidStarts(5);
  }

  private void killAmidStarts(int times) throws IOException {
    box.startCluster("-Dyarn.nodemanager.resource.cpu-vcores=8", TEN_MINUTES);
    Path runs = Files.createFile(box.folder.resolve("runs"));
    int tasks = 100 * times + 100;
    String script = "echo $HEDDLE_TASK_INDEX | tee -a \"$0\"";
    Command run =
        box.onCluster("run", "-n", "" + tasks, "--memory", "64m", "sh", "-c", script, "" + runs);
    for (int i = 0; i < times; i++) {
      int begun = 100 * i + 20;
      soon().until(() -> Files.readAllLines(runs).size() >= begun || !run.process().isAlive());
      box.killDaemon("nm-1");
      box.startCluster();
    }
    assertThat(run.exits(0).lines()).hasSize(tasks).doesNotHaveDuplicates();
    assertThat(Files.readAllLines(runs)).hasSize(tasks).doesNotHaveDuplicates();
    box.stopCluster();
  }

  @Test
  @Tag("slow")
  void deadDaemonsAreRestartedOnTheSamePortsOrClearedAway() throws IOException {
    box.startCluster("--nodes", "2");
    List<NodeId> nodes = cluster().nodes().stream().map(NodeReport::id).toList();
    List<String> settings = Files.readAllLines(Path.of(box.conf, "yarn-site.xml"));
    long survivor = box.pid("nm-2");
    box.killDaemon("rm");
    box.killDaemon("nm-1");

    box.startCluster();

    assertThat(box.pid("nm-2")).isEqualTo(survivor);
    assertThat(Files.readAllLines(Path.of(box.conf, "yarn-site.xml"))).hasSameElementsAs(settings);
    assertThat(cluster().nodes()).extracting(NodeReport::id).hasSameElementsAs(nodes);
    box.onCluster("run", "--detach", "-n", "2", "sleep", "600").exits(0);
    soon().until(() -> running().size() == 3);

    List.of("rm", "nm-1", "nm-2").forEach(box::killDaemon);
    Command bystander = box.start(List.of("sleep", "600"));
    Files.writeString(box.cluster.resolve("rm.pid"), bystander.process().pid() + "\n");
    box.stopCluster();

    assertThat(bystander.process().isAlive()).isTrue();
    bystander.process().destroy();
    bystander.end();
  }

  private void assertSurvives(boolean mastersNode) throws IOException {
    Command run = startJob("1");
    NodeId dead = killNode(mastersNode);
    Files.createFile(box.folder.resolve("gate"));

    // Three seconds on, the node has missed its two heartbeats.
    soon().until(() -> cluster().nodes().stream().anyMatch(node -> !node.healthReport().isEmpty()));
    Command next = box.onCluster("run", "-n", "4", "sh", "-c", "echo $NM_PORT").exits(0);
    assertThat(next.lines()).hasSize(4).doesNotContain(Integer.toString(dead.port()));
    assertThat(next.err()).isEmpty();

    assertThat(run.exits(0).lines()).containsExactlyInAnyOrder("0", "1", "2", "3", "4", "5", "6");
    assertThat(run.err().contains("attempt 2")).isEqualTo(mastersNode);
    box.stopCluster();
  }

  private Command startJob(String retries) {
    String gate = box.folder.resolve("gate").toString();
    Command run = box.onCluster("run", "-n", "7", "--retries", retries, "sh", "-c", SCRIPT, gate);
    soon().until(() -> run.out().equals("0\n") && running().size() == 7);
    return run;
  }

  private NodeId killNode(boolean mastersNode) {
    List<ContainerReport> containers = running();
    NodeId master =
        containers.stream()
            .filter(container -> Job.taskOf(container.priority()) == Job.MASTER)
            .findFirst()
            .orElseThrow()
            .nodeId();
    NodeId victim =
        containers.stream()
            .map(ContainerReport::nodeId)
            .filter(node -> node.equals(master) == mastersNode)
            .findFirst()
            .orElseThrow();
    try (DevFolder folder = DevFolder.open(box.cluster)) {
      box.killDaemon("nm-" + (folder.nodePorts().indexOf(victim.port()) + 1));
    }
    return victim;
  }

  /** The running containers of the cluster's one application. */
  private List<ContainerReport> running() {
    ClusterAccess access = ClusterAccess.of(Config.load(Path.of(box.conf), Map.of()));
    return new ApplicationFeed(access.resourceManager(), cluster().applications().get(0).id())
        .next(Duration.ZERO).containers().stream()
            .filter(container -> container.state() == ContainerState.RUNNING)
            .toList();
  }

  private ClusterClient cluster() {
    return ClusterClient.of(Path.of(box.conf));
  }
}
