package dev.heddle.resourcemanager;

import static dev.heddle.resourcemanager.TestCluster.assertRefused;
import static dev.heddle.resourcemanager.TestCluster.eventually;
import static dev.heddle.resourcemanager.TestCluster.staysTrue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.config.ClusterSettings;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.internal.ReportJson;
import dev.heddle.transport.wire.MasterOutcome;
import dev.heddle.transport.wire.NodeRefusedDecoder;
import dev.heddle.transport.wire.NodeRegisteredDecoder;
import dev.heddle.transport.wire.ResyncDecoder;
import dev.heddle.transport.wire.StopContainerDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NodeLifeTest extends ClusterTestBase {
  private static final Map<String, Long> SIZE = Map.of("memory-mb", 4096L, "vcores", 4L);

  @Test
  void mapsNamedResourcesAndRefusesNonsense() {
    start("yarn.resource-types", "yarn.io/gpu");
    FakeNode node = cluster.connectNode();
    node.registerAs("another-host", SIZE);
    assertThat(node.inbox.next(new NodeRefusedDecoder()).reason()).contains("another node");
    node.registerAs("no host", SIZE);
    assertThat(node.inbox.next(new NodeRefusedDecoder()).reason()).contains("not a host name");
    node.register(Map.of("memory-mb", -5L));
    assertThat(node.inbox.next(new NodeRefusedDecoder()).reason()).contains("not -5");

    node.register(Map.of("yarn.io/gpu", 2L, "vcores", 4L, "fpga", 1L, "memory-mb", 4096L));
    List<String> types = new ArrayList<>();
    node.inbox.next(new NodeRegisteredDecoder()).resourceTypes().forEach(t -> types.add(t.name()));
    assertThat(types).containsExactly("memory-mb", "vcores", "yarn.io/gpu");
    assertThat(cluster.report(node).capacity())
        .isEqualTo(Resource.of(4096, 4).with("yarn.io/gpu", 2));
    long registered = cluster.report(node).lastHeartbeat();
    eventually(() -> assertThat(cluster.report(node).lastHeartbeat()).isGreaterThan(registered));
  }

  @Test
  void resyncsAnUnknownNodeAndStopsAnUnknownContainer() {
    start();
    ContainerId stray = ContainerId.parse("container_1405950053048_0016_01_000284");
    FakeNode node = cluster.connectNode();
    node.beating = true;
    assertThat(node.inbox.next(new ResyncDecoder()).reason()).contains("does not know this node");
    node.register(SIZE, stray);
    assertThat(node.inbox.next(new ResyncDecoder()).reason()).contains("containers");
    assertRefused(() -> cluster.report(node), Kind.NOT_FOUND, "not found");

    node.register(SIZE);
    node.inbox.next(new NodeRegisteredDecoder());
    node.started(stray);
    assertThat(node.obeyStop(ExitStatus.KILLED_BY_RESOURCEMANAGER)).isEqualTo(stray);
    assertThat(node.inbox.count(ResyncDecoder.TEMPLATE_ID)).isZero();
  }

  @Test
  void aNodeThatRestartsOrShutsDownCompletesItsContainers() {
    start();
    FakeNode node = cluster.addNode(4096);
    FakeMaster master = cluster.runUnmanaged();
    runOn(node, master.obtain());
    node.restart();
    node.register(SIZE);
    assertThat(master.nextCompletion().diagnostics()).contains("restarted");
    int port = node.id.port();
    assertThat(master.nodeChanges()).containsExactly(port + " REBOOTED", port + " RUNNING");
    assertThat(master.allocate().nodeCount()).isEqualTo(1);
    assertThat(cluster.report(node).state()).isEqualTo(NodeState.RUNNING);

    master.obtain();
    node.unregister();
    assertThat(master.nextCompletion().exitStatus()).isEqualTo(ExitStatus.ABORTED);
    assertThat(master.nodeChanges()).containsExactly(port + " SHUTDOWN");
    assertThat(master.nodeChanges()).isEmpty();
    assertThat(cluster.http.get("/ws/v1/cluster/nodes?states=running", ReportJson::readNodes))
        .isEmpty();
    assertThat(cluster.report(master.id()).diagnostics()).contains("every node has left");
  }

  @Test
  void aNodeThatRestartsEmptyKeepsItsGrantsAndIsToldItsOrdersAgain() {
    start();
    FakeNode node = cluster.addNode(4096);
    FakeMaster master = cluster.runUnmanaged();
    ContainerId released = master.obtain();
    ContainerId unstarted = master.obtain();
    master.allocate(List.of(), List.of(released), List.of());
    assertThat(Inbox.read(node.inbox.next(new StopContainerDecoder()).containerId()))
        .isEqualTo(released);

    node.restart();
    node.register(SIZE);
    assertThat(node.obeyStop(ExitStatus.ABORTED)).isEqualTo(released);
    assertThat(Inbox.read(master.nextCompletion().containerId())).isEqualTo(released);
    node.started(unstarted);
    node.finished(unstarted, 7, "");
    assertThat(master.nextCompletion().exitStatus()).isEqualTo(7);
  }

  @Test
  void aSuspectNodeKeepsItsContainersAndGetsNoMore() {
    start(HEARTBEAT, "200");
    FakeNode node = cluster.addNode(4096);
    FakeMaster master = cluster.runUnmanaged();
    master.obtain();
    node.beating = false;
    eventually(() -> assertThat(master.nodeChanges()).contains(node.id.port() + " SUSPECT"));
    master.allocate(FakeMaster.anywhere(1));
    master.allocate();
    assertThat(cluster.report(node).healthReport()).contains("suspect");
    assertThat(cluster.report(node).containers()).isEqualTo(1);

    node.beating = true;
    master.nextGrant();
    eventually(() -> assertThat(master.nodeChanges()).contains(node.id.port() + " RUNNING"));
  }

  @Test
  void aLostNodeCostsNoAttemptAndMustResync() {
    start(HEARTBEAT, "200", ClusterSettings.NM_EXPIRY.key(), "1500");
    FakeNode node = cluster.addNode(4096);
    ApplicationId id = cluster.submit(cluster.managed().maxAttempts(1));
    node.runMaster();
    node.beating = false;
    node.inbox.next(new ResyncDecoder());
    assertThat(cluster.report(node).state()).isEqualTo(NodeState.LOST);
    assertThat(cluster.awaitState(id, ApplicationState.ACCEPTED).diagnostics())
        .contains("lost node");

    node.register(SIZE);
    assertThat(node.runMaster().attempt.attempt()).isEqualTo(2);
  }

  @Test
  void aMasterOnAKilledNodeMovesLongBeforeTheNodeExpires() {
    start(HEARTBEAT, "200", ClusterSettings.AM_SUSPECT_NODE_TIMEOUT.key(), "300");
    FakeNode doomed = cluster.addNode(4096);
    ApplicationId id = cluster.submit(cluster.managed().maxAttempts(1));
    doomed.runMaster();
    doomed.close();
    eventually(() -> assertThat(cluster.report(doomed).healthReport()).isNotEmpty());
    // With no other node there is nowhere to go, and the fault may be the ResourceManager's own.
    staysTrue(() -> cluster.attempts(id).size() == 1);

    cluster.addNode(4096).runMaster().finish(MasterOutcome.SUCCEEDED);
    assertThat(cluster.attempts(id).get(0).diagnostics()).contains(doomed.id + " fell silent");
    assertThat(cluster.report(id).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
    assertThat(cluster.report(doomed).state()).isEqualTo(NodeState.RUNNING);
  }

  @Test
  void aRefusedConnectionMovesOnWithoutWaitingForTheNode() {
    start();
    FakeNode deaf = cluster.addNode(65_536);
    deaf.closeHttp();
    ApplicationId id = cluster.submit(cluster.managed().maxAttempts(1));
    eventually(() -> assertThat(cluster.attempts(id).size()).isGreaterThan(2));
    assertThat(cluster.report(id).diagnostics()).contains("cannot reach", deaf.id.toString());

    cluster.addNode(1024).runMaster().finish(MasterOutcome.SUCCEEDED);
    assertThat(cluster.attempts(id).size()).isLessThan(Applications.MAX_FAILED_LAUNCHES);
  }

  @Test
  void aPauseOfTheResourceManagerExpiresNoOne() {
    start(HEARTBEAT, "200", ClusterSettings.NM_EXPIRY.key(), "1500");
    FakeNode node = cluster.addNode(4096);
    FakeMaster master = cluster.runUnmanaged();
    master.obtain();
    cluster.ledger.onSchedulerThread(() -> pause(2000)).join();
    master.obtain();
    assertThat(cluster.report(node).containers()).isEqualTo(2);
  }

  /**
   * A node's messages are read in order, so the answer about a stray shows that the start is in.
   */
  private static void runOn(FakeNode node, ContainerId container) {
    node.started(container);
    node.started(ContainerId.parse("container_1405950053048_0016_01_000284"));
    node.inbox.next(new StopContainerDecoder());
  }

  private static boolean pause(long millis) {
    try {
      Thread.sleep(millis);
      return true;
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
