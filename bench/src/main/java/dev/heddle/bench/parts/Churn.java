package dev.heddle.bench.parts;

import static dev.heddle.bench.parts.Part.check;

import dev.heddle.core.ContainerView;
import dev.heddle.core.NoticeSink;
import dev.heddle.core.ResourceType;
import dev.heddle.core.Scheduler;
import dev.heddle.core.SchedulerListener;
import dev.heddle.core.Timeouts;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueSpec;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cluster in which containers end at random, and each master asks again for what it lost. It
 * spreads its applications over whatever leaf queues the policy has, and makes no garbage.
 */
final class Churn implements NoticeSink, SchedulerListener {
  static final long[] NODE = {128 << 10, 64};
  static final List<ResourceType> TYPES =
      List.of(
          new ResourceType("memory-mb", 1024, 1024, NODE[0]),
          new ResourceType("vcores", 1, 1, NODE[1]));

  private static final long[][] SIZES = {{1024, 1}, {2048, 1}, {4096, 1}, {8192, 2}};
  private static final int ATTEMPT = 1;
  private static final int USERS = 7;
  private static final int ENDS_PER_MILLISECOND = 100;

  private final Scheduler scheduler;
  private final SplittableRandom random = new SplittableRandom(1);

  // By application number.
  private final int[] wanted;
  private final long[] lastSeen;

  // The containers that run, in no order. Those from `started` on have just been granted.
  private final int[] nodeOf;
  private final int[] applicationOf;
  private final long[] sequenceOf;
  private int running;
  private int started;

  private final int nodes;
  private long grants;
  private long grantsDue;
  private long ends;
  private long endsHeard;
  private @Nullable Throwable failure;

  /** The demand is the memory that the applications want, as a percentage of the cluster's. */
  Churn(Policy policy, int nodes, int applications, int demand) {
    this.nodes = nodes;
    scheduler = new Scheduler(TYPES, Timeouts.NONE, policy, this);
    addNodes(scheduler, nodes);
    int most = Math.toIntExact(nodes * NODE[0] / SIZES[0][0]);
    nodeOf = new int[most];
    applicationOf = new int[most];
    sequenceOf = new long[most];
    wanted = new int[applications + 1];
    lastSeen = new long[applications + 1];
    List<String> leaves = leaves(policy.queues(), "").toList();
    check(!leaves.isEmpty(), "the policy has a leaf queue that takes applications");
    for (int number = 1; number <= applications; number++) {
      int round = number / leaves.size();
      scheduler.addApplication(
          number, "user" + round % USERS, leaves.get(number % leaves.size()), 0, "");
      scheduler.startAttempt(number, ATTEMPT, null);
      long memory = nodes * NODE[0] * demand / 100 / applications;
      wanted[number] = (int) Math.max(1, memory / size(number)[0]);
      ask(number);
    }
    settle();
    grantsDue = grants;
  }

  static void addNodes(Scheduler scheduler, int count) {
    for (int node = 0; node < count; node++) {
      check(scheduler.addNode("host" + node, "/rack" + node / 40, NODE) == node, "nodes count up");
    }
  }

  /** Ends containers until that many more have been granted. */
  void allocate(int count) {
    for (grantsDue += count; grants < grantsDue; ) {
      check(running > 0, "the policy lets some container run");
      endOne();
      settle();
    }
  }

  /** Holds the scheduler's books to this side's. Returns how full the nodes' memory is, to 1. */
  double audit() {
    if (failure != null) {
      throw new IllegalStateException("the policy threw, and was replaced", failure);
    }
    check(scheduler.census().containers() == running, "every grant runs or has ended");
    check(endsHeard == ends, "masters have heard of every end");
    check(
        scheduler.backlog().containers() == Arrays.stream(wanted).asLongStream().sum(),
        "no ask is lost");
    long[][] held = new long[nodes][NODE.length];
    long memory = 0;
    for (int i = 0; i < running; i++) {
      long[] size = size(applicationOf[i]);
      memory += size[0];
      for (int type = 0; type < NODE.length; type++) {
        held[nodeOf[i]][type] += size[type];
        check(
            held[nodeOf[i]][type] <= NODE[type] || !scheduler.counts(type),
            "no node holds more than it has");
      }
    }
    return (double) memory / (nodes * NODE[0]);
  }

  @Override
  public boolean granted(long number, ContainerView container, boolean host, boolean rack) {
    int application = container.application();
    lastSeen[application] = number;
    check(--wanted[application] >= 0, "no grant is extra");
    nodeOf[running] = container.node();
    applicationOf[running] = application;
    sequenceOf[running++] = container.sequence();
    grants++;
    return true;
  }

  @Override
  public boolean completed(long number, ContainerView container) {
    lastSeen[container.application()] = number;
    endsHeard++;
    return true;
  }

  @Override
  public void policyFailed(Throwable cause) {
    failure = cause;
  }

  private void endOne() {
    int chosen = random.nextInt(running);
    int application = applicationOf[chosen];
    scheduler.advanceTo(++ends / ENDS_PER_MILLISECOND);
    check(
        scheduler.containerFinished(
            nodeOf[chosen], application, ATTEMPT, sequenceOf[chosen], 0, ""),
        "a started container is known");
    started = --running;
    nodeOf[chosen] = nodeOf[running];
    applicationOf[chosen] = applicationOf[running];
    sequenceOf[chosen] = sequenceOf[running];
    wanted[application]++;
    ask(application);
  }

  private void ask(int application) {
    scheduler.acknowledge(application, lastSeen[application]);
    scheduler.request(
        application, 0, 0, Scheduler.ANYWHERE, size(application), wanted[application], true);
  }

  private void settle() {
    scheduler.schedule(Long.MAX_VALUE);
    for (int number; (number = scheduler.pollApplicationWithNews()) != Scheduler.NONE; ) {
      scheduler.drainNotices(number, this);
    }
    for (; started < running; started++) {
      check(
          scheduler.containerStarted(
              nodeOf[started], applicationOf[started], ATTEMPT, sequenceOf[started]),
          "a granted container is known");
    }
  }

  /** Hashed, so that no number of queues gives each a single size. */
  private static long[] size(int application) {
    return SIZES[((application * 0x9e3779b9) >>> 16) % SIZES.length];
  }

  private static Stream<String> leaves(QueueSpec queue, String prefix) {
    String path = prefix + queue.name();
    if (queue.isStopped()) {
      return Stream.empty();
    }
    return queue.isLeaf()
        ? Stream.of(path)
        : queue.children().stream().flatMap(child -> leaves(child, path + "."));
  }
}
