package dev.heddle.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.ApplicationView;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueSpec;
import dev.heddle.spi.policy.QueueView;
import dev.heddle.spi.policy.Rank;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules one at a time, with literal values. {@link SchedulerPropertyTest} mixes them. */
class SchedulerTest implements SchedulerListener, NoticeSink, Policy {
  private static final long[] SMALL = {1024, 1};

  private final List<String> events = new ArrayList<>();
  private final List<Integer> grantedNodes = new ArrayList<>();
  private final List<String> notices = new ArrayList<>();
  private Scheduler scheduler;

  @BeforeEach
  void start() {
    var types =
        List.of(
            new ResourceType("memory-mb", 1024, 1024, 10_000),
            new ResourceType("vcores", 1, 1, 10_000));
    scheduler = new Scheduler(types, new Timeouts(2_250, 60_000, 20_000, 10_000), this, this);
    scheduler.addApplication(1, "batch", 0);
    scheduler.startAttempt(1, 1, null);
  }

  @ParameterizedTest
  @CsvSource({"0,3000", "2000,3000", "3000,3000", "3001,6000", "9001,10000", "10000,10000"})
  void sizesRiseToTheMinimumAndIncrementButNotPastTheMaximum(long asked, long given) {
    assertThat(new ResourceType("memory-mb", 3000, 3000, 10_000).normalize(asked)).isEqualTo(given);
  }

  @Test
  void badCommandsAreRefusedByNameAndChangeNothing() {
    Census before = scheduler.census();
    refused(
        () -> scheduler.request(1, 0, 0, "*", new long[] {10_001, 1}, 1, true),
        "requested memory-mb 10001 is above the maximum allocation of 10000; ask for less or raise"
            + " yarn.scheduler.maximum-allocation-mb");
    refused(() -> scheduler.request(1, 0, 0, "*", new long[] {1, -1}, 1, true), "is negative");
    refused(() -> scheduler.request(1, 0, 0, "*", new long[] {1}, 1, true), "2 resource types");
    refused(() -> scheduler.request(1, 0, 0, "*", SMALL, -1, true), "not -1");
    refused(() -> scheduler.request(1, 0, 0, "", SMALL, 1, true), "1 to 1024 characters");
    refused(() -> scheduler.request(2, 0, 0, "*", SMALL, 1, true), "application 2 is unknown");
    refused(() -> scheduler.acknowledge(1, 5), "the last one sent is 0");
    refused(() -> scheduler.startAttempt(1, 2, null), "which has not ended");
    refused(() -> scheduler.addApplication(1, "batch", 0), "not a new one");
    refused(() -> scheduler.addNode("h", "rack", SMALL), "starts with /");
    refused(() -> scheduler.heartbeat(7), "node 7 is not in the cluster");
    refused(
        () -> scheduler.addApplication(2, "nope", 0),
        "unknown queue 'nope'; use one of root.a.batch, root.a.adhoc, root.b.adhoc");
    assertThat(scheduler.census()).isEqualTo(before);
  }

  @Test
  void queuesGoByPathOrByAUniqueName() {
    assertThat(scheduler.resolveQueue("batch")).isEqualTo("root.a.batch");
    assertThat(scheduler.resolveQueue("b.adhoc")).isEqualTo("root.b.adhoc");
    refused(() -> scheduler.resolveQueue("adhoc"), "ambiguous");
    refused(() -> scheduler.resolveQueue("root.a"), "holds only other queues");
  }

  @Test
  void aRequestThatCrossesWithGrantsGetsNoExtras() {
    addNode("h1", "/r1", 100);
    ask("*", 10, true);
    drain();
    ask("*", 11, true);
    ask("*", 11, true);
    assertThat(grantedNodes).hasSize(11);

    scheduler.acknowledge(1, 10);
    ask("*", 3, true);
    assertThat(grantedNodes).hasSize(13);
  }

  @Test
  void aGrantThatDiesUnseenIsMadeAgain() {
    int first = addNode("h1", "/r1", 1);
    ask("*", 1, true);
    addNode("h2", "/r1", 2);
    scheduler.removeNode(first, "gone");
    schedule();
    assertThat(drain()).containsExactly("granted 2");
  }

  @Test
  void anAskWaitsForItsHostThenItsRackThenTakesAnyNode() {
    addNode("wanted", "/r1", 0);
    int neighbour = addNode("neighbour", "/r1", 1);
    int stranger = addNode("stranger", "/r2", 1);
    scheduler.request(1, 0, 0, "wanted", SMALL, 2, true);
    scheduler.request(1, 0, 0, "/r1", SMALL, 2, true);
    ask("*", 2, true);
    assertThat(scheduler.nextDeadline()).isEqualTo(500);
    at(499);
    assertThat(grantedNodes).isEmpty();
    at(500);
    at(1_199);
    assertThat(grantedNodes).containsExactly(neighbour);
    at(1_200);
    assertThat(grantedNodes).containsExactly(neighbour, stranger);
  }

  @Test
  void nothingWaitsForAHostThatTheClusterLacksUnlessItIsStrict() {
    int other = addNode("other", "/r1", 2);
    ask("absent", 2, true);
    ask("*", 1, true);
    assertThat(grantedNodes).containsExactly(other);

    ask("*", 2, false);
    at(2_000);
    assertThat(grantedNodes).hasSize(1);
    int late = addNode("absent", "/r2", 1);
    assertThat(grantedNodes).containsExactly(other, late);
  }

  @Test
  void aNodeThatRejoinsIsGivenTheOrdersThatItNeverConfirmed() {
    int node = addNode("h1", "/r1", 8);
    ask("*", 4, true);
    drain();
    for (long sequence = 1; sequence <= 3; sequence++) {
      scheduler.containerStarted(node, 1, 1, sequence);
    }
    scheduler.release(1, 1, 1);
    scheduler.resize(1, 1, 2, new long[] {2048, 1});
    schedule();
    assertThat(orders(node)).containsExactlyInAnyOrder("stop 1", "resize 2 to 2048");
    assertThat(orders(node)).isEmpty();

    scheduler.rejoinNode(node, container -> container.sequence() <= 2, "not there");
    assertThat(orders(node)).containsExactlyInAnyOrder("stop 1", "resize 2 to 2048");
    assertThat(drain()).containsExactly("completed 3: -100 not there");
    assertThat(scheduler.awaitsStarts(node)).isTrue();
    assertThat(scheduler.containerStarted(node, 1, 1, 4)).isTrue();
    assertThat(scheduler.awaitsStarts(node)).isFalse();

    scheduler.containerFinished(node, 1, 1, 1, 143, "");
    scheduler.containerResized(node, 1, 1, 2);
    scheduler.rejoinNode(node, container -> true, "");
    assertThat(orders(node)).isEmpty();
  }

  @Test
  void aSilentNodeIsSuspectThenLost() {
    int node = addNode("h1", "/r1", 4);
    ask("*", 1, true);
    scheduler.containerStarted(node, 1, 1, 1);
    drain();
    at(2_250);
    ask("*", 2, true);
    assertThat(grantedNodes).hasSize(1);
    scheduler.heartbeat(node);
    schedule();
    assertThat(grantedNodes).hasSize(2);

    at(62_249);
    assertThat(scheduler.nodeCount()).isOne();
    at(62_250);
    assertThat(events).containsSubsequence("suspect", "recovered", "suspect", "node expired");
    assertThat(drain()).containsExactly("completed 1: -100 Container released on a lost node");
  }

  @Test
  void anUnstartedContainerExpiresButIsFreedOnlyWhenItsNodeConfirms() {
    int node = addNode("h1", "/r1", 1);
    ask("*", 2, true);
    drain();
    at(10_000);
    scheduler.heartbeat(node);
    schedule();
    List<StopReason> orders = new ArrayList<>();
    scheduler.drainOrders(scheduler.pollNodeWithOrders(), (view, reason) -> orders.add(reason));
    assertThat(orders).containsExactly(StopReason.EXPIRED);
    assertThat(grantedNodes).hasSize(1);

    assertThat(scheduler.containerFinished(node + 1, 1, 1, 1, -100, "")).isFalse();
    scheduler.containerFinished(node, 1, 1, 1, -100, "spent");
    schedule();
    assertThat(drain()).containsExactly("completed 1: -100 spent", "granted 2");
  }

  @Test
  void aMasterExpiresOnlyAfterItsLastWord() {
    at(15_000);
    scheduler.acknowledge(1, 0);
    at(34_999);
    assertThat(events).isEmpty();
    at(35_000);
    assertThat(events).containsExactly("master 1 expired");
  }

  @Test
  void aNewMasterAvoidsItsPredecessorsNodeForThirtySeconds() {
    int doubtful = addNode("h1", "/r1", 4);
    scheduler.addApplication(2, "batch", 0);
    scheduler.startAttempt(2, 1, SMALL);
    schedule();
    int busy = addNode("h2", "/r1", 1);
    ask("h2", 1, true);
    ask("*", 1, false);
    scheduler.containerStarted(busy, 1, 1, 1);
    scheduler.endAttempt(2);
    scheduler.startAttempt(2, 2, SMALL);
    at(29_999);
    scheduler.heartbeat(doubtful);
    schedule();
    assertThat(grantedNodes).containsExactly(doubtful, busy);
    at(30_000);
    assertThat(grantedNodes).containsExactly(doubtful, busy, doubtful);
  }

  @Test
  void sizesPastTheLimitAreRefusedUntilOneFallsOutOfUse() {
    addNode("h1", "/r1", 1);
    for (int shape = 0; shape < Limits.SHAPES; shape++) {
      scheduler.request(1, 0, shape, "*", new long[] {2048, 1 + shape}, 1, true);
    }
    refused(() -> scheduler.request(1, 1, 0, "*", SMALL, 1, true), "4096 different sizes");
    scheduler.request(1, 0, 70, "*", SMALL, 0, true);
    scheduler.request(1, 1, 0, "*", SMALL, 1, true);
    schedule();
    assertThat(grantedNodes).hasSize(1);
  }

  @Test
  void tablesGrowPastAPageAndABudgetSlicesThePass() {
    for (int node = 0; node < 5_000; node++) {
      scheduler.addNode("h" + node, "/r" + node % 7, new long[] {2048, 2});
    }
    scheduler.request(1, 0, 0, "*", SMALL, 20_000, true);
    assertThat(scheduler.schedule(1_000)).isFalse();
    assertThat(grantedNodes).hasSizeBetween(1, 1_000).doesNotHaveDuplicates();
    schedule();
    assertThat(drain()).hasSize(10_000);
    assertThat(scheduler.headroom(1, 0)).isZero();
  }

  private static void refused(Runnable command, String message) {
    assertThatThrownBy(command::run)
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining(message);
  }

  private int addNode(String host, String rack, int containers) {
    int node = scheduler.addNode(host, rack, new long[] {1024L * containers, containers});
    schedule();
    return node;
  }

  private void ask(String location, int count, boolean relax) {
    scheduler.request(1, 0, 0, location, SMALL, count, relax);
    schedule();
  }

  private void at(long time) {
    scheduler.advanceTo(time);
    schedule();
  }

  private void schedule() {
    assertThat(scheduler.schedule(Long.MAX_VALUE)).isTrue();
  }

  private List<String> orders(int node) {
    List<String> orders = new ArrayList<>();
    scheduler.drainOrders(
        node,
        new OrderSink() {
          @Override
          public boolean stop(ContainerView container, StopReason reason) {
            return orders.add("stop " + container.sequence());
          }

          @Override
          public boolean resize(ContainerView container, long[] size) {
            return orders.add("resize " + container.sequence() + " to " + size[0]);
          }
        });
    return orders;
  }

  private List<String> drain() {
    notices.clear();
    for (int app; (app = scheduler.pollApplicationWithNews()) != Scheduler.NONE; ) {
      scheduler.drainNotices(app, this);
    }
    return notices;
  }

  @Override
  public boolean granted(long number, ContainerView container, boolean host, boolean rack) {
    return notices.add("granted " + container.sequence());
  }

  @Override
  public boolean completed(long number, ContainerView container) {
    return notices.add(
        "completed %d: %d %s"
            .formatted(container.sequence(), container.exitStatus(), container.diagnostics()));
  }

  @Override
  public void containerGranted(ContainerView container) {
    grantedNodes.add(container.node());
  }

  @Override
  public void nodeSuspected(int node) {
    events.add("suspect");
  }

  @Override
  public void nodeRecovered(int node) {
    events.add("recovered");
  }

  @Override
  public void nodeExpired(int node) {
    events.add("node expired");
  }

  @Override
  public void masterExpired(int application) {
    events.add("master " + application + " expired");
  }

  @Override
  public QueueSpec queues() {
    return QueueSpec.parent(
        "root",
        List.of(
            QueueSpec.parent("a", List.of(QueueSpec.leaf("batch"), QueueSpec.leaf("adhoc"))),
            QueueSpec.parent("b", List.of(QueueSpec.leaf("adhoc")))));
  }

  @Override
  public void rankQueue(QueueView queue, Amounts clusterTotal, Rank rank) {
    rank.set(0, queue.index());
  }

  @Override
  public void rankApplication(ApplicationView application, Amounts clusterTotal, Rank rank) {
    rank.set(0, application.number());
  }

  @Override
  public Duration hostWait() {
    return Duration.ofMillis(500);
  }

  @Override
  public Duration rackWait() {
    return Duration.ofMillis(700);
  }
}
