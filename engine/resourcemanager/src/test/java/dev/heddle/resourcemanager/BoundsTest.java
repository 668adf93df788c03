package dev.heddle.resourcemanager;

import static dev.heddle.resourcemanager.TestCluster.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.config.Config;
import dev.heddle.config.LoadedPolicy;
import dev.heddle.core.ContainerView;
import dev.heddle.core.Scheduler;
import dev.heddle.core.SchedulerListener;
import dev.heddle.core.Timeouts;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.AttemptReport;
import dev.heddle.protocol.internal.AttemptState;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.ReportJson;
import dev.heddle.transport.wire.NodeCondition;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

/** What happens when a queue, a log or the history is full. */
class BoundsTest {
  private final Settings settings = Settings.from(Config.defaults());
  private final Cluster cluster = new Cluster(null, ClusterKeys.withoutSecret(), settings.types());

  private ApplicationId issue() {
    Ledger ledger = new MemoryLedger();
    cluster.reserveIds(ledger);
    ledger.poll();
    return cluster.issue();
  }

  @Test
  void olderEndedApplicationsAreServedFromOffTheHeapUpToTheLimit() {
    ReadModel model = new ReadModel(cluster, settings, null, 0);
    try (ReportArchive archive = model.archive) {
      TestCluster.eventually(() -> assertThat(archive.isOpen()).isTrue());
      int limit = settings.completedApplications();
      List<ApplicationReport> reports = new ArrayList<>();
      for (int i = 0; i < limit + 10; i++) {
        AttemptId attempt = new AttemptId(issue(), 1);
        String diagnostics = i == 20 ? "too large for it ".repeat(5000) : "naïve " + i;
        ApplicationReport report =
            ApplicationReport.builder(attempt.applicationId())
                .state(ApplicationState.KILLED)
                .progress(1)
                .currentAttempt(attempt)
                .diagnostics(diagnostics)
                .build();
        model.restore(
            report, List.of(AttemptReport.builder(attempt).state(AttemptState.KILLED).build()));
        reports.add(report);
      }
      assertThat(archive.size()).isEqualTo(limit - ReadModel.RECENT - 1);
      assertThat(model.reports(Set.of(ApplicationState.KILLED)))
          .containsExactlyInAnyOrderElementsOf(reports.subList(10, limit + 10));
      assertThat(model.find(reports.get(10).id()).attempts()).hasSize(1);
    }
  }

  @Test
  void aFullCommandQueueRefusesAndKeepsWhatItTook() {
    Commands commands = new Commands(4, () -> {}, Runnable::run);
    List<CompletableFuture<Integer>> answers = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      int value = i;
      answers.add(commands.call(() -> CompletableFuture.completedFuture(value)));
    }
    assertRefused(
        () -> answers.add(commands.call(CompletableFuture::new)), Kind.UNAVAILABLE, "try again");
    assertThat(commands.drain(100)).isEqualTo(4);
    assertThat(answers).extracting(CompletableFuture::join).containsExactly(0, 1, 2, 3);
  }

  @Test
  void pollersShareAnAnswerThatIsNoOlderThanTheirCalls() {
    Commands commands = new Commands(4, () -> {}, Runnable::run);
    AtomicInteger answers = new AtomicInteger();
    PacedQuestion<Integer> question = new PacedQuestion<>(commands, answers::incrementAndGet);
    for (int round = 1; round <= 3; round++) {
      List<CompletableFuture<Integer>> calls = Stream.generate(question::ask).limit(100).toList();
      TestCluster.eventually(() -> assertThat(commands.drain(100)).isEqualTo(1));
      assertThat(calls).extracting(CompletableFuture::join).containsOnly(round);
    }
  }

  @Test
  void aLongListComesWholeInPieces() {
    try (TestCluster running = new TestCluster()) {
      List<ApplicationId> ids = new ArrayList<>();
      for (int count : new int[] {0, 1, 64, 65, 130}) {
        while (ids.size() < count) {
          ids.add(running.submit(Submission.builder(running.newId()).unmanaged(true).name("é\"]")));
        }
        assertThat(running.http.get(TestCluster.APPS, ReportJson::readApplications))
            .extracting(ApplicationReport::id)
            .isEqualTo(ids);
      }
    }
  }

  @Test
  void aFullFeedLosesNothingThoughNoOneEmptiesIt() {
    Feed feed = new Feed(new ReadModel(cluster, settings, null, 0), 2, 1024);
    for (int i = 0; i < 1000; i++) {
      int handle = i;
      NodeId id = new NodeId("node", i);
      feed.post(model -> model.nodes.add(handle, id, "/rack", new long[] {1, 1}, 0));
      for (int beat = 1; beat <= i % 100; beat++) {
        feed.heartbeat(handle, beat, 0, 0, 0);
      }
    }
    List<NodeReport> nodes = feed.read(model -> model.nodes.reports(Set.of(NodeState.RUNNING)));
    assertThat(nodes)
        .hasSize(1000)
        .allMatch(node -> node.lastHeartbeat() == node.id().port() % 100);
  }

  @Test
  void theNodeLogGivesEachNodesLatestChangeOnce() {
    NodeLog log = new NodeLog(4);
    List<Node> nodes = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      nodes.add(new Node(new NodeId("node", i), "/rack", i, null));
      log.add(nodes.get(i), NodeCondition.SUSPECT);
    }
    log.add(nodes.get(3), NodeCondition.RUNNING);
    List<Node> changed = new ArrayList<>();
    long position = log.read(0, 2, 0, changed);
    assertThat(changed).containsExactly(nodes.get(2), nodes.get(4));
    changed.clear();
    assertThat(log.read(position, 2, 0, changed)).isEqualTo(log.end());
    assertThat(changed).containsExactly(nodes.get(3));
  }

  @Test
  void endedApplicationsGiveUpTheirHistoryFirstAndABusyOneStarvesNoOther() {
    Feed feed = new Feed(new ReadModel(cluster, settings, null, 100 * 128), 2, 4096);
    Scheduler scheduler =
        new Scheduler(
            cluster.types.all(),
            Timeouts.NONE,
            LoadedPolicy.from(Config.defaults()).policy(),
            new SchedulerListener() {
              @Override
              public void containerGranted(ContainerView container) {
                feed.granted(container, 1);
                feed.completed(container, 2);
              }
            });
    long[] size = {1L << 30, 1L << 30};
    int node = scheduler.addNode("node", "/rack", size);
    feed.post(model -> model.nodes.add(node, new NodeId("node", 1), "/rack", size, 0));
    List<ApplicationId> ids = new ArrayList<>();
    for (int containers : new int[] {60, 500, 40}) {
      ApplicationId id = issue();
      ids.add(id);
      publish(feed, id, ApplicationState.RUNNING);
      scheduler.addApplication(id.id(), "default", 0);
      scheduler.startAttempt(id.id(), 1, null);
      scheduler.request(id.id(), 1, 0, "*", new long[] {1, 1}, containers, true);
      assertThat(scheduler.schedule(Long.MAX_VALUE)).isTrue();
      if (id.id() == 1) {
        publish(feed, id, ApplicationState.FINISHED);
      }
    }
    assertThat(ids)
        .extracting(id -> feed.<Integer>read(model -> model.find(id).containers.historyCount()))
        .containsExactly(0, 100, 40);
  }

  @Test
  void namesAreDecodedRightWhetherCachedOrNot() {
    NameCache cache = new NameCache();
    // The first two have one hash code.
    for (String name : List.of("Aa", "BB", "Aa", "", "h\u00f4te", "h\u00f4te", "x".repeat(500))) {
      assertThat(cache.decode(bytes(name))).isEqualTo(name);
    }
    assertThat(cache.decode(bytes("node-7"))).isSameAs(cache.decode(bytes("node-7")));
  }

  private static DirectBuffer bytes(String text) {
    return new UnsafeBuffer(text.getBytes(StandardCharsets.UTF_8));
  }

  private static void publish(Feed feed, ApplicationId id, ApplicationState state) {
    ApplicationReport report = ApplicationReport.builder(id).state(state).build();
    AttemptReport attempt = AttemptReport.builder(new AttemptId(id, 1)).build();
    feed.post(model -> model.update(report, attempt));
  }
}
