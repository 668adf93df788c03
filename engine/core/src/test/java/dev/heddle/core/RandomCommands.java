package dev.heddle.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.core.Model.App;
import dev.heddle.core.Model.Ask;
import dev.heddle.core.Model.Container;
import dev.heddle.core.Model.Node;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Sends the same seeded commands to a scheduler and to the model. */
final class RandomCommands {
  /** How the commands are spaced. */
  enum Pace {
    /** Time stands still, so no timer can cover for a lost wake-up. */
    TIMERS_OFF,
    TIMERS_ON,
    /** Commands arrive in the middle of unfinished scheduling passes. */
    BATCHED
  }

  private static final Timeouts TIMEOUTS = new Timeouts(2_250, 6_000, Timeouts.NEVER, 5_000);

  final Referee referee;
  private final Random random;
  private final Pace pace;
  private final Model model;
  private final Scheduler scheduler;
  private final List<long[]> sizes = new ArrayList<>();
  private final int types;
  private final int hosts;
  private final int maxNodes;
  private final int maxApps;

  RandomCommands(long seed, Pace pace) {
    this.random = new Random(seed * 0x9E3779B97F4A7C15L);
    this.pace = pace;
    types = 2 + random.nextInt(3);
    // Some runs outgrow one word of nodes or shapes, or one block of applications.
    maxNodes = seed % 10 == 3 ? 70 : 2 + random.nextInt(10);
    maxApps = seed % 10 == 6 ? 40 : 1 + random.nextInt(6);
    hosts = seed % 10 == 3 ? 40 : maxNodes + 2;
    for (int i = seed % 10 == 9 ? 400 : 1 + random.nextInt(6); i > 0; i--) {
      sizes.add(vector(1, seed % 10 == 9 ? 12 : 5));
    }
    model = new Model(new ScrambledPolicy(random, types));
    referee = new Referee(model, TIMEOUTS);
    referee.batched = pace == Pace.BATCHED;
    List<ResourceType> resources =
        IntStream.range(0, types).mapToObj(t -> new ResourceType("r" + t, 0, 1, 100)).toList();
    scheduler = new Scheduler(resources, TIMEOUTS, new Holding(0, 1), model.policy, referee);
  }

  void run(int commands) {
    for (int i = maxNodes > 64 ? 66 : 0; i > 0; i--) {
      addNode();
    }
    for (int i = maxApps > 32 ? 36 : 0; i > 0; i--) {
      addApplication();
    }
    settle();
    for (int i = 0; i < commands; i++) {
      command();
      afterCommand();
    }
    for (App app : liveApps()) {
      remove(app);
    }
    List.copyOf(model.nodes.values()).forEach(this::removeNode);
    settle();
    assertThat(scheduler.census()).isEqualTo(new Census(0, 0, 0, 0, 0, 0));
    assertThat(scheduler.rosterLines()).isZero();
  }

  private void afterCommand() {
    if (pace == Pace.BATCHED && random.nextInt(6) > 0) {
      scheduler.schedule(random.nextInt(3));
    } else {
      settle();
    }
  }

  private void settle() {
    assertThat(scheduler.schedule(10_000_000)).as("comes to rest").isTrue();
    assertThat(scheduler.nextDeadline()).isGreaterThan(model.now);
    referee.checkAtRest(scheduler);
    pick(liveApps(), app -> referee.checkHeadroom(scheduler, app));
  }

  private void command() {
    int roll = random.nextInt(100);
    if (roll < 6) {
      addNode();
    } else if (roll < 8) {
      pick(model.nodes.values(), this::removeNode);
    } else if (roll < 12) {
      addApplication();
    } else if (roll < 15) {
      pick(liveApps(), this::changeAttempt);
    } else if (roll < 40) {
      pick(model.containers, this::finish);
    } else if (roll < 45) {
      pick(model.containers, this::start);
    } else if (roll < 48) {
      referee.drainOrders(scheduler);
    } else if (roll < 54 && pace != Pace.TIMERS_OFF) {
      passTime();
    } else {
      pick(liveApps().stream().filter(a -> a.running && a.masterAsk == null).toList(), this::act);
    }
  }

  private void act(App app) {
    int roll = random.nextInt(100);
    if (roll < 25) {
      request(app, random.nextInt(3), random.nextInt(2), "*", size(), random.nextInt(7), true);
    } else if (roll < 40) {
      requestReplicas(app);
    } else if (roll < 50) {
      String name = random.nextInt(4) == 0 ? "*" : location();
      request(app, random.nextInt(3), 0, name, size(), random.nextInt(3), random.nextBoolean());
    } else if (roll < 70) {
      referee.drainNotices(scheduler, app, random.nextInt(8));
    } else if (roll < 83) {
      long seen = Math.max(0, app.lastNoticeNumber - random.nextInt(3));
      app.notices.removeIf(notice -> notice.number != 0 && notice.number <= seen);
      scheduler.acknowledge(app.number, seen);
    } else if (roll < 88) {
      pick(model.containers.stream().filter(c -> c.app == app && c.known).toList(), this::release);
    } else if (roll < 93) {
      String name = location();
      app.blacklist.add(name);
      scheduler.blacklist(app.number, name, true);
    } else {
      pick(
          app.blacklist,
          name -> {
            app.blacklist.remove(name);
            scheduler.blacklist(app.number, name, false);
          });
    }
  }

  /** The table that MapReduce sends: each task names three hosts, their racks, and anywhere. */
  private void requestReplicas(App app) {
    Map<String, Integer> table = new TreeMap<>();
    for (int task = 1 + random.nextInt(hosts > 20 ? 12 : 5); task > 0; task--) {
      List<Integer> replicas = random.ints(0, hosts).distinct().limit(3).boxed().toList();
      replicas.forEach(host -> table.merge("h" + host, 1, Integer::sum));
      replicas.stream()
          .map(RandomCommands::rackOf)
          .distinct()
          .forEach(rack -> table.merge(rack, 1, Integer::sum));
      table.merge("*", 1, Integer::sum);
    }
    int priority = random.nextInt(3);
    int strictness = random.nextInt(5);
    long[] size = size();
    table.forEach(
        (name, count) -> {
          boolean relax = strictness > (name.equals("*") ? 1 : 0);
          request(app, priority, 0, name, size, count, relax);
        });
  }

  private void request(App app, int priority, long id, String at, long[] size, int n, boolean any) {
    model.request(app, priority, id, at, size, n, any);
    scheduler.request(app.number, priority, id, at, size, n, any);
  }

  private void addNode() {
    if (model.nodes.size() < maxNodes) {
      int host = random.nextInt(hosts - 1);
      Node node = new Node();
      node.host = "h" + host;
      node.rack = rackOf(host);
      node.capacity = vector(3, 12);
      node.lastHeard = model.now;
      node.handle = scheduler.addNode(node.host, node.rack, node.capacity);
      assertThat(model.nodes.put(node.handle, node)).isNull();
    }
  }

  private void removeNode(Node node) {
    scheduler.removeNode(node.handle, "removed");
    assertThat(model.nodes.remove(node.handle).containers).isEmpty();
  }

  private void addApplication() {
    if (liveApps().size() < maxApps) {
      App app = new App();
      app.number = model.apps.size() + 1;
      List<String> leaves = model.policy.leaves;
      app.queue = leaves.get(maxApps > 32 ? 0 : random.nextInt(leaves.size()));
      app.user = "u" + random.nextInt(3);
      model.apps.put(app.number, app);
      scheduler.addApplication(app.number, app.user, app.queue, 0, "");
      changeAttempt(app);
    }
  }

  private void changeAttempt(App app) {
    if (!app.running) {
      startAttempt(app, random.nextBoolean() ? size() : null);
    } else if (random.nextInt(3) == 0) {
      remove(app);
    } else if (random.nextInt(3) == 0) {
      model.endAttempt(app, StopReason.APPLICATION_ENDED, true);
      scheduler.finishAttempt(app.number);
    } else {
      model.endAttempt(app, StopReason.ATTEMPT_ENDED, false);
      scheduler.endAttempt(app.number);
    }
  }

  private void startAttempt(App app, long[] masterSize) {
    app.running = true;
    app.attempt++;
    app.lastSequence = 0;
    if (masterSize != null) {
      app.masterAsk = new Ask();
      app.masterAsk.app = app;
      app.masterAsk.size = masterSize;
      app.masterAsk.counts.put("*", 1);
      boolean alternative =
          model.nodes.values().stream()
              .filter(node -> !node.suspect && !app.formerMasterNodes.contains(node.handle))
              .anyMatch(
                  n -> IntStream.range(0, types).allMatch(t -> masterSize[t] <= n.capacity[t]));
      app.avoidUntil = alternative ? model.now + 30_000 : 0;
    }
    scheduler.startAttempt(app.number, app.attempt, masterSize);
  }

  private void remove(App app) {
    app.removed = true;
    model.endAttempt(app, StopReason.APPLICATION_ENDED, false);
    scheduler.removeApplication(app.number);
  }

  private void start(Container c) {
    c.started = true;
    assertThat(scheduler.containerStarted(c.node.handle, c.app.number, c.attempt, c.sequence))
        .isTrue();
  }

  private void finish(Container c) {
    if (random.nextBoolean()) {
      ContainerReports reports = new ContainerReports();
      reports.finished(c.node.handle, c.app.number, c.attempt, c.sequence, 0, "done");
      reports.started(c.node.handle, c.app.number, c.attempt, c.sequence);
      scheduler.apply(reports);
      assertThat(List.of(reports.wasKnown(0), reports.wasKnown(1))).containsExactly(true, false);
      assertThat(model.containers).doesNotContain(c);
      return;
    }
    for (boolean known : new boolean[] {true, false}) {
      assertThat(
              scheduler.containerFinished(
                  c.node.handle, c.app.number, c.attempt, c.sequence, 0, "done"))
          .isEqualTo(known);
    }
    assertThat(model.containers).doesNotContain(c);
  }

  private void release(Container c) {
    model.stop(c, StopReason.RELEASED);
    assertThat(scheduler.release(c.app.number, c.attempt, c.sequence)).isTrue();
  }

  private void passTime() {
    model.now += random.nextInt(1_500);
    scheduler.advanceTo(model.now);
    for (Container container : model.containers) {
      if (!container.started && model.now - container.grantedAt >= TIMEOUTS.unstartedExpiry()) {
        model.stop(container, StopReason.EXPIRED);
      }
    }
    for (Node node : List.copyOf(model.nodes.values())) {
      if (random.nextInt(node.handle % 4 == 1 ? 5 : 1) == 0) {
        boolean returning = node.suspect;
        if (returning) {
          afterCommand();
        }
        node.lastHeard = model.now;
        scheduler.heartbeat(node.handle);
        if (returning) {
          afterCommand();
        }
      }
    }
  }

  private List<App> liveApps() {
    return model.apps.values().stream().filter(app -> !app.removed).toList();
  }

  private <T> void pick(Collection<T> choices, Consumer<T> action) {
    if (!choices.isEmpty()) {
      action.accept(List.copyOf(choices).get(random.nextInt(choices.size())));
    }
  }

  private long[] size() {
    return sizes.get(random.nextInt(sizes.size()));
  }

  /** Memory and vcores from a range; the other resources are scarce and often absent. */
  private long[] vector(int least, int most) {
    return IntStream.range(0, types)
        .mapToLong(type -> type < 2 ? random.nextInt(least, most + 1) : random.nextInt(least + 1))
        .toArray();
  }

  private String location() {
    int host = random.nextInt(hosts);
    return random.nextInt(3) == 0 ? rackOf(host) : "h" + host;
  }

  private static String rackOf(int host) {
    return "/r" + host / 3;
  }
}
