package dev.heddle.resourcemanager;

import static dev.heddle.resourcemanager.TestCluster.assertRefused;
import static dev.heddle.resourcemanager.TestCluster.eventually;
import static dev.heddle.resourcemanager.TestCluster.staysTrue;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.config.ClusterSettings;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.AttemptReport;
import dev.heddle.protocol.internal.AttemptState;
import dev.heddle.protocol.internal.ContainerEnvironment;
import dev.heddle.resourcemanager.FakeNode.Listed;
import dev.heddle.runtime.StartException;
import dev.heddle.transport.wire.CompletedDecoder;
import dev.heddle.transport.wire.EndsDeliveredDecoder;
import dev.heddle.transport.wire.GrantedDecoder;
import dev.heddle.transport.wire.MasterFinishedDecoder;
import dev.heddle.transport.wire.MasterOutcome;
import dev.heddle.transport.wire.ResyncDecoder;
import dev.heddle.transport.wire.StopContainerDecoder;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * A second ResourceManager takes over what the first one stored, and what nodes and masters hold.
 */
class RecoveryTest extends ClusterTestBase {
  private static final String WAIT = ClusterSettings.RECOVERY_WAIT.key();

  @Test
  void keepsOutcomesSettingsAndIds() {
    start(ClusterSettings.MAX_COMPLETED_APPLICATIONS.key(), "2");
    ApplicationId forgotten = cluster.submit(cluster.managed());
    cluster.kill(forgotten);
    Submission.Builder killed = cluster.managed().name("naïve \"one\"");
    cluster.kill(cluster.submit(killed));
    FakeMaster master = cluster.runUnmanaged();
    master.finish(MasterOutcome.SUCCEEDED);
    ApplicationId waiting = cluster.submit(cluster.managed());
    Submission.Builder late = cluster.managed();
    List<ApplicationReport> before =
        List.of(cluster.report(killed.build().id()), cluster.report(master.id()));

    cluster.restart(ClusterSettings.MAX_COMPLETED_APPLICATIONS.key(), "2");
    before.forEach(
        report ->
            assertThat(cluster.report(report.id())).usingRecursiveComparison().isEqualTo(report));
    assertThat(cluster.attempts(master.id()))
        .extracting(AttemptReport::state)
        .containsExactly(AttemptState.FINISHED);
    FakeMaster again =
        cluster.connectMaster(cluster.rm.relayAddress().resolve(), master.credential);
    again.sendRegister();
    again.inbox.next(new MasterFinishedDecoder());
    assertRefused(() -> cluster.report(forgotten), Kind.NOT_FOUND, "not found");
    assertThat(cluster.store.keySet())
        .noneMatch(key -> key.startsWith("app/" + forgotten.id() + "/"));
    assertThat(cluster.report(cluster.submit(killed)).state()).isEqualTo(ApplicationState.KILLED);
    assertThat(cluster.newId()).isGreaterThan(cluster.submit(late));
    cluster.kill(late.build().id());

    ContainerId first = cluster.addNode(4096).nextLaunch().id();
    assertThat(first).isEqualTo(ContainerId.of(new AttemptId(waiting, 1), 1, 1));
  }

  @Test
  void aNodeThatTheSchedulerRefusesLeavesTheRoster() {
    start();
    NodeId id = new NodeId("127.0.0.1", 9);
    cluster.store.putAll(
        FactJson.write(new Fact.NodeChanged(id, "no slash", "", Resource.of(1024, 1), false)));
    assertThat(cluster.store).containsKey("node/" + id);

    cluster.restart();

    eventually(() -> assertThat(cluster.store).doesNotContainKey("node/" + id));
  }

  @Test
  void aNodeThatComesBackAsItWasIsNoNewsToTheLedger() {
    start();
    FakeNode node = cluster.addNode(4096);
    FakeMaster master = cluster.runUnmanaged();
    Listed running = obtain(master, node);
    String key = "node/" + node.id;
    byte[] saved = cluster.store.get(key);

    cluster.restart();
    node.returnWith(4096, running);
    master =
        cluster.connectMaster(cluster.rm.relayAddress().resolve(), master.credential).register();
    obtain(master, node);

    assertThat(cluster.store.get(key)).isNotNull().isSameAs(saved);
  }

  @Test
  void adoptsContainersAndDeliversWhatEndedMeanwhile() {
    start();
    FakeNode node = cluster.addNode(4096);
    cluster.submit(cluster.managed());
    Listed own = launched(node);
    FakeMaster master = node.connectMaster(own).register();
    Listed running = obtain(master, node);
    Listed ending = obtain(master, node);
    Listed unstarted = obtain(master, node);
    awaitStored("\"RUNNING\"");

    cluster.restart();
    assertThat(cluster.report(master.id()).state()).isEqualTo(ApplicationState.RUNNING);
    node.returnWith(4096, own, running, ending.endedWith(7));
    master = node.connectMaster(own).register();
    master.hold(node.id, running.id(), ending.id(), unstarted.id());
    CompletedDecoder end = master.nextCompletion();
    assertThat(Inbox.read(end.containerId())).isEqualTo(ending.id());
    assertThat(end.exitStatus()).isEqualTo(7);
    assertThat(List.of(node.obeyStop(ExitStatus.ABORTED), node.obeyStop(ExitStatus.ABORTED)))
        .containsExactly(ending.id(), unstarted.id());
    master.nextCompletion();
    end = master.nextCompletion();
    assertThat(Inbox.read(end.containerId())).isEqualTo(unstarted.id());
    assertThat(end.diagnostics()).isEqualTo(ContainerEnvironment.NEVER_RAN);

    master.lastSeen = end.eventNumber();
    master.allocate(FakeMaster.anywhere(3));
    assertThat(
            Inbox.read(
                node.inbox.next(new EndsDeliveredDecoder()).containers().next().containerId()))
        .isEqualTo(ending.id());
    assertThat(Inbox.read(master.nextGrant().containerId()).epoch()).isEqualTo(1);
    master.nextGrant();
    assertThat(cluster.report(node).used().memoryMb()).isEqualTo(4096);
    assertThat(cluster.attempts(master.id())).hasSize(1);

    master.allocate(List.of(), List.of(running.id()), List.of());
    assertThat(node.obeyStop(ExitStatus.ABORTED)).isEqualTo(running.id());
    master.nextGrant();
  }

  @Test
  void grantsNothingUntilTheNodesAreBackAndRemembersReleases() {
    start();
    FakeNode slow = cluster.addNode(1024);
    FakeMaster first = cluster.runUnmanaged();
    Listed held = obtain(first, slow);
    FakeNode quick = cluster.addNode(1024);
    awaitStored(quick.id.toString());

    cluster.restart(WAIT, "600000");
    quick.returnWith(1024);
    FakeMaster master = cluster.connectUnmanaged(first.id()).register();
    master.allocate(List.of(FakeMaster.anywhere(1)), List.of(held.id()), List.of());
    staysTrue(() -> master.inbox.count(GrantedDecoder.TEMPLATE_ID) == 0);
    assertThat(cluster.report(master.id()).diagnostics()).contains("1 more nodes", WAIT);

    slow.returnWith(1024, held);
    assertThat(master.nextGrant().httpPort()).isEqualTo(quick.id.port());
    assertThat(slow.obeyStop(ExitStatus.ABORTED)).isEqualTo(held.id());
  }

  @Test
  void givesUpANodeThatNeverReturns() {
    start();
    FakeNode node = cluster.addNode(1024);
    FakeMaster first = cluster.runUnmanaged();
    Listed held = obtain(first, node);

    cluster.restart(HEARTBEAT, "100", ClusterSettings.NM_EXPIRY.key(), "1500", WAIT, "0");
    FakeMaster master = cluster.connectUnmanaged(first.id()).register();
    master.hold(node.id, held.id());
    assertThat(master.nextCompletion().diagnostics()).contains("lost node");

    cluster.restart();
    node.restart();
    node.registerWith(1024, held);
    node.inbox.next(new ResyncDecoder());
  }

  @Test
  void failsAnAttemptWhoseMasterEndedOrNeverStartedAndKillsItsContainersFirst() {
    start();
    FakeNode node = cluster.addNode(2048);
    ApplicationId id = cluster.submit(cluster.managed().maxAttempts(2));
    Listed own = launched(node);
    Listed task = obtain(node.connectMaster(own).register(), node);

    cluster.restart();
    node.returnWith(2048, own.endedWith(9), task);
    ContainerId stopped = Inbox.read(node.inbox.next(new StopContainerDecoder()).containerId());
    assertThat(stopped).isEqualTo(task.id());
    assertThat(node.nextLaunch().id().attemptId().attempt()).isEqualTo(2);

    // The task is now an earlier attempt's, and its room is unknown until it has gone.
    cluster.restart();
    node.returnWith(2048, task);
    node.inbox.next(new StopContainerDecoder());
    staysTrue(node.launches::isEmpty);
    node.finished(task.id(), ExitStatus.KILLED_BY_RESOURCEMANAGER, "");
    assertThat(node.nextLaunch().id().attemptId().attempt()).isEqualTo(3);
    assertThat(cluster.attempts(id))
        .extracting(AttemptReport::diagnostics)
        .satisfiesExactly(
            why -> assertThat(why).contains("exit status 9"),
            why -> assertThat(why).contains("was not on"),
            why -> assertThat(why).isEmpty());
  }

  @Test
  void killsWhatHasNoQueueAnyMoreAndSaysWhy() {
    String root = "yarn.scheduler.capacity.root.";
    start(root + "queues", "old", root + "old.capacity", "100");
    ApplicationId id = cluster.submit(cluster.managed().queue("old"));
    cluster.restart();
    assertThat(cluster.awaitState(id, ApplicationState.KILLED).diagnostics()).contains("root.old");
    cluster.restart();
    assertThat(cluster.report(id).state()).isEqualTo(ApplicationState.KILLED);
  }

  @Test
  void doesNothingWhileItMayNotBeLeading() {
    start();
    FakeNode node = cluster.addNode(1024);
    cluster.term.leading = false;
    var submitted = TestCluster.inBackground(() -> cluster.submit(cluster.managed()));
    staysTrue(() -> !submitted.isDone() && node.launches.isEmpty());
    cluster.term.leading = true;
    node.nextLaunch();
  }

  @Test
  void refusesAnEntryFromANewerRelease() {
    start();
    cluster.store.put("app/1/queue", "{\"version\": 2}".getBytes(UTF_8));
    assertThatThrownBy(cluster::restart)
        .isInstanceOf(StartException.class)
        .hasMessageContainingAll("app/1/queue", "newer release");
  }

  private void awaitStored(String text) {
    eventually(
        () ->
            assertThat(cluster.store.values())
                .anyMatch(value -> new String(value, UTF_8).contains(text)));
  }

  private static Listed launched(FakeNode node) {
    FakeNode.Launch launch = node.nextLaunch();
    node.started(launch.id());
    return new Listed(launch.id(), launch.tokenBytes(), null);
  }

  private static Listed obtain(FakeMaster master, FakeNode node) {
    master.allocate(FakeMaster.anywhere(1));
    GrantedDecoder grant = master.nextGrant();
    grant.resources().forEach(GrantedDecoder.ResourcesDecoder::sbeSkip);
    grant.skipHost();
    grant.skipRack();
    byte[] token = new byte[grant.tokenLength()];
    grant.getToken(token, 0, token.length);
    ContainerId id = Inbox.read(grant.containerId());
    node.started(id);
    return new Listed(id, token, null);
  }
}
