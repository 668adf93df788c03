package dev.heddle.simulator.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.core.ContainerView;
import dev.heddle.core.Explanation;
import dev.heddle.core.QueueStatus;
import dev.heddle.core.SchedulerListener;
import dev.heddle.simulator.faults.World.Ask;
import dev.heddle.simulator.faults.World.ContainerKey;
import dev.heddle.simulator.faults.World.Job;
import dev.heddle.spi.policy.Policy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Keeps its own books from the scheduler's events, and holds it to its invariants and laws. */
final class Laws implements SchedulerListener {
  static final class Container {
    Job job;
    int node;
    long[] size;
    boolean master;
    boolean stopping;
    long warnedAt = -1;
    boolean told;
  }

  /** Containers killed on a node, until the application that they were killed for is served. */
  private static final class Sacrifice {
    int forJob;
    boolean disturbed;
    boolean used;
    final List<long[]> sizes = new ArrayList<>();
  }

  final Map<ContainerKey, Container> containers = new LinkedHashMap<>();
  final Map<Integer, Integer> reservedFor = new HashMap<>();
  final List<Throwable> policyFailures = new ArrayList<>();

  /** How often each thing has happened, so that a test can tell that it was exercised. */
  final Map<String, Integer> seen = new HashMap<>();

  long lastPreemption = -1;

  /** Off when a parent has a ceiling, for then victims may be needed for that and not the node. */
  boolean victimsAreForNodeRoom = true;

  /** Off for a policy that contradicts itself, under which only the nodes are owed anything. */
  boolean policyIsSane = true;

  private final World world;
  private final int[] counted;
  private final long grace;
  private final Map<Integer, Sacrifice> sacrifices = new HashMap<>();
  private final Map<Ask, Integer> gangGrants = new HashMap<>();

  /** The leaves that have grown in this pass, and in which resources. */
  private final Map<String, Set<Integer>> grown = new HashMap<>();

  private List<QueueStatus> statuses;

  Laws(World world, Policy policy) {
    this.world = world;
    counted = IntStream.range(0, 2).filter(type -> type == 0 || policy.counts(type)).toArray();
    grace = policy.preemptionGrace().orElse(Duration.ZERO).toMillis();
  }

  int times(String what) {
    return seen.getOrDefault(what, 0);
  }

  /** A fault or an operator has changed the facts that pending preemptions rested on. */
  void disturb() {
    sacrifices.values().forEach(sacrifice -> sacrifice.disturbed = true);
  }

  void stopping(ContainerKey id) {
    containers.get(id).stopping = true;
  }

  void toldOfWarning(ContainerKey id) {
    containers.get(id).told = true;
  }

  long free(int node, int type) {
    return world.nodes.get(node).capacity[type] - sum(c -> c.node == node, type);
  }

  /** How many containers of a size would fit on a node now. */
  long places(int node, long[] size) {
    return IntStream.of(counted).mapToLong(type -> free(node, type) / size[type]).min().orElse(0);
  }

  @Override
  public void containerGranted(ContainerView view) {
    Container container = new Container();
    container.job = world.jobs.get(view.application());
    container.node = view.node();
    container.master = view.isMaster();
    container.size = new long[2];
    assertThat(containers.put(ContainerKey.of(view), container)).as("an id is used once").isNull();
    grow(container, view);
    if (container.master) {
      world.masterGranted(ContainerKey.of(view), view.node());
      return;
    }
    Ask ask = container.job.asks.get(view.priority());
    World.Node node = world.nodes.get(view.node());
    assertThat(node.label).isIn(ask.label, ask.label.isEmpty() ? FaultRun.SHARED_LABEL : ask.label);
    assertThat(node.name).isEqualTo(ask.onlyHost == null ? node.name : ask.onlyHost);
    note(node.label.equals(ask.label) ? "grant" : "borrowed");
    if (ask.gang) {
      gangGrants.merge(ask, 1, Integer::sum);
    }
  }

  @Override
  public void containerResized(ContainerView view) {
    Container container = containers.get(ContainerKey.of(view));
    note("resize");
    if (view.resource(0) > container.size[0]) {
      grow(container, view);
    } else {
      container.size = new long[] {view.resource(0), view.resource(1)};
      disturb();
    }
  }

  private void grow(Container container, ContainerView view) {
    int node = container.node;
    long[] before = container.size;
    container.size = new long[] {view.resource(0), view.resource(1)};
    for (int type : counted) {
      if (container.size[type] > before[type]) {
        assertThat(free(node, type)).as("room left on the node").isNotNegative();
      }
    }
    assertThat(world.nodes.get(node).closed).as("granted on a closed node").isFalse();
    boolean gang = !container.master && container.job.asks.get(view.priority()).gang;
    // A gang's members were pledged their room before any later reservation.
    if (!gang) {
      assertThat(reservedFor.getOrDefault(node, container.job.number))
          .as("who a reserved node serves")
          .isEqualTo(container.job.number);
      if (world.nodes.get(node).label.isEmpty()) {
        IntStream.of(counted)
            .filter(type -> container.size[type] > before[type])
            .forEach(grown.computeIfAbsent(container.job.queue, leaf -> new HashSet<>())::add);
      }
    }
    sacrifices.forEach(
        (where, sacrifice) -> {
          if (sacrifice.forJob == container.job.number) {
            sacrifice.used |= where == node;
            sacrifice.disturbed |= where != node;
          }
        });
  }

  @Override
  public void containerCompleted(ContainerView view) {
    Container container = containers.remove(ContainerKey.of(view));
    if (view.exitStatus() != -102 || container.master) {
      disturb();
    }
    if (container.master) {
      world.masterEnded(ContainerKey.of(view));
    }
  }

  @Override
  public void containerWarned(ContainerView view, int forApplication) {
    containers.get(ContainerKey.of(view)).warnedAt = world.now;
    containers.get(ContainerKey.of(view)).told = false;
  }

  @Override
  public void containerPreempted(ContainerView view, int forApplication) {
    Container victim = containers.get(ContainerKey.of(view));
    Job winner = world.jobs.get(forApplication);
    String label = world.nodes.get(victim.node).label;
    assertThat(victim.warnedAt).as("warned in time").isBetween(0L, world.now - grace);
    assertThat(victim.told || victim.job.attempt != view.attempt())
        .as("its master was told")
        .isTrue();
    assertThat(victim.job.queue).as("a queue preempts itself").isNotEqualTo(winner.queue);
    assertThat(reservedFor.get(victim.node)).isEqualTo(forApplication);

    statuses = world.scheduler.queueStatuses();
    QueueStatus losing = status(victim.job.queue, label);
    Predicate<Container> stays =
        c -> !c.stopping && c.job.queue.equals(losing.path()) && hasLabel(c, label);
    assertThat(IntStream.of(counted).anyMatch(t -> sum(stays, t) > losing.entitlement().get(t)))
        .as("the victim's queue is above its entitlement: %s", losing)
        .isTrue();
    QueueStatus winning = status(winner.queue, label);
    for (int type : counted) {
      assertThat(winning.used().get(type))
          .as("the winner, with what it will get, is within its entitlement")
          .isLessThanOrEqualTo(winning.entitlement().get(type));
    }
    victim.stopping = true;
    Sacrifice sacrifice = sacrifices.computeIfAbsent(victim.node, node -> new Sacrifice());
    sacrifice.forJob = forApplication;
    sacrifice.disturbed |= containers.values().stream().anyMatch(c -> c.stopping && c.warnedAt < 0);
    sacrifice.disturbed |= !policyIsSane;
    sacrifice.sizes.add(victim.size);
    lastPreemption = world.now;
    note(victim.master ? "master preempted" : "preempted");
  }

  @Override
  public void nodeReserved(int node, int application) {
    assertThat(reservedFor.put(node, application)).isNull();
    sacrifices.remove(node);
    note("reserved");
  }

  @Override
  public void nodeUnreserved(int node) {
    assertThat(reservedFor.remove(node)).isNotNull();
    Sacrifice sacrifice = sacrifices.get(node);
    if (sacrifice != null) {
      // Other grants may follow in this pass, so what is left over is noted now.
      for (long[] size : sacrifice.sizes) {
        long[] last =
            world.jobs.containsKey(sacrifice.forJob) ? largestAsk(sacrifice.forJob) : null;
        if (last != null && victimsAreForNodeRoom && !sacrifice.disturbed && !gangWaits()) {
          assertThat(places(node, new long[] {size[0] + last[0], size[1] + last[1]}))
              .as("a victim was needless")
              .isZero();
        }
      }
    }
  }

  /** Such a gang may hold room of which no event has told. */
  private boolean gangWaits() {
    return world.jobs.values().stream()
        .anyMatch(job -> job.asks.stream().anyMatch(ask -> ask.gang && ask.wanted() > 0));
  }

  /** At least as large as whichever of the job's containers is about to be granted. */
  private long[] largestAsk(int number) {
    Job job = world.jobs.get(number);
    long[] largest = job.masterSize == null ? new long[] {2048, 2} : job.masterSize.clone();
    for (Ask ask : job.asks) {
      largest[0] = Math.max(Math.max(largest[0], ask.size[0]), 2048);
      largest[1] = Math.max(Math.max(largest[1], ask.size[1]), 2);
    }
    return largest;
  }

  @Override
  public void policyFailed(Throwable cause) {
    policyFailures.add(cause);
  }

  void afterPass() {
    gangGrants.forEach(
        (ask, count) -> {
          assertThat(count).as("a gang is granted whole").isEqualTo(ask.wanted());
          note("gang");
        });
    gangGrants.clear();
    sacrifices.forEach(
        (node, sacrifice) -> {
          if (!reservedFor.containsKey(node) && !sacrifice.disturbed) {
            assertThat(sacrifice.used).as("freed room goes to the starved ask").isTrue();
            note("room used");
          }
        });
    sacrifices.keySet().retainAll(reservedFor.keySet());
    if (!grown.isEmpty() && policyIsSane) {
      statuses = world.scheduler.queueStatuses();
      statuses.stream().filter(status -> status.label().isEmpty()).forEach(this::checkQueue);
      grown.clear();
    }
  }

  private void checkQueue(QueueStatus queue) {
    Predicate<String> below = leaf -> (leaf + ".").startsWith(queue.path() + ".");
    for (int type : counted) {
      long held = sum(c -> below.test(c.job.queue) && hasLabel(c, ""), type);
      assertThat(held).as("books of %s", queue).isLessThanOrEqualTo(queue.used().get(type));
      long total = status("root", "").ceiling().get(type);
      boolean grew =
          grown.keySet().stream()
              .anyMatch(leaf -> below.test(leaf) && grown.get(leaf).contains(type));
      if (grew && queue.ceiling().get(type) < total) {
        assertThat(held).as("ceiling of %s", queue).isLessThanOrEqualTo(queue.ceiling().get(type));
      }
    }
  }

  /** The explanation looks at every node afresh, so it shows up any wake-up that was lost. */
  void atRest() {
    for (Job job : world.jobs.values()) {
      Explanation why = world.scheduler.why(job.number);
      if (!policyIsSane) {
        continue;
      }
      assertThat(why.cause() != Explanation.Cause.NOTHING)
          .as("job %d: %s", job.number, why)
          .isEqualTo(world.scheduler.isWaiting(job.number));
      note(why.cause().name());
    }
  }

  private QueueStatus status(String path, String label) {
    return statuses.stream()
        .filter(status -> status.path().equals(path) && status.label().equals(label))
        .findFirst()
        .orElseThrow();
  }

  private boolean hasLabel(Container container, String label) {
    return world.nodes.get(container.node).label.equals(label);
  }

  private long sum(Predicate<Container> which, int type) {
    long sum = 0;
    for (Container container : containers.values()) {
      sum += which.test(container) ? container.size[type] : 0;
    }
    return sum;
  }

  private void note(String what) {
    seen.merge(what, 1, Integer::sum);
  }
}
