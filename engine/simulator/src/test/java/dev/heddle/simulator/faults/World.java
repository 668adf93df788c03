package dev.heddle.simulator.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.core.ContainerView;
import dev.heddle.core.Holding;
import dev.heddle.core.NoticeSink;
import dev.heddle.core.OrderSink;
import dev.heddle.core.Request;
import dev.heddle.core.ResourceType;
import dev.heddle.core.Scheduler;
import dev.heddle.core.StopReason;
import dev.heddle.core.Timeouts;
import dev.heddle.spi.policy.Policy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/**
 * Nodes and masters round the real core, in simulated time. Masters ask again for what they lose.
 */
final class World {
  static final long FOREVER = Long.MAX_VALUE / 2;
  static final long GANG_MILLIS = 300_000;

  static final class Node {
    String name;
    String label;
    long[] capacity;
    boolean closed;
  }

  static final class Job {
    int number;
    String queue;
    int attempt;
    long[] masterSize;
    boolean masterRuns;
    long lastSeen;
    final List<Ask> asks = new ArrayList<>();

    Ask ask(long memory, long vcores, int count, LongSupplier duration) {
      Ask ask = new Ask();
      ask.size = new long[] {memory, vcores};
      ask.unfinished = count;
      ask.duration = duration;
      ask.priority = asks.size();
      asks.add(ask);
      return ask;
    }
  }

  static final class Ask {
    int priority;
    long[] size;
    int unfinished;
    int running;
    LongSupplier duration;
    boolean gang;

    /** Whether a container that finishes is replaced. */
    boolean endless;

    String label = "";
    String onlyHost;

    int wanted() {
      return Math.max(0, unfinished - running);
    }
  }

  record ContainerKey(int job, int attempt, long sequence) {
    static ContainerKey of(ContainerView view) {
      return new ContainerKey(view.application(), view.attempt(), view.sequence());
    }
  }

  private record Event(long time, long order, Runnable action) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
    }
  }

  final Scheduler scheduler;
  final Laws laws;
  final Map<Integer, Node> nodes = new TreeMap<>();
  final Map<Integer, Job> jobs = new LinkedHashMap<>();
  long now;

  /** While set, no container ends of itself. */
  boolean frozen;

  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private long scheduled;
  private int submitted;
  private int named;

  World(Policy policy) {
    laws = new Laws(this, policy);
    var types =
        List.of(
            new ResourceType("memory-mb", 1024, 1024, 65_536),
            new ResourceType("vcores", 1, 1, 64));
    scheduler = new Scheduler(types, Timeouts.NONE, new Holding(5, GANG_MILLIS), policy, laws);
  }

  int addNode(long memory, long vcores, String label) {
    Node node = new Node();
    node.name = "node" + ++named;
    node.label = label;
    node.capacity = new long[] {memory, vcores};
    int handle = scheduler.addNode(node.name, node.name, "/rack", label, node.capacity);
    nodes.put(handle, node);
    return handle;
  }

  /** Adds a job; give it its asks, then {@link #start} it. */
  Job submit(String user, String queue, long[] masterSize) {
    Job job = new Job();
    job.number = ++submitted;
    job.queue = queue;
    job.masterSize = masterSize;
    scheduler.addApplication(job.number, user, queue, 0, "");
    jobs.put(job.number, job);
    return job;
  }

  void start(Job job) {
    job.masterRuns = job.masterSize == null;
    job.lastSeen = 0;
    job.asks.forEach(ask -> ask.running = 0);
    scheduler.startAttempt(job.number, ++job.attempt, job.masterSize);
    speak(job);
  }

  void restart(Job job) {
    laws.disturb();
    scheduler.endAttempt(job.number);
    start(job);
  }

  void remove(Job job) {
    laws.disturb();
    jobs.remove(job.number);
    scheduler.removeApplication(job.number);
  }

  /** Sends the job's whole table of requests. */
  void speak(Job job) {
    if (!job.masterRuns) {
      return;
    }
    scheduler.acknowledge(job.number, job.lastSeen);
    for (Ask ask : job.asks) {
      Request request = new Request();
      if (ask.onlyHost != null) {
        request.set(ask.priority, 0, ask.onlyHost, ask.size, ask.wanted(), true).label(ask.label);
        scheduler.request(job.number, request);
      }
      request.set(ask.priority, 0, "*", ask.size, ask.wanted(), ask.onlyHost == null);
      scheduler.request(job.number, request.label(ask.label).gang(ask.gang));
    }
  }

  void after(long delay, Runnable action) {
    if (delay < FOREVER) {
      events.add(new Event(now + delay, scheduled++, action));
    }
  }

  void runFor(long millis) {
    long end = now + millis;
    settle();
    while (true) {
      long next =
          Math.min(scheduler.nextDeadline(), events.isEmpty() ? end + 1 : events.peek().time);
      now = Math.min(next, end);
      scheduler.advanceTo(now);
      if (next > end) {
        return;
      }
      if (!events.isEmpty() && events.peek().time <= now) {
        events.remove().action.run();
      }
      settle();
    }
  }

  void masterGranted(ContainerKey id, int node) {
    after(
        10,
        () -> {
          Job job = current(id);
          if (job != null && laws.containers.containsKey(id)) {
            scheduler.containerStarted(node, id.job, id.attempt, id.sequence);
            job.masterRuns = true;
            speak(job);
          }
        });
  }

  void masterEnded(ContainerKey id) {
    after(
        0,
        () -> {
          if (current(id) != null) {
            restart(current(id));
          }
        });
  }

  private Job current(ContainerKey id) {
    Job job = jobs.get(id.job);
    return job != null && job.attempt == id.attempt ? job : null;
  }

  private void settle() {
    boolean news;
    int rounds = 0;
    do {
      assertThat(scheduler.schedule(5_000_000)).as("comes to rest").isTrue();
      assertThat(rounds++).as("rounds at one instant").isLessThan(1_000);
      laws.afterPass();
      news = false;
      for (int number; (number = scheduler.pollApplicationWithNews()) != Scheduler.NONE; ) {
        news = true;
        hear(jobs.get(number));
      }
      for (int node; (node = scheduler.pollNodeWithOrders()) != Scheduler.NONE; ) {
        scheduler.drainOrders(node, new Obedience());
      }
    } while (news);
    laws.atRest();
  }

  private void hear(Job job) {
    if (job == null) {
      return;
    }
    scheduler.drainNotices(job.number, new Master(job));
    if (job.asks.stream().allMatch(ask -> ask.unfinished <= 0)) {
      remove(job);
    } else {
      speak(job);
    }
  }

  private void finish(ContainerKey id, int node, int status) {
    if (status == 0 && frozen) {
      after(FaultRun.FREEZE_MILLIS / 3, () -> finish(id, node, 0));
    } else {
      scheduler.containerFinished(node, id.job, id.attempt, id.sequence, status, "");
    }
  }

  private final class Master implements NoticeSink {
    private final Job job;

    Master(Job job) {
      this.job = job;
    }

    @Override
    public boolean granted(long number, ContainerView view, boolean host, boolean rack) {
      Ask ask = job.asks.get(view.priority());
      assertThat(ask.wanted()).as("no grant is extra").isPositive();
      ask.running++;
      ContainerKey id = ContainerKey.of(view);
      int node = view.node();
      after(10, () -> scheduler.containerStarted(node, id.job, id.attempt, id.sequence));
      after(ask.duration.getAsLong(), () -> finish(id, node, 0));
      job.lastSeen = number;
      return true;
    }

    @Override
    public boolean completed(long number, ContainerView view) {
      if (!view.isMaster()) {
        Ask ask = job.asks.get(view.priority());
        ask.running--;
        ask.unfinished -= view.exitStatus() == 0 && !ask.endless ? 1 : 0;
      }
      job.lastSeen = number;
      return true;
    }

    @Override
    public boolean warned(long number, ContainerView view) {
      laws.toldOfWarning(ContainerKey.of(view));
      return true;
    }
  }

  private final class Obedience implements OrderSink {
    @Override
    public boolean stop(ContainerView view, StopReason reason) {
      ContainerKey id = ContainerKey.of(view);
      int node = view.node();
      laws.stopping(id);
      after(100, () -> finish(id, node, reason.exitStatus()));
      return true;
    }

    @Override
    public boolean resize(ContainerView view, long[] size) {
      ContainerKey id = ContainerKey.of(view);
      int node = view.node();
      after(100, () -> scheduler.containerResized(node, id.job, id.attempt, id.sequence));
      return true;
    }
  }
}
