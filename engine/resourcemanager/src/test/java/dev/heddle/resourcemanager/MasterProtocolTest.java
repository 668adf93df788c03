package dev.heddle.resourcemanager;

import static dev.heddle.resourcemanager.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.config.ClusterSettings;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.transport.RelayLink;
import dev.heddle.transport.SenderId;
import dev.heddle.transport.SenderKey;
import dev.heddle.transport.TransportException;
import dev.heddle.transport.wire.AllocateAnswerDecoder;
import dev.heddle.transport.wire.Flag;
import dev.heddle.transport.wire.MasterCommand;
import dev.heddle.transport.wire.MasterOutcome;
import dev.heddle.transport.wire.NodeRegisteredDecoder;
import dev.heddle.transport.wire.RefusedDecoder;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MasterProtocolTest extends ClusterTestBase {
  @Test
  void aRepeatedCallGetsTheSameAnswerAndAWrongOneIsRefused() {
    start();
    FakeNode node = cluster.addNode(4096);
    FakeMaster master = cluster.runUnmanaged();
    AllocateAnswerDecoder answer = master.allocate(FakeMaster.anywhere(1));
    String first = answer.toString();
    assertThat(answer.headroom().next().amount()).isEqualTo(4096);
    master.nextGrant();

    master.send(master.call(0, FakeMaster.anywhere(1)));
    assertThat(master.inbox.next(new AllocateAnswerDecoder()).toString()).isEqualTo(first);
    for (int wrong : new int[] {5, -1, Integer.MIN_VALUE}) {
      master.send(master.call(wrong, FakeMaster.anywhere(1)));
      assertThat(master.nextRefusal()).isEqualTo("the response id is " + wrong + ", but 1 is due");
    }
    master.lastSeen = 99;
    master.send(master.call(1, FakeMaster.anywhere(1)));
    assertThat(master.nextRefusal()).contains("event 99");
    master.lastSeen = 1;
    master.allocate();
    assertThat(master.allocate().headroom().next().amount()).isEqualTo(3072);
    assertThat(cluster.report(node).containers()).isEqualTo(1);
  }

  @Test
  void badItemsAreRefusedByNameAndTheRestApplied() {
    start();
    FakeNode node = cluster.addNode(4096);
    cluster.submit(cluster.managed());
    FakeMaster master = node.runMaster();
    master.progress = Float.NaN;
    master.allocate(
        List.of(
            new FakeMaster.Request(2, "*", 1, 9000, 1),
            new FakeMaster.Request(3, "*", -1, 1024),
            new FakeMaster.Request(4, "*", 1, 1024, 1, 1),
            new FakeMaster.Request(5, "", 1, 1024),
            FakeMaster.anywhere(1)),
        List.of(
            master.container(1),
            master.container(999),
            ContainerId.parse("container_1405950053048_0016_01_000284")),
        List.of("x".repeat(2000)));
    assertThat(master.nextRefusal()).contains("priority 2", "9000", "8192");
    assertThat(master.nextRefusal()).contains("priority 3", "not -1");
    assertThat(master.nextRefusal()).contains("priority 4", "3 amounts");
    assertThat(master.nextRefusal()).contains("priority 5", "name");
    assertThat(master.nextRefusal()).contains(master.container(1).toString(), "itself");
    assertThat(master.nextRefusal()).contains("0016_01_000284", "not this application's");
    assertThat(master.nextRefusal()).contains("blacklist", "not 2000");
    assertThat(master.nextGrant().priority()).isEqualTo(1);
    assertThat(cluster.report(master.id()).progress()).isZero();

    FakeMaster.Request[] many = new FakeMaster.Request[100];
    Arrays.fill(many, new FakeMaster.Request(2, "*", 1, 9000));
    master.allocate(many);
    assertThat(master.inbox.count(RefusedDecoder.TEMPLATE_ID))
        .isEqualTo(RequestReader.REFUSALS_NAMED + 1);
  }

  @Test
  void releasesExpiresAndBlacklists() {
    start(ClusterSettings.CONTAINER_ALLOCATION_EXPIRY.key(), "1500");
    FakeNode node = cluster.addNode(4096);
    FakeMaster master = cluster.runUnmanaged();
    master.allocate(new FakeMaster.Request(1, "127.0.0.1", 1, 1024), FakeMaster.anywhere(1));
    assertThat(master.nextGrant().consumedHostRow()).isEqualTo(Flag.YES);
    node.started(master.container(1));
    master.allocate(List.of(), List.of(master.container(1)), List.of());
    assertThat(node.obeyStop(ExitStatus.ABORTED)).isEqualTo(master.container(1));
    assertThat(master.nextCompletion().diagnostics()).contains("released");

    ContainerId unstarted = master.obtain();
    assertThat(node.obeyStop(ExitStatus.ABORTED)).isEqualTo(unstarted);
    assertThat(master.nextCompletion().diagnostics()).contains("expired");

    master.allocate(List.of(FakeMaster.anywhere(1)), List.of(), List.of("127.0.0.1"));
    assertThat(master.allocate().headroom().next().amount()).isZero();
    assertThat(cluster.report(node).containers()).isZero();
  }

  @Test
  void callsOutOfOrderAreRefused() {
    start();
    ApplicationId id = cluster.submit(Submission.builder(cluster.newId()).unmanaged(true));
    FakeMaster master = cluster.connectUnmanaged(id);
    assertThat(master.allocate().command()).isEqualTo(MasterCommand.RESYNC);
    master.sendFinish(MasterOutcome.SUCCEEDED);
    assertThat(master.nextRefusal()).contains("before it has registered");
    master.register().sendRegister();
    assertThat(master.nextRefusal()).contains("already registered");

    Credential unknown = cluster.keys.attemptCredential(1, new AttemptId(id, 2));
    FakeMaster stranger = cluster.connectMaster(cluster.rm.relayAddress().resolve(), unknown);
    stranger.sendRegister();
    assertThat(stranger.nextRefusal()).contains(unknown.attempt().toString(), "unknown");
    assertThat(stranger.inbox.next(new AllocateAnswerDecoder()).command())
        .isEqualTo(MasterCommand.SHUTDOWN);
    assertThat(stranger.allocate().command()).isEqualTo(MasterCommand.SHUTDOWN);
    master.finish(MasterOutcome.SUCCEEDED);
  }

  @Test
  void aWrongKeyOrAnImpossibleIdOpensNoLink() {
    start();
    for (SenderId sender : List.of(SenderId.master(1, 1, 1), SenderId.master(-1, -1, -1))) {
      SenderKey key = new SenderKey(sender, 1, new byte[32]);
      InetSocketAddress relay = cluster.rm.relayAddress().resolve();
      assertThatThrownBy(() -> RelayLink.connect(relay, key, new Inbox(), TestCluster.PATIENCE))
          .isInstanceOf(TransportException.class)
          .hasMessageContaining("key");
    }
    cluster.runUnmanaged().finish(MasterOutcome.SUCCEEDED);
  }

  @Test
  void aSecondLinkEndsTheAttempt() {
    start();
    FakeMaster master = cluster.runUnmanaged();
    master.close();
    cluster.connectUnmanaged(master.id()).sendRegister();
    assertThat(cluster.awaitState(master.id(), ApplicationState.FAILED).diagnostics())
        .contains("second link");
  }

  @Test
  void longDiagnosticsAreCutInTheMiddle() {
    start();
    FakeNode node = cluster.addNode(4096);
    FakeMaster master = cluster.runUnmanaged();
    node.finished(master.obtain(), 1, "first " + "\uD83E\uDDF5".repeat(200_000) + " last!");
    assertThat(master.nextCompletion().diagnostics())
        .startsWith("first")
        .endsWith("last!")
        .doesNotContain("?")
        .hasSizeLessThanOrEqualTo(Texts.LONGEST);
  }

  @Test
  void aMasterThatStopsReadingLosesNothingAndHoldsUpNoOne() {
    int count = 20_000;
    start();
    FakeNode node = cluster.addNode((count + 1) * 1024L);
    FakeMaster slow = cluster.runUnmanaged();
    CompletableFuture<Boolean> resume = new CompletableFuture<>();
    slow.inbox.handler = message -> !resume.join();
    slow.send(slow.call(0, FakeMaster.anywhere(count)));
    eventually(() -> assertThat(cluster.report(node).containers()).isEqualTo(count));
    slow.send(slow.call(1));
    slow.send(slow.call(2));
    cluster.runUnmanaged().obtain();

    resume.complete(true);
    for (int number = 1; number <= count; number++) {
      assertThat(slow.nextGrant().eventNumber()).isEqualTo(number);
    }
    for (int id = 0; id < 3; id++) {
      assertThat(slow.inbox.next(new AllocateAnswerDecoder()).responseId()).isEqualTo(id);
    }
    cluster.kill(slow.id());
    Set<ContainerId> stopped = new HashSet<>();
    for (int i = 0; i < count; i++) {
      stopped.add(node.obeyStop(ExitStatus.KILLED_BY_RESOURCEMANAGER));
    }
    assertThat(stopped).hasSize(count);
    eventually(() -> assertThat(cluster.report(node).containers()).isEqualTo(1));
  }

  @Test
  void aMasterThatCallsOnWithoutReadingIsCutOff() {
    start();
    cluster.addNode(4096);
    FakeMaster master = cluster.runUnmanaged();
    FakeMaster other = cluster.runUnmanaged();
    CompletableFuture<Boolean> resume = new CompletableFuture<>();
    master.inbox.handler = message -> resume.join();
    // Small calls, each of which earns an answer that holds this many node changes, over and again.
    FakeNode node = cluster.connectNode();
    int changes = 1000;
    for (int i = 0; i < changes; i++) {
      node.register(Map.of());
    }
    eventually(
        () -> assertThat(node.inbox.count(NodeRegisteredDecoder.TEMPLATE_ID)).isEqualTo(changes));
    for (int i = 0; i < 500; i++) {
      master.send(master.call(0));
    }
    assertThat(cluster.awaitState(master.id(), ApplicationState.FAILED).diagnostics())
        .contains("without reading");
    resume.complete(true);
    other.obtain();
  }
}
