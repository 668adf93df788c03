package dev.heddle.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.ApplicationView;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueSpec;
import dev.heddle.spi.policy.QueueView;
import dev.heddle.spi.policy.Rank;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** More containers, rows and waiters in one place than {@link SchedulerPropertyTest} brings. */
class CrowdsTest implements Policy, NoticeSink {
  private static final long[] SMALL = {1, 1};
  private static final long[] LARGE = {9, 9};
  private static final long EXPIRY = 10_000;

  private record Grant(int application, long sequence, int node) {}

  private final List<Grant> running = new ArrayList<>();
  private final long[] lastSeen = new long[3];
  private final Random random = new Random(1);
  private Scheduler scheduler;

  @BeforeEach
  void start() {
    var types =
        List.of(new ResourceType("memory-mb", 1, 1, 99), new ResourceType("vcores", 1, 1, 99));
    var timeouts = new Timeouts(Timeouts.NEVER, Timeouts.NEVER, Timeouts.NEVER, EXPIRY);
    scheduler = new Scheduler(types, timeouts, new Holding(0, 1), this, new SchedulerListener() {});
    for (int application = 1; application <= 2; application++) {
      scheduler.addApplication(application, "q" + application, 0);
      scheduler.startAttempt(application, 1, null);
    }
  }

  @Test
  void aBatchOfReportsIsAppliedInOrderHoweverManyANodeHolds() {
    int node = scheduler.addNode("h", "/r", new long[] {1_000, 1_000});
    scheduler.request(1, 0, 0, "*", SMALL, 1_000, true);
    push();
    Collections.shuffle(running, random);
    ContainerReports reports = new ContainerReports();
    for (Grant grant : running.subList(0, 600)) {
      reports.started(node, 1, 1, grant.sequence);
      reports.finished(node, 2, 1, grant.sequence, 0, "of another application");
      reports.finished(node + 1, 1, 1, grant.sequence, 0, "on another node");
      reports.finished(node, 1, 1, grant.sequence, 0, "");
      reports.finished(node, 1, 1, grant.sequence, 0, "twice");
    }
    scheduler.apply(reports);

    assertThat(IntStream.range(0, reports.size()))
        .allMatch(at -> reports.wasKnown(at) == (at % 5 == 0 || at % 5 == 3));
    // Their rows are used again before the master has heard of their ends.
    running.subList(0, 600).clear();
    push();
    scheduler.request(1, 1, 0, "*", SMALL, 700, true);
    push();
    assertThat(held(1))
        .hasSize(1_000)
        .containsExactlyInAnyOrderElementsOf(running.stream().map(Grant::sequence).toList());
  }

  @Test
  void oneUnstartedContainerExpiresOnTimeHoweverManyPassIt() {
    int node = scheduler.addNode("h", "/r", new long[] {50, 50});
    List<Long> left = new ArrayList<>();
    for (int round = 0; round < 2_000; round++) {
      scheduler.advanceTo(round);
      scheduler.acknowledge(1, lastSeen[1]);
      scheduler.request(1, 0, 0, "*", SMALL, 1, true);
      push();
      Grant grant = running.remove(0);
      if (round % 50 == 0) {
        left.add(grant.sequence);
      } else {
        finish(grant);
      }
    }
    for (int at = 0; at < left.size(); at++) {
      assertThat(stoppedAt(node, EXPIRY + 50L * at - 1)).isEmpty();
      assertThat(scheduler.nextDeadline()).isEqualTo(EXPIRY + 50L * at);
      assertThat(stoppedAt(node, EXPIRY + 50L * at)).containsExactly(left.get(at));
    }
  }

  @Test
  void eachOfAnAsksHostsIsServedOnceHoweverManyItNames() {
    IntStream.range(0, 300).forEach(host -> scheduler.addNode("h" + host, "/r", LARGE));
    for (int hosts : new int[] {5, 300, 40, 90, 100, 2}) {
      List<Integer> named = random.ints(0, 300).distinct().limit(hosts).boxed().toList();
      scheduler.expect(new String[] {"h1", "/r", "*", "unknown"}, 4);
      named.forEach(host -> scheduler.request(1, 0, 0, "h" + host, SMALL, 1, true));
      // In instalments, with another ask in between.
      for (int asked = 0; asked < hosts; asked++) {
        scheduler.request(1, 1, 0, "nowhere", SMALL, 1 - asked % 2, true);
        scheduler.request(1, 0, 0, "*", SMALL, 1, false);
        push();
        scheduler.acknowledge(1, lastSeen[1]);
      }
      assertThat(running).extracting(Grant::node).containsExactlyInAnyOrderElementsOf(named);
      running.forEach(this::finish);
      running.clear();
    }
    scheduler.request(1, 1, 0, "nowhere", SMALL, 0, true);
    push();
    assertThat(scheduler.census()).isEqualTo(new Census(300, 2, 0, 0, 0, 301));
  }

  @Test
  void aLongBacklogAtOneRackIsServedByTheSharesAtABoundedCost() {
    IntStream.range(0, 10).forEach(host -> scheduler.addNode("h" + host, "/r", new long[] {8, 8}));
    scheduler.addNode("idle", "/other", LARGE);
    // The second queue has a third of the waiters, and is due three quarters of the rack.
    for (int id = 0; id < 30_000; id++) {
      askStrictly(id % 3 == 0 ? 2 : 1, id, SMALL);
      push();
    }
    long steps = scheduler.steps();
    for (int round = 0; round < 3_000; round++) {
      finish(running.remove(random.nextInt(running.size())));
      push();
      assertThat(running).hasSize(80);
    }
    assertThat(held(2).size()).isBetween(57, 63);
    assertThat((scheduler.steps() - steps) / 3_000).isLessThan(1_000);
  }

  @Test
  void theOneWaiterThatFitsIsFoundAmongThousands() {
    scheduler.addNode("h", "/r", SMALL);
    scheduler.addNode("idle", "/other", LARGE);
    askStrictly(1, 0, SMALL);
    push();
    for (int id = 1; id < 2_000; id++) {
      askStrictly(id == 1_234 ? 2 : 1, id, id == 1_234 ? SMALL : LARGE);
    }
    push();
    finish(running.remove(0));
    push();
    assertThat(running).extracting(Grant::application).containsExactly(2);
  }

  @Test
  void anIdleNodeThatAllHaveBlacklistedDoesNotSlowEachGrant() {
    scheduler.addNode("good", "/r", new long[] {8, 8});
    scheduler.addNode("bad", "/r", LARGE);
    scheduler.blacklist(1, "bad", true);
    IntStream.range(0, 5_000).forEach(id -> scheduler.request(1, 0, id, "*", SMALL, 1, true));
    push();
    long steps = scheduler.steps();
    for (int round = 0; round < 1_000; round++) {
      finish(running.remove(0));
      push();
    }
    assertThat(scheduler.why(1).text()).contains(", and for 3991 others.");
    assertThat(running).hasSize(8).extracting(Grant::node).containsOnly(0);
    assertThat((scheduler.steps() - steps) / 1_000).isLessThan(1_000);
  }

  @Test
  void anAskThatIsCancelledWithGrantsOnTheirWayIsNoBacklog() {
    scheduler.addNode("h", "/r", LARGE);
    scheduler.request(1, 0, 0, "*", SMALL, 3, true);
    push();
    scheduler.request(1, 0, 0, "*", SMALL, 0, true);
    assertThat(scheduler.backlog().containers()).isZero();
  }

  @Test
  void applicationsThatTheirUsersLimitHoldsAreAdmittedInOrderAtABoundedCost() {
    scheduler.addNode("h", "/r", new long[] {1_000, 1_000});
    for (int application = 3; application < 20_000; application++) {
      scheduler.addApplication(application, application % 2 == 0 ? "ada" : "bo", "q1", 0, "");
      scheduler.startAttempt(application, 1, null);
    }
    push();
    long steps = scheduler.steps();
    for (int application = 4; application < 2_004; application += 2) {
      // Two of a user's run at once, so the third is the next to be admitted.
      int third = application + 4;
      scheduler.request(third, 0, 0, "*", SMALL, 1, true);
      push();
      assertThat(scheduler.isWaiting(third)).isTrue();
      scheduler.removeApplication(application);
      push();
      assertThat(scheduler.isWaiting(third)).isFalse();
    }
    assertThat((scheduler.steps() - steps) / 1_000).isLessThan(200);
  }

  private void askStrictly(int application, long id, long[] size) {
    scheduler.request(application, 0, id, "/r", size, 1, true);
    scheduler.request(application, 0, id, "*", size, 1, false);
  }

  private void finish(Grant grant) {
    assertThat(scheduler.containerFinished(grant.node, grant.application, 1, grant.sequence, 0, ""))
        .isTrue();
  }

  private void push() {
    assertThat(scheduler.schedule(100_000_000)).isTrue();
    scheduler.drainNotices(1, this);
    scheduler.drainNotices(2, this);
  }

  private List<Long> held(int application) {
    LongStream.Builder sequences = LongStream.builder();
    scheduler.forEachHeld(application, container -> sequences.add(container.sequence()));
    return sequences.build().boxed().toList();
  }

  private List<Long> stoppedAt(int node, long time) {
    scheduler.advanceTo(time);
    push();
    List<Long> stopped = new ArrayList<>();
    scheduler.drainOrders(node, (container, reason) -> stopped.add(container.sequence()));
    return stopped;
  }

  @Override
  public boolean granted(long number, ContainerView container, boolean host, boolean rack) {
    lastSeen[container.application()] = number;
    return running.add(new Grant(container.application(), container.sequence(), container.node()));
  }

  @Override
  public boolean completed(long number, ContainerView container) {
    lastSeen[container.application()] = number;
    return true;
  }

  @Override
  public int maxRunningApplications(String user) {
    return 2;
  }

  @Override
  public QueueSpec queues() {
    return QueueSpec.parent("root", List.of(QueueSpec.leaf("q1"), QueueSpec.leaf("q2")));
  }

  @Override
  public void rankQueue(QueueView queue, Amounts clusterTotal, Rank rank) {
    rank.set(queue.used().get(0) * (queue.index() == 1 ? 3 : 1), queue.index());
  }

  @Override
  public void rankApplication(ApplicationView application, Amounts clusterTotal, Rank rank) {
    rank.set(0, application.number());
  }
}
