package dev.heddle.cli;

import static dev.heddle.cli.LocalCluster.GIGABYTE;
import static dev.heddle.cli.Sandbox.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.cli.LocalCluster.Master;
import dev.heddle.cli.Sandbox.Command;
import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.ResourceRequest;
import dev.heddle.protocol.internal.ContainerReport;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ReportJson;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Where containers go, and how they change. */
class PlacementIT extends LocalClusterTestBase {
  private static final String LABEL =
      "yarn.nodemanager.node-labels.provider.configured-node-partition=";

  @Test
  void labelsRacksAndGpusSteerContainers() throws Exception {
    Files.writeString(cluster.conf.resolve("racks"), "127.0.0.1 /east\n127.0.0.2 /west\n");
    cluster.start(
        "net.topology.table.file.name=racks",
        "yarn.resource-types=yarn.io/gpu",
        "heddle.resourcemanager.node-labels=gpu",
        "yarn.cluster.max-application-priority=5",
        CAPACITY + "root.queues=default",
        CAPACITY + "root.default.capacity=100",
        CAPACITY + "root.accessible-node-labels.gpu.capacity=100",
        CAPACITY + "root.default.accessible-node-labels.gpu.capacity=100",
        CAPACITY
            + "resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator");
    NodeId east = cluster.addNode(1024).id();
    NodeId west =
        cluster
            .addNode(
                1024,
                "yarn.nodemanager.hostname=127.0.0.2",
                "yarn.nodemanager.webapp.address=127.0.0.2:0")
            .id();
    NodeId gpu =
        cluster.addNode(4096, LABEL + "gpu", "yarn.nodemanager.resource-type.yarn.io/gpu=2").id();
    assertThat(cluster.client.nodes())
        .extracting(node -> node.id() + " " + node.rack() + " " + node.label())
        .containsExactlyInAnyOrder(east + " /east ", west + " /west ", gpu + " /east gpu");

    Command run =
        box.onCluster(
            "run",
            "--label",
            "gpu",
            "--resource",
            "yarn.io/gpu=2",
            "--priority",
            "3",
            "--json",
            "--",
            "true");
    JsonObject report = run.exits(0).json();
    assertThat(report.intValue("priority", 0)).isEqualTo(3);
    List<ContainerReport> containers =
        cluster.http.get(
            ClusterAccess.APPS + "/" + report.string("id") + "/changes",
            json -> json.objects("containers", ReportJson::readContainer));
    assertThat(containers)
        .extracting(container -> container.nodeId() + " " + container.resource().get("yarn.io/gpu"))
        .containsExactlyInAnyOrder(gpu + " 0", gpu + " 2");

    Master master = cluster.master("");
    ResourceRequest one = ResourceRequest.of(GIGABYTE, 1);
    assertThat(
            master
                .obtain(one.withResourceName("/west"), one.withRelaxLocality(false))
                .get(0)
                .nodeId())
        .isEqualTo(west);
    assertThat(master.obtain(one.withPriority(1).withLabel("gpu")).get(0).nodeId()).isEqualTo(gpu);
    assertThat(master.obtain(one.withPriority(2)).get(0).nodeId()).isEqualTo(east);
    master.client.request(one.withPriority(3));
    cluster.awaitWhy(master.id, "It waits for 1 container");
    assertThat(master.granted).hasSize(3);

    cluster.set("heddle.resourcemanager.node-labels=gpu(exclusive=false)");
    assertThat(cluster.refresh().strings("needRestart")).isEmpty();
    soon().until(() -> master.granted.size() == 4);
    assertThat(master.granted.get(3).nodeId()).isEqualTo(gpu);
    assertThatThrownBy(() -> cluster.submit(cluster.application().label("gpus").unmanaged(true)))
        .hasMessageContaining("'gpus'");
  }

  @Test
  void aRunningContainerGrowsWhenThereIsRoomAndShrinksToMakeIt() throws Exception {
    cluster.start();
    cluster.addNode(3072);
    Master master = cluster.master("");
    List<Container> both = master.obtain(ResourceRequest.of(GIGABYTE, 2));
    ContainerId id = both.get(0).id();
    master.client.nodes().start(both.get(0), LaunchContext.of("sleep", "600"));

    master.client.resize(id, Resource.of(3000, 1));
    cluster.awaitWhy(master.id, "2048 MB", "more for a running container");
    master.client.release(both.get(1).id());
    soon().until(() -> Resource.of(3072, 1).equals(master.sizes.get(id)));
    assertThat(cluster.client.report(master.id).allocated()).isEqualTo(Resource.of(3072, 1));
    assertThat(cluster.client.nodes().get(0).used()).isEqualTo(Resource.of(3072, 1));

    master.client.resize(id, GIGABYTE);
    master.obtain(ResourceRequest.of(GIGABYTE, 2));
    soon().until(() -> GIGABYTE.equals(master.sizes.get(id)));
    assertThat(master.client.nodes().status(both.get(0)).state()).isEqualTo(ContainerState.RUNNING);
    cluster.client.kill(master.id);
    soon().until(() -> cluster.client.nodes().get(0).used().equals(Resource.NONE));
  }

  @Test
  void aGangStartsWholeOrTimesOutAndIsRetriedWhole() throws Exception {
    cluster.start(CAPACITY + "maximum-am-resource-percent=1");
    cluster.addNode(4096);
    Master other = cluster.master("");
    Container inTheWay = other.obtain(ResourceRequest.of(GIGABYTE, 1)).get(0);
    Command late =
        box.onCluster("run", "--gang", "--gang-timeout", "1", "-n", "3", "--", "echo", "started")
            .exits(1);
    assertThat(late.out()).isEmpty();
    assertThat(late.err()).contains("did not get its room within 1 s");
    other.client.release(inTheWay.id());

    // In the first round, task 1 fails once all have started, and the others would sleep on.
    String script =
        """
        echo $HEDDLE_TASK_INDEX $HEDDLE_GANG_LEADER
        mkdir "$0/$HEDDLE_TASK_INDEX" 2>/dev/null || exit 0
        [ $HEDDLE_TASK_INDEX = 1 ] || exec sleep 600
        until [ -d "$0/0" -a -d "$0/2" ]; do sleep 0.1; done; exit 7
        """;
    Path marks = Files.createDirectory(box.folder.resolve("marks"));
    Command run =
        box.onCluster(
                "run",
                "--gang",
                "--retries",
                "1",
                "-n",
                "3",
                "--",
                "sh",
                "-c",
                script,
                marks.toString())
            .exits(0);
    assertThat(run.lines().stream().sorted())
        .containsExactly(
            "0 127.0.0.1",
            "0 127.0.0.1",
            "1 127.0.0.1",
            "1 127.0.0.1",
            "2 127.0.0.1",
            "2 127.0.0.1");
    assertThat(run.err()).contains("task 1 exited with status 7");
  }

  @Test
  void aGangStopsAtItsFirstFailureAndIsRefusedIfItCanNeverFit() {
    Command run =
        box.heddle(
            "run",
            "--gang",
            "-n",
            "2",
            "--vcores",
            "0",
            "--memory",
            "64m",
            "--",
            "sh",
            "-c",
            "[ $HEDDLE_TASK_INDEX = 1 ] && exit 3; exec sleep 600");
    assertThat(run.exits(1).err()).contains("the gang stopped: task 1 exited with status 3");
    box.heddle("run", "--gang", "-n", "100000", "--", "true").isRefused(2, "the gang has 100000");
    box.heddle("run", "--gang-timeout", "5", "--", "true").isRefused(2, "needs --gang");
    box.heddle("run", "--resource", "gpu", "--", "true").isRefused(2, "yarn.io/gpu=1");
  }
}
