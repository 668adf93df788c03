package dev.heddle.simulator.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.core.Census;
import dev.heddle.core.Explanation;
import dev.heddle.core.Explanation.Cause;
import dev.heddle.core.RefusedException;
import dev.heddle.core.Scheduler;
import dev.heddle.simulator.faults.World.Ask;
import dev.heddle.simulator.faults.World.ContainerKey;
import dev.heddle.simulator.faults.World.Job;
import dev.heddle.spi.policy.Caller;
import dev.heddle.spi.policy.Policy;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One seeded run in three acts: work under faults; a freeze, in which preemption must die down; and
 * calm, in which all that can finish must.
 */
final class FaultRun {
  static final String EXCLUSIVE_LABEL = "gpu";
  static final String SHARED_LABEL = "spare";
  static final long FREEZE_MILLIS = 1_200_000;

  private record Operator(String user, List<String> groups) implements Caller {}

  private static final Set<Cause> LIMITS =
      Set.of(
          Cause.UNSATISFIABLE,
          Cause.RUNNING_APPLICATIONS,
          Cause.MASTER_SHARE,
          Cause.USER_LIMIT,
          Cause.QUEUE_CEILING);

  final World world;
  private final Scheduler scheduler;
  private final Random random;
  private final Supplier<Policy> policies;
  private final List<String> leaves;
  private final boolean labelled;

  FaultRun(Random random, Supplier<Policy> policies, List<String> leaves) {
    this.random = random;
    this.policies = policies;
    this.leaves = leaves;
    world = new World(policies.get());
    scheduler = world.scheduler;
    labelled = random.nextInt(3) == 0;
    if (labelled) {
      scheduler.declareLabel(EXCLUSIVE_LABEL, true);
      scheduler.declareLabel(SHARED_LABEL, false);
    }
  }

  void run() {
    for (int i = 2 + random.nextInt(5); i > 0; i--) {
      addNode();
    }
    for (int i = 0; i < 60; i++) {
      act();
      world.runFor(random.nextInt(12_000));
    }
    if (!world.laws.policyIsSane) {
      List.copyOf(world.jobs.values()).forEach(world::remove);
    }
    world.frozen = true;
    world.runFor(FREEZE_MILLIS);
    assertThat(world.laws.lastPreemption)
        .as("when preemption last struck, with demand unchanging")
        .isLessThan(world.now - FREEZE_MILLIS / 2);
    world.frozen = false;
    finishAll();
    List.copyOf(world.nodes.keySet()).forEach(this::removeNode);
    assertThat(scheduler.census()).isEqualTo(new Census(0, 0, 0, 0, 0, 0));
    assertThat(scheduler.queueStatuses())
        .allSatisfy(
            queue -> {
              assertThat(queue.used()).containsOnly(0L);
              assertThat(queue.waiting()).containsOnly(0L);
              assertThat(queue.running()).isZero();
            });
  }

  private void act() {
    int roll = random.nextInt(100);
    if (roll < 35) {
      submit();
      return;
    }
    world.laws.disturb();
    if (roll < 43) {
      addNode();
    } else if (roll < 49) {
      pick(world.nodes.keySet(), this::removeNode);
    } else if (roll < 54) {
      pick(world.nodes.keySet(), node -> close(node, !world.nodes.get(node).closed));
    } else if (roll < 57) {
      pick(world.nodes.keySet(), this::resizeNode);
    } else if (roll < 64) {
      pick(world.jobs.values(), world::restart);
    } else if (roll < 67) {
      pick(world.jobs.values(), world::remove);
    } else if (roll < 73) {
      scheduler.refresh(policies.get());
    } else if (roll < 79) {
      pick(world.jobs.values(), this::move);
    } else if (roll < 83) {
      pick(world.jobs.values(), job -> scheduler.setPriority(job.number, random.nextInt(3)));
    } else {
      pick(world.laws.containers.keySet(), this::resize);
    }
  }

  private void submit() {
    long[] master = random.nextInt(3) == 0 ? null : new long[] {1024, 1};
    Job job = world.submit("user" + random.nextInt(3), leaf(), master);
    for (int i = 1 + random.nextInt(2); i > 0; i--) {
      boolean large = random.nextInt(4) == 0;
      int longest = random.nextBoolean() ? 20_000 : 300_000;
      Ask ask =
          job.ask(
              1024L * (large ? 4 + random.nextInt(4) : 1 + random.nextInt(2)),
              1 + random.nextInt(large ? 4 : 1),
              1 + random.nextInt(large ? 3 : 14),
              () -> 1_000 + random.nextInt(longest));
      int kind = random.nextInt(10);
      ask.gang = kind < 2;
      if (kind == 2) {
        pick(world.nodes.values(), node -> ask.onlyHost = node.name);
      }
      if (labelled && random.nextInt(4) == 0) {
        ask.label = random.nextBoolean() ? EXCLUSIVE_LABEL : SHARED_LABEL;
      }
    }
    world.start(job);
  }

  private void addNode() {
    int kind = labelled ? random.nextInt(4) : 3;
    world.addNode(
        1024L * (6 + random.nextInt(11)),
        4 + random.nextInt(9),
        kind == 0 ? EXCLUSIVE_LABEL : kind == 1 ? SHARED_LABEL : "");
  }

  private void removeNode(int node) {
    scheduler.removeNode(node, "lost");
    world.nodes.remove(node);
  }

  private void close(int node, boolean closed) {
    world.nodes.get(node).closed = closed;
    scheduler.closeNode(node, closed);
  }

  private void resizeNode(int node) {
    world.nodes.get(node).capacity = new long[] {1024L * (6 + random.nextInt(11)), 8};
    scheduler.resizeNode(node, world.nodes.get(node).capacity);
  }

  private void move(Job job) {
    job.queue = scheduler.moveApplication(job.number, leaf(), new Operator("admin", List.of()));
  }

  private void resize(ContainerKey id) {
    Laws.Container container = world.laws.containers.get(id);
    Job job = world.jobs.get(id.job());
    if (job != null && job.masterRuns && job.attempt == id.attempt() && !container.master) {
      long[] size = {container.size[0] + 1024 * (random.nextInt(4) - 1L), container.size[1]};
      try {
        assertThat(scheduler.resize(id.job(), id.attempt(), id.sequence(), size)).isTrue();
      } catch (RefusedException e) {
        assertThat(e).hasMessageContaining("only while it runs");
      }
    }
  }

  /** When only masters run, a job may wait only for a limit or for room that masters hold. */
  private void finishAll() {
    world.nodes.keySet().forEach(node -> close(node, false));
    while (!world.jobs.isEmpty()) {
      int grants = world.laws.times("grant") + world.laws.times("borrowed");
      world.runFor(3 * World.GANG_MILLIS + 400_000);
      if (grants == world.laws.times("grant") + world.laws.times("borrowed")
          && world.laws.containers.values().stream().allMatch(container -> container.master)) {
        world.jobs.values().forEach(this::assertHopeless);
        pick(world.jobs.values(), world::remove);
      }
      assertThat(world.now).as("all jobs end").isLessThan(1_000_000_000L);
    }
    world.runFor(1_000);
  }

  private void assertHopeless(Job job) {
    Explanation why = scheduler.why(job.number);
    if (LIMITS.contains(why.cause()) || !job.masterRuns) {
      return;
    }
    Ask first = job.asks.stream().filter(ask -> ask.wanted() > 0).findFirst().orElseThrow();
    long places = 0;
    for (var entry : world.nodes.entrySet()) {
      World.Node node = entry.getValue();
      if (node.label.equals(first.label)
          && (first.onlyHost == null || first.onlyHost.equals(node.name))) {
        places += Math.max(0, world.laws.places(entry.getKey(), first.size));
      }
    }
    if (job.asks.size() == 1) {
      assertThat(places)
          .as("job %d is stuck: %s", job.number, why)
          .isLessThan(first.gang ? first.wanted() : 1);
    }
  }

  private String leaf() {
    return leaves.get(random.nextInt(leaves.size()));
  }

  private <T> void pick(Collection<T> choices, Consumer<T> action) {
    if (!choices.isEmpty()) {
      action.accept(List.copyOf(choices).get(random.nextInt(choices.size())));
    }
  }
}
