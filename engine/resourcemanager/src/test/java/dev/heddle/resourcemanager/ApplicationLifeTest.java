package dev.heddle.resourcemanager;

import static dev.heddle.resourcemanager.TestCluster.assertRefused;
import static dev.heddle.resourcemanager.TestCluster.eventually;
import static dev.heddle.resourcemanager.TestCluster.inBackground;
import static dev.heddle.resourcemanager.TestCluster.staysTrue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.config.ClusterSettings;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.AttemptReport;
import dev.heddle.protocol.internal.AttemptState;
import dev.heddle.protocol.internal.ContainerReport;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.transport.wire.AllocateAnswerDecoder;
import dev.heddle.transport.wire.ApplicationFinishedDecoder;
import dev.heddle.transport.wire.CompletedDecoder;
import dev.heddle.transport.wire.Flag;
import dev.heddle.transport.wire.GrantedDecoder;
import dev.heddle.transport.wire.MasterCommand;
import dev.heddle.transport.wire.MasterFinishedDecoder;
import dev.heddle.transport.wire.MasterOutcome;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ApplicationLifeTest extends ClusterTestBase {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void runsAnApplicationAndFreesAllThatItHeld(boolean inProcess) {
    cluster = new TestCluster(inProcess);
    FakeNode node = cluster.addNode(4096);
    ApplicationId id = cluster.submit(cluster.managed().name("job"));
    FakeMaster master = node.runMaster();

    master.progress = 0.5f;
    master.allocate(new FakeMaster.Request(3, "*", 2, 100, 1));
    GrantedDecoder grant = master.nextGrant();
    ContainerId first = Inbox.read(grant.containerId());
    grant.resources().forEach(GrantedDecoder.ResourcesDecoder::sbeSkip);
    assertThat(new NodeId(grant.host(), grant.httpPort())).isEqualTo(node.id);
    assertThat(grant.rack()).isEqualTo("/default-rack");
    byte[] signed = new byte[grant.tokenLength()];
    grant.getToken(signed, 0, signed.length);
    ContainerToken token = ContainerToken.verify(signed, cluster.keys);
    assertThat(token)
        .isEqualTo(
            new ContainerToken(
                first, node.id, "ada", 3, 7, List.of(1024L, 1L), false, token.expiry()));
    assertThat(token.expiry() - System.currentTimeMillis()).isBetween(540_000L, 601_000L);
    ContainerId second = Inbox.read(master.nextGrant().containerId());

    ApplicationReport running = cluster.report(id);
    assertThat(running.state()).isEqualTo(ApplicationState.RUNNING);
    assertThat(running.allocated()).isEqualTo(Resource.of(3072, 3));
    assertThat(running.progress()).isEqualTo(0.5f);
    assertThat(List.of(running.user(), running.name(), running.queue(), running.masterHost()))
        .containsExactly("ada", "job", "root.default", "master-host");
    assertThat(cluster.report(node).containers()).isEqualTo(3);

    node.started(first);
    node.finished(first, 3, "it broke");
    CompletedDecoder completion = master.nextCompletion();
    assertThat(completion.exitStatus()).isEqualTo(3);
    assertThat(completion.diagnostics()).isEqualTo("it broke");

    master.finish(MasterOutcome.SUCCEEDED);
    ApplicationReport finished = cluster.report(id);
    assertThat(finished.state()).isEqualTo(ApplicationState.FINISHED);
    assertThat(finished.finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
    assertThat(finished.diagnostics()).isEqualTo("all done");
    assertThat(finished.trackingUrl()).isEqualTo("http://master-host/ui");
    assertThat(master.allocate().command()).isEqualTo(MasterCommand.NONE);
    assertThat(node.obeyStop(ExitStatus.KILLED_AFTER_APP_COMPLETION)).isEqualTo(second);
    assertThat(cluster.attempts(id).get(0).state()).isEqualTo(AttemptState.FINISHING);

    node.finished(master.container(1), 0, "");
    assertThat(node.inbox.next(new ApplicationFinishedDecoder()).application()).isEqualTo(id.id());
    assertThat(cluster.attempts(id).get(0).state()).isEqualTo(AttemptState.FINISHED);
    assertThat(cluster.report(node).used()).isEqualTo(Resource.NONE);
    assertThat(cluster.containers(master.attempt))
        .extracting(ContainerReport::nodeId, ContainerReport::exitStatus)
        .containsExactly(tuple(node.id, 0), tuple(node.id, 3), tuple(node.id, -107));
    assertThat(cluster.ledger.facts)
        .extracting(fact -> fact.getClass().getSimpleName())
        .containsExactly(
            "ClusterChanged",
            "NodeChanged",
            "ApplicationSubmitted",
            "AttemptChanged",
            "AttemptChanged",
            "AttemptChanged",
            "ApplicationEnded");
  }

  @Test
  void acknowledgesAndLaunchesOnlyWhatIsCommitted() {
    start();
    FakeNode node = cluster.addNode(4096);
    Submission.Builder submission = cluster.managed();
    ApplicationId id = submission.build().id();
    cluster.ledger.hold();
    var first = inBackground(() -> cluster.submit(submission));
    eventually(() -> assertThat(cluster.ledger.facts).hasSize(4));
    var again = inBackground(() -> cluster.submit(submission));
    staysTrue(() -> !first.isDone() && !again.isDone() && node.launches.isEmpty());
    assertRefused(() -> cluster.report(id), Kind.NOT_FOUND, "not found");
    cluster.ledger.release();
    assertThat(first.join()).isEqualTo(again.join());

    FakeMaster master = node.runMaster();
    cluster.ledger.hold();
    master.sendFinish(MasterOutcome.FAILED);
    master.allocate();
    var kill = inBackground(() -> cluster.kill(id));
    staysTrue(() -> master.inbox.count(MasterFinishedDecoder.TEMPLATE_ID) == 0 && !kill.isDone());
    assertThat(cluster.report(id).state()).isEqualTo(ApplicationState.RUNNING);
    cluster.ledger.release();
    assertThat(master.inbox.next(new MasterFinishedDecoder()).isUnregistered()).isEqualTo(Flag.YES);
    assertThat(kill.join()).isEqualTo(ApplicationState.FINISHED);
    assertThat(cluster.report(id).finalStatus()).isEqualTo(FinalStatus.FAILED);
  }

  @Test
  void killsAnApplicationThatIsStillBeingSaved() {
    start();
    Submission.Builder submission = cluster.managed();
    cluster.ledger.hold();
    var submitted = inBackground(() -> cluster.submit(submission));
    eventually(() -> assertThat(cluster.ledger.facts).hasSize(3));
    var killed = inBackground(() -> cluster.kill(submission.build().id()));
    eventually(() -> assertThat(cluster.ledger.facts).hasSize(4));
    cluster.ledger.release();
    assertThat(killed.join()).isEqualTo(ApplicationState.KILLED);
    assertThat(cluster.attempts(submitted.join()))
        .extracting(AttemptReport::state)
        .containsExactly(AttemptState.KILLED);
  }

  @Test
  void killStopsEverythingAndTellsTheMaster() {
    start();
    FakeNode node = cluster.addNode(4096);
    ApplicationId id = cluster.submit(cluster.managed());
    FakeMaster master = node.runMaster();
    ContainerId worker = master.obtain();

    assertThat(cluster.kill(id)).isEqualTo(ApplicationState.KILLED);
    assertThat(master.inbox.next(new AllocateAnswerDecoder()).command())
        .isEqualTo(MasterCommand.SHUTDOWN);
    assertThat(List.of(node.obeyStop(-106), node.obeyStop(-106)))
        .containsExactlyInAnyOrder(master.container(1), worker);
    node.inbox.next(new ApplicationFinishedDecoder());
    assertThat(cluster.kill(id)).isEqualTo(ApplicationState.KILLED);
    assertThat(cluster.report(id).finalStatus()).isEqualTo(FinalStatus.KILLED);
    assertThat(master.allocate().command()).isEqualTo(MasterCommand.SHUTDOWN);
    master.sendFinish(MasterOutcome.SUCCEEDED);
    assertThat(master.nextRefusal()).contains("has ended");
  }

  @Test
  void retriesAMasterThatExitsUpToTheMaximum() {
    start();
    FakeNode node = cluster.addNode(4096);
    ApplicationId id = cluster.submit(cluster.managed().maxAttempts(5));
    FakeNode.Launch first = node.nextLaunch();
    assertThat(first.token().master()).isTrue();
    assertThat(first.caller()).isEqualTo(new AttemptId(id, 1));
    assertThat(first.context().command()).containsExactly("my-master");
    assertThat(first.context().environment()).containsEntry("MAX_APP_ATTEMPTS", "2");
    node.finished(first.id(), ExitStatus.ABORTED, "the node's doing");
    node.finished(node.nextLaunch().id(), 1, "");
    node.finished(node.runMaster().container(1), 0, "no word");

    ApplicationReport report = cluster.awaitState(id, ApplicationState.FAILED);
    assertThat(report.diagnostics())
        .contains("Attempt 3", "exit status 0", "no word", "asked for 5", "global.max-attempts");
    assertThat(cluster.attempts(id))
        .extracting(AttemptReport::state)
        .containsExactly(AttemptState.FAILED, AttemptState.FAILED, AttemptState.FAILED);
  }

  @Test
  void failsASilentMaster() {
    start(ClusterSettings.AM_EXPIRY.key(), "300");
    cluster.addNode(4096);
    ApplicationId managed = cluster.submit(cluster.managed());
    ApplicationId unmanaged = cluster.submit(Submission.builder(cluster.newId()).unmanaged(true));
    assertThat(cluster.awaitState(managed, ApplicationState.FAILED).diagnostics())
        .contains("Attempt 2", "not heard for 300 ms");
    assertThat(cluster.awaitState(unmanaged, ApplicationState.FAILED).diagnostics())
        .contains("Attempt 1", "only one attempt");
  }

  @Test
  void stopsAMasterThatLingersAfterUnregistering() {
    start(ClusterSettings.AM_FINISH_GRACE.key(), "100");
    FakeNode node = cluster.addNode(4096);
    cluster.submit(cluster.managed());
    FakeMaster master = node.runMaster();
    master.finish(MasterOutcome.SUCCEEDED);
    assertThat(node.obeyStop(-107)).isEqualTo(master.container(1));
    master.finish(MasterOutcome.FAILED);
    assertThat(cluster.report(master.id()).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
  }

  @Test
  void failsWhenANodeFindsTheLaunchItselfWrong() {
    start();
    cluster.addNode(4096).launchRefusal = new HeddleException(Kind.INVALID, "no such scheme");
    ApplicationId id = cluster.submit(cluster.managed());
    assertThat(cluster.awaitState(id, ApplicationState.FAILED).diagnostics())
        .contains("Attempt 2", "no such scheme");
  }

  @Test
  void saysWhyAnApplicationWaits() {
    start();
    ApplicationId id = cluster.submit(cluster.managed().masterResource(Resource.of(2048, 1)));
    assertThat(cluster.report(id).state()).isEqualTo(ApplicationState.ACCEPTED);
    assertThat(cluster.report(id).diagnostics())
        .contains("no node has registered", cluster.rm.nodeAddress().toString());
    cluster.addNode(1024);
    assertThat(cluster.report(id).diagnostics()).contains("could ever hold", "2048", "1024");
    cluster.addNode(2048).runMaster();
    assertThat(cluster.report(id).diagnostics()).isEmpty();
    ApplicationId next = cluster.submit(cluster.managed().masterResource(Resource.of(2048, 1)));
    assertThat(cluster.report(next).diagnostics())
        .contains("They hold 2048 MB", "maximum-am-resource-percent");
  }

  @Test
  void illegalTransitionsThrow() {
    Submission submission = Submission.builder(new ApplicationId(1, 1)).unmanaged(true).build();
    Application application = new Application(submission, "ada", "root.default", null, 1);
    assertThatThrownBy(() -> application.moveTo(ApplicationState.RUNNING))
        .hasMessage("application_1_0001 cannot go from NEW to RUNNING");
    application.attempt().moveTo(AttemptState.KILLED);
    for (AttemptState state : AttemptState.values()) {
      assertThatThrownBy(() -> application.attempt().moveTo(state))
          .isInstanceOf(IllegalStateException.class);
    }
  }
}
