package dev.heddle.resourcemanager;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.heddle.config.ClusterSettings;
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
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.internal.AttemptReport;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.ContainerReport;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real scheduler's events, through the feed, against a plain map of what should be seen. */
class ReadModelTest {
  private static final int KEPT = 50;
  private static final long[] NODE = {1L << 30, 1L << 20};

  private final Settings settings =
      Settings.from(
          Config.defaults()
              .with(Map.of(ClusterSettings.MAX_COMPLETED_CONTAINERS.key(), "" + KEPT)));
  private final Cluster cluster = new Cluster(null, ClusterKeys.withoutSecret(), settings.types());
  private final Feed feed = new Feed(new ReadModel(cluster, settings, null, 1 << 20), 2, 128);
  private final List<Long> live = new ArrayList<>();
  private Consumer<ContainerView> onGrant = container -> live.add(container.sequence());
  private final Scheduler scheduler =
      new Scheduler(
          cluster.types.all(),
          Timeouts.NONE,
          LoadedPolicy.from(Config.defaults()).policy(),
          new SchedulerListener() {
            @Override
            public void containerGranted(ContainerView container) {
              feed.granted(container, 1);
              onGrant.accept(container);
            }

            @Override
            public void containerStarted(ContainerView container) {
              feed.started(container);
            }

            @Override
            public void containerCompleted(ContainerView container) {
              feed.completed(container, 2);
            }
          });
  private final ApplicationId id = startApplication();
  private long asks;

  @ParameterizedTest
  @ValueSource(ints = {0, 1000})
  void aFollowerSeesEachContainersLastChangeInOrder(int firstLook) {
    int node = addNode(1);
    Random random = new Random(7);
    Map<Long, String> expected = new LinkedHashMap<>();
    onGrant = onGrant.andThen(container -> expected.put(container.sequence(), "NEW -1000 "));
    List<Long> ended = new ArrayList<>();
    for (int step = 0; step < 3000; step++) {
      int move = live.isEmpty() ? 0 : random.nextInt(step < 1500 ? 3 : 5);
      if (move == 0) {
        grant();
      } else if (move == 1) {
        long sequence = live.get(random.nextInt(live.size()));
        scheduler.containerStarted(node, id.id(), 1, sequence);
        if (expected.remove(sequence, "NEW -1000 ")) {
          expected.put(sequence, "RUNNING -1000 ");
        }
      } else {
        long sequence = live.remove(random.nextInt(live.size()));
        String diagnostics = random.nextInt(4) == 0 ? "at " + step : "";
        scheduler.containerFinished(node, id.id(), 1, sequence, -step, diagnostics);
        expected.remove(sequence);
        expected.put(sequence, "COMPLETE " + -step + " " + diagnostics);
        ended.add(sequence);
        if (ended.size() > KEPT) {
          expected.remove(ended.remove(0));
        }
      }
      if (step >= firstLook && step % 50 == 0) {
        Map<Long, String> seen = new LinkedHashMap<>();
        for (ContainerReport it : follow(1 + random.nextInt(20))) {
          String state = it.state() + " " + it.exitStatus() + " " + it.diagnostics();
          assertThat(seen.put(it.id().sequence(), state)).isNull();
        }
        assertThat(seen).containsExactlyEntriesOf(expected);
        assertThat(feed.read(ReadModel::counts).allocated().vcores()).isEqualTo(live.size());
        assertThat(feed.<List<?>>read(model -> model.containersOn(new NodeId("node", 1))))
            .hasSameSizeAs(live);
      }
    }
  }

  @Test
  void aCompletedContainerNamesItsNodeAfterManyOthersHaveComeAndGone() {
    int first = addNode(1);
    grant();
    scheduler.containerFinished(first, id.id(), 1, live.get(0), 0, "");
    feed.post(model -> model.nodes.remove(first, NodeState.LOST));
    for (int port = 2; port < 25_000; port++) {
      NodeId next = new NodeId("node", port);
      feed.post(model -> model.nodes.add(first, next, "/rack", NODE, 0));
      feed.post(model -> model.nodes.remove(first, NodeState.LOST));
    }
    assertThat(follow(10))
        .singleElement()
        .matches(it -> it.state() == ContainerState.COMPLETE && it.nodeId().port() == 1);
    assertThat(feed.<List<?>>read(model -> model.nodes.reports(Set.of(NodeState.LOST))))
        .hasSize(NodeRecords.MAX_DEPARTED);
  }

  @Test
  void aContainerMakesNoGarbageOnEitherSideOfTheFeed() {
    addNode(1);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long[] bytes = new long[1];
    int rounds = 20_000;
    onGrant =
        container -> {
          for (int round = -rounds; round < rounds; round++) {
            bytes[0] = round == 0 ? threads.getCurrentThreadAllocatedBytes() : bytes[0];
            feed.started(container);
            feed.completed(container, 2);
            feed.granted(container, 3);
          }
          bytes[0] = threads.getCurrentThreadAllocatedBytes() - bytes[0];
        };
    grant();
    assertThat(feed.read(ReadModel::grants)).isEqualTo(2 * rounds + 1);
    assertThat(bytes[0]).isLessThan(rounds);
  }

  private List<ContainerReport> follow(int limit) {
    List<ContainerReport> all = new ArrayList<>();
    long[] cursor = {0};
    while (true) {
      ContainerRecords.Listing page =
          feed.read(model -> model.find(id).containers.changedAfter(cursor[0], limit));
      if (!all.addAll(page.containers())) {
        return all;
      }
      assertThat(page.containers()).hasSizeLessThanOrEqualTo(limit);
      cursor[0] = page.cursor();
    }
  }

  private void grant() {
    scheduler.request(id.id(), 1, ++asks, "*", new long[] {1, 1}, 1, true);
    assertThat(scheduler.schedule(Long.MAX_VALUE)).isTrue();
  }

  private int addNode(int port) {
    int node = scheduler.addNode("node", "/rack", NODE);
    feed.post(model -> model.nodes.add(node, new NodeId("node", port), "/rack", NODE, 0));
    return node;
  }

  private ApplicationId startApplication() {
    Ledger ledger = new MemoryLedger();
    cluster.reserveIds(ledger);
    ledger.poll();
    ApplicationId issued = cluster.issue();
    ApplicationReport report =
        ApplicationReport.builder(issued).state(ApplicationState.RUNNING).build();
    AttemptReport attempt = AttemptReport.builder(new AttemptId(issued, 1)).build();
    feed.post(model -> model.update(report, attempt));
    scheduler.addApplication(issued.id(), "default", 0);
    scheduler.startAttempt(issued.id(), 1, null);
    return issued;
  }
}
