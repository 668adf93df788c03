package dev.heddle.simulator.faults;

import static dev.heddle.simulator.faults.World.FOREVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.core.Explanation;
import dev.heddle.core.Explanation.Cause;
import dev.heddle.simulator.faults.World.Ask;
import dev.heddle.simulator.faults.World.Job;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.ApplicationView;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueSpec;
import dev.heddle.spi.policy.QueueView;
import dev.heddle.spi.policy.Rank;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Situations that operators report, in simulated time, with {@link Laws} watching. */
class ScenariosTest {
  private static final long GB = 1024;

  @TempDir Path folder;
  private World world;

  @ParameterizedTest
  @ValueSource(strings = {"capacity", "fair"})
  void aLargeRequestBehindAStreamOfSmallOnesIsServedByOneReservedNode(String policy) {
    Ask large = largeBehindAStream(policy);
    long asked = world.now;
    world.runFor(4_000);
    assertThat(world.laws.reservedFor).hasSize(1);
    int held = world.laws.reservedFor.keySet().iterator().next();
    Explanation why = world.scheduler.why(2);
    assertThat(why.cause()).isEqualTo(Cause.RESERVATION);
    assertThat(why.text()).contains(world.nodes.get(held).name + " is reserved");

    while (large.running == 0) {
      assertThat(world.now - asked).isLessThan(20_000);
      assertThat(world.nodes.keySet()).allMatch(n -> n == held || world.laws.free(n, 0) == 0);
      world.runFor(100);
    }
    assertThat(world.laws.times("reserved")).isOne();
  }

  @Test
  void cancellingTheLargeRequestFreesItsNode() {
    Ask large = largeBehindAStream("fair");
    world.runFor(4_000);
    assertThat(world.laws.reservedFor).hasSize(1);
    large.unfinished = 0;
    world.speak(world.jobs.get(2));
    world.runFor(0);
    assertThat(world.laws.reservedFor).isEmpty();
    assertThat(world.nodes.keySet()).allMatch(node -> world.laws.free(node, 0) == 0);
  }

  @Test
  void aLargeRequestIsNotStarvedOfItsOwnQueuesMaximum() {
    world =
        new World(
            Configurations.fair(
                folder, "<queue name='q'><maxResources>8192 mb, 64 vcores</maxResources></queue>"));
    world.addNode(64 * GB, 64, "");
    stream("root.q", 8);
    Ask large = run("root.q", 4 * GB, 1);
    world.runFor(20_000);
    assertThat(large.running).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"capacity", "fair"})
  void preemptionDoesNotFeedItsOwnVictim(String policy) {
    world = new World(threeToFive(policy));
    world.addNode(8 * GB, 8, "");
    Ask a = run("root.a", 4 * GB, 1);
    run("root.b", GB, 1);
    Ask b = run("root.b", 4 * GB, 1);
    world.runFor(600_000);
    assertThat(world.laws.times("preempted")).isOne();
    assertThat(b.running).isOne();
    assertThat(a.wanted()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"capacity", "fair"})
  void nothingIsKilledForARequestThatWouldStillNotFit(String policy) {
    world = new World(threeToFive(policy));
    world.addNode(4 * GB, 4, "");
    world.addNode(4 * GB, 4, "");
    run("root.a", 4 * GB, 2);
    run("root.b", 5 * GB, 1);
    world.runFor(600_000);
    assertThat(world.laws.times("preempted")).isZero();
    assertThat(world.scheduler.why(2).text()).contains("the largest offers 4096 MB");
  }

  @Test
  void mastersArePreemptedLast() {
    world = new World(threeToFive("capacity"));
    world.addNode(8 * GB, 8, "");
    Job job = world.submit("ann", "root.a", new long[] {4 * GB, 1});
    job.ask(GB, 1, 4, () -> FOREVER);
    world.start(job);
    world.runFor(1_000);
    run("root.b", 2 * GB, 2);
    world.runFor(60_000);
    assertThat(world.laws.seen).containsEntry("preempted", 4).doesNotContainKey("master preempted");

    run("root.b", GB, 1);
    world.runFor(60_000);
    assertThat(world.laws.seen).containsEntry("master preempted", 1);
  }

  @Test
  void aMasterThatWasWarnedIsNotHandedToTheNextAttempt() {
    world = new World(threeToFive("capacity"));
    int node = world.addNode(8 * GB, 8, "");
    Job job = world.submit("ann", "root.a", new long[] {8 * GB, 1});
    job.ask(GB, 1, 1, () -> FOREVER);
    world.start(job);
    world.runFor(1_000);
    run("root.b", GB, 1);
    world.runFor(10_000);
    assertThat(world.laws.containers.values()).singleElement().matches(master -> master.told);

    List<Long> held = new ArrayList<>();
    world.scheduler.forEachHeld(job.number, container -> held.add(container.sequence()));
    assertThat(held).isEmpty();
    world.scheduler.handOverAttempt(job.number);
    assertThat(world.scheduler.pollNodeWithOrders()).isEqualTo(node);
  }

  @Test
  void aStarvedStrictAskIsFoundBehindHundredsThatAreNot() {
    world = new World(threeToFive("capacity"));
    world.addNode(8 * GB, 8, "");
    world.addNode(GB, 1, "");
    Job hog = world.submit("ann", "root.a", null);
    hog.ask(GB, 1, 8, () -> FOREVER).onlyHost = "node1";
    for (int i = 0; i < 700; i++) {
      hog.ask(GB, 1, 1, () -> FOREVER).onlyHost = "node1";
    }
    world.start(hog);
    world.runFor(1_000);
    Job starved = world.submit("bob", "root.b", null);
    Ask ask = starved.ask(GB, 1, 3, () -> FOREVER);
    ask.onlyHost = "node1";
    world.start(starved);
    world.runFor(60_000);
    assertThat(ask.running).isPositive();
  }

  @Test
  void gangsThatEachNeedMostOfTheClusterRunOneAfterAnother() {
    world = new World(Configurations.fifo());
    world.addNode(4 * GB, 4, "");
    world.addNode(4 * GB, 4, "");
    Job filler = world.submit("ann", "root.default", null);
    AtomicLong ends = new AtomicLong();
    filler.ask(GB, 1, 8, () -> ends.addAndGet(1_000));
    world.start(filler);
    for (int i = 0; i < 3; i++) {
      Job gang = world.submit("ann", "root.default", null);
      gang.ask(GB, 1, 6, () -> 10_000).gang = true;
      world.start(gang);
    }
    world.runFor(3_500);
    assertThat(world.scheduler.why(2).text()).contains("Room for 3 of them is held");
    assertThat(world.scheduler.why(3).text()).contains("application 2 is gathering");
    world.runFor(33_000);
    assertThat(world.jobs).isEmpty();
    assertThat(world.laws.times("gang")).isEqualTo(3);
  }

  @Test
  void gangsOfUsersWhoLowerEachOthersLimitStillRun() {
    world =
        new World(
            Configurations.capacity(
                "root.queues=a\nroot.a.capacity=100\nroot.a.minimum-user-limit-percent=25"));
    world.addNode(8 * GB, 8, "");
    for (String user : List.of("ann", "bob", "cy")) {
      Job gang = world.submit(user, "root.a", null);
      gang.ask(GB, 1, 8, () -> 10_000).gang = true;
      world.start(gang);
    }
    world.runFor(33_000);
    assertThat(world.jobs).isEmpty();
  }

  @Test
  void aGangThatGathersInVainLetsItsRoomGo() {
    world = new World(Configurations.fifo());
    world.addNode(8 * GB, 8, "");
    run("root.default", 4 * GB, 1);
    Job gang = world.submit("ann", "root.default", null);
    gang.ask(GB, 1, 6, () -> FOREVER).gang = true;
    world.start(gang);
    Ask small = run("root.default", GB, 1);
    world.runFor(World.GANG_MILLIS - 2_000);
    assertThat(small.running).isZero();
    world.runFor(2_000);
    assertThat(small.running).isOne();
  }

  @Test
  void aPolicyThatThrowsIsReplacedByOrderOfSubmissionUnderItsLastLimits() {
    AtomicBoolean broken = new AtomicBoolean();
    world = new World(newestFirstUpToFourGb(broken));
    world.addNode(8 * GB, 8, "");
    Job first = world.submit("ann", "root.a", null);
    first.ask(4 * GB, 1, 1, () -> 5_000);
    world.start(first);
    world.runFor(0);
    Ask older = run("root.b", GB, 3);
    Ask newer = run("root.a", GB, 3);
    broken.set(true);
    world.addNode(8 * GB, 8, "");
    world.runFor(10_000);
    assertThat(world.laws.policyFailures)
        .singleElement()
        .hasToString("java.lang.IllegalStateException: bug");
    assertThat(List.of(older.running, newer.running)).containsExactly(3, 1);
  }

  @Test
  void aRefreshThatWouldStrandApplicationsChangesNothing() {
    world = new World(threeToFive("capacity"));
    world.addNode(8 * GB, 8, "");
    run("root.a", GB, 1);
    var before = world.scheduler.queueStatuses();
    assertThatThrownBy(
            () ->
                world.scheduler.refresh(
                    Configurations.capacity("root.queues=b\nroot.b.capacity=100")))
        .hasMessageContaining("root.a still has applications");
    assertThat(world.scheduler.queueStatuses()).isEqualTo(before);
  }

  private Ask largeBehindAStream(String policy) {
    world =
        new World(
            policy.equals("fair")
                ? Configurations.fair(folder, "<queue name='default'/>")
                : Configurations.capacity(
                    "root.queues=default\nroot.default.capacity=100\nroot.default.ordering-policy=fair"));
    for (int i = 0; i < 4; i++) {
      world.addNode(8 * GB, 8, "");
    }
    stream("root.default", 32);
    return run("root.default", 6 * GB, 1);
  }

  /** Containers of 1 GB that last 10 s, end at staggered times and are always replaced. */
  private void stream(String queue, int fitting) {
    AtomicLong granted = new AtomicLong();
    Job job = world.submit("ann", queue, null);
    Ask ask =
        job.ask(
            GB,
            1,
            2 * fitting,
            () -> Math.min(10_000, granted.incrementAndGet() * 10_000 / fitting));
    ask.endless = true;
    world.start(job);
    world.runFor(30_000);
  }

  private Ask run(String queue, long memory, int count) {
    Job job = world.submit("ann", queue, null);
    Ask ask = job.ask(memory, 1, count, () -> FOREVER);
    world.start(job);
    world.runFor(100);
    return ask;
  }

  /** Queue a is guaranteed three eighths, and b five. */
  private Policy threeToFive(String policy) {
    return policy.equals("fair")
        ? Configurations.fair(
            folder,
            """
            <defaultFairSharePreemptionTimeout>5</defaultFairSharePreemptionTimeout>
            <queue name="a"><weight>3</weight></queue><queue name="b"><weight>5</weight></queue>
            """)
        : Configurations.capacity(
            """
            root.queues=a,b
            root.a.capacity=37.5
            root.a.user-limit-factor=10
            root.b.capacity=62.5
            root.b.user-limit-factor=10
            """);
  }

  private static Policy newestFirstUpToFourGb(AtomicBoolean broken) {
    return new Policy() {
      @Override
      public QueueSpec queues() {
        return QueueSpec.parent("root", List.of(QueueSpec.leaf("a"), QueueSpec.leaf("b")));
      }

      @Override
      public void rankQueue(QueueView queue, Amounts clusterTotal, Rank rank) {
        rank.set(queue.index(), 0);
      }

      @Override
      public void rankApplication(ApplicationView application, Amounts clusterTotal, Rank rank) {
        rank.set(-application.number(), 0);
      }

      @Override
      public void ceiling(QueueView queue, Amounts clusterTotal, long[] ceiling) {
        if (broken.get()) {
          throw new IllegalStateException("bug");
        }
        ceiling[Amounts.MEMORY] = 4 * GB;
      }
    };
  }
}
