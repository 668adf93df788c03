package dev.heddle.cli;

import static dev.heddle.cli.LocalCluster.GIGABYTE;
import static dev.heddle.cli.Sandbox.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cli.LocalCluster.Master;
import dev.heddle.cli.Sandbox.Command;
import dev.heddle.nodemanager.NodeManager;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.ResourceRequest;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.JsonObject;
import org.junit.jupiter.api.Test;

/** Applications that wait: what they are told, and that the remedy works. */
class WaitingIT extends LocalClusterTestBase {
  @Test
  void aJobOnAClusterWithNoNodesSaysWhereNodesMustConnectAndRunsWhenOneDoes() throws Exception {
    cluster.start();
    String address = cluster.manager.nodeAddress().toString();
    Command run = box.onCluster("run", "--", "echo", "hello");
    soon().untilAsserted(() -> assertThat(run.err()).contains("no node has registered", address));

    ApplicationReport report = cluster.client.applications().get(0);
    assertThat(report.state()).isEqualTo(ApplicationState.ACCEPTED);
    assertThat(report.diagnostics())
        .contains("no node has registered", address)
        .doesNotContain("am-resource");
    JsonObject why = box.onCluster("app", "why", report.id().toString(), "--json").exits(0).json();
    assertThat(why.string("cause")).isEqualTo("NO_NODES");
    assertThat(why.string("text")).isEqualTo(report.diagnostics());

    cluster.addNode(4096);
    assertThat(run.exits(0).lines()).containsExactly("hello");
    assertThat(cluster.client.why(report.id())).isEqualTo("It has ended.");
  }

  @Test
  void aMasterShareSmallerThanOneMasterNamesTheValueThatAdmitsTheSecond() throws Exception {
    String key = CAPACITY + "maximum-am-resource-percent";
    cluster.start(CAPACITY + "root.queues=default", CAPACITY + "root.default.capacity=100");
    cluster.addNode(8192);
    ApplicationId first = cluster.submit(sleeper(2048));
    ApplicationId second = cluster.submit(sleeper(2048));
    soon().until(() -> cluster.client.report(first).launchTime() > 0);

    String why = box.onCluster("app", "why", second.toString()).exits(0).out().strip();
    assertThat(why).contains(key, "may hold", "They hold 2048 MB", "0.1", "0.5");
    assertThat(cluster.client.report(second).diagnostics()).isEqualTo(why);
    assertThat(cluster.client.report(second).runningContainers()).isZero();

    cluster.set(key + "=0.5");
    assertThat(box.onCluster("queue", "refresh").exits(0).out()).contains("capacity");
    soon().until(() -> cluster.client.report(second).launchTime() > 0);
    assertThat(cluster.client.report(second).diagnostics()).isEmpty();
  }

  @Test
  void anAskThatNoNodeCouldHoldIsFlaggedUnaskedUntilItIsCancelled() throws Exception {
    cluster.start();
    cluster.addNode(2048);
    Master master = cluster.master("");
    ResourceRequest large = ResourceRequest.of(Resource.of(4096, 1), 1);
    master.client.request(large);
    // A list asks the scheduler nothing.
    soon()
        .until(
            () -> cluster.client.applications().get(0).diagnostics().contains("could ever hold"));
    master.client.request(large.withCount(0));
    soon().until(() -> cluster.client.applications().get(0).diagnostics().isEmpty());
  }

  @Test
  void aDrainedNodeGetsNothingNewEvenAfterItRestarts() throws Exception {
    cluster.start();
    NodeManager node = cluster.addNode(4096);
    String name = node.id().toString();
    Master master = cluster.master("");
    Container kept = master.obtain(ResourceRequest.of(GIGABYTE, 1)).get(0);

    assertThat(box.onCluster("node", "drain", "127.0.0.1").exits(0).lines())
        .containsExactly("DECOMMISSIONING");
    master.client.request(ResourceRequest.of(GIGABYTE, 1));
    cluster.awaitWhy(master.id, "drained", name);
    assertThat(master.completed).isEmpty();
    master.client.release(kept.id());
    soon().until(() -> master.completed.size() == 1);

    cluster.restart(node);
    assertThat(box.onCluster("node", "status", name).exits(0).out())
        .contains("DECOMMISSIONED", "0/4096");
    assertThat(master.granted).hasSize(1);
    assertThat(box.onCluster("node", "resume", name).exits(0).lines()).containsExactly("RUNNING");
    soon().until(() -> master.granted.size() == 2);
    box.onCluster("node", "drain", "127.0.0.1:1").isRefused(2, "not found");
  }

  @Test
  void aJobIsRefusedAtOnceByTheResourceManagersRulesAndNotByTheClients() throws Exception {
    // Under these queues only memory and GPUs count.
    cluster.start(
        CAPACITY + "root.queues=default",
        CAPACITY + "root.default.capacity=100",
        "yarn.resource-types=gpu",
        "yarn.scheduler.minimum-allocation-mb=256");
    cluster.addNode(768, "yarn.nodemanager.resource.cpu-vcores=1");
    // Left to its own settings, the client would take every container for 1024 MB.
    cluster.set("yarn.scheduler.minimum-allocation-mb=", "yarn.resource-types=");

    assertThat(box.onCluster("run", "--vcores", "3", "echo", "hello").exits(0).lines())
        .containsExactly("hello");
    box.onCluster("run", "--memory", "513", "true").isRefused(2, "768 MB", "beside");
    box.onCluster("run", "--resource", "gpu=1", "true").isRefused(2, "no node can hold", "1 gpu");
  }

  private Submission.Builder sleeper(int memoryMb) {
    return cluster
        .application()
        .masterResource(Resource.of(memoryMb, 1))
        .masterLaunch(LaunchContext.of("sleep", "600"));
  }
}
