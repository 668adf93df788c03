package dev.heddle.simulator;

import dev.heddle.core.Limits;
import dev.heddle.core.QueueStatus;
import dev.heddle.core.RefusedException;
import dev.heddle.core.Scheduler;
import dev.heddle.core.SchedulerListener;
import dev.heddle.core.StopReason;
import dev.heddle.core.Timeouts;
import dev.heddle.simulator.Master.Ask;
import dev.heddle.simulator.Master.Container;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;

/** Plays the nodes and the ApplicationMasters round the scheduler, jumping from event to event. */
final class Simulation {
  /** How long jobs may wait on an empty cluster, while the scheduler still has timers running. */
  private static final long PATIENCE_MILLIS = Duration.ofDays(7).toMillis();

  /** Preemptions, for each container that ran at once, with no job arriving and no task ending. */
  private static final int THRASHING = 100;

  /** No sum of times overflows below this. */
  private static final long END_OF_TIME = 1L << 58;

  final Tally total = new Tally(null);
  final Map<String, Tally> byQueue = new HashMap<>();
  final Refusals refusals = new Refusals();

  private final Stage stage;
  private final Scheduler scheduler;
  private final Rehearsal rehearsal;
  private final Audit audit;
  private final Inbox inbox;
  private final List<String> notes;

  /** Oldest first. */
  private final Map<Integer, Master> masters = new LinkedHashMap<>();

  /** Asks whose counts the scheduler has yet to hear. */
  private final Set<Ask> unsent = new LinkedHashSet<>();

  /** A container that was preempted stays here until it comes first. */
  private final PriorityQueue<Container> running = new PriorityQueue<>();

  private long now;
  private long busyAt;
  private int applications;
  private int mostRunning;
  private long fruitlessPreemptions;

  Simulation(Setup setup, List<Node> nodes, List<String> notes) {
    this.notes = notes;
    stage =
        new Stage(
            setup,
            nodes,
            new SchedulerListener() {
              @Override
              public void policyFailed(Throwable cause) {
                notes.add(
                    "The policy failed, so jobs were then served in order of arrival: " + cause);
              }
            });
    scheduler = stage.scheduler;
    rehearsal = new Rehearsal(setup, nodes);
    audit = new Audit(nodes, setup::counts);
    inbox = new Inbox(setup);
  }

  List<QueueStatus> leaves() {
    return stage.leaves();
  }

  /** Runs jobs, which are in order of arrival, until each container has run or been refused. */
  void run(List<Entry> entries) {
    int next = 0;
    while (next < entries.size() || !masters.isEmpty()) {
      scheduler.advanceTo(now);
      endWhatIsDue();
      for (; next < entries.size() && entries.get(next).job().arrivalMillis() <= now; next++) {
        submit(entries.get(next));
      }
      settle();
      long nextEnd = nextEnd();
      long deadline = scheduler.nextDeadline();
      if (nextEnd != Timeouts.NEVER || masters.isEmpty()) {
        busyAt = now;
      } else if (deadline - busyAt > PATIENCE_MILLIS) {
        abandon(masters.values().iterator().next());
        continue;
      }
      long nextArrival =
          next < entries.size() ? entries.get(next).job().arrivalMillis() : Timeouts.NEVER;
      now = Math.max(now, Math.min(Math.min(nextArrival, nextEnd), deadline));
    }
    var left = scheduler.census();
    if (left.applications() + left.containers() + left.asks() + left.places() != 0) {
      throw new IllegalStateException("the scheduler came to rest with " + left);
    }
  }

  private void submit(Entry entry) {
    Job job = entry.job();
    busyAt = now;
    fruitlessPreemptions = 0;
    String leaf;
    try {
      leaf = scheduler.place(entry);
    } catch (RefusedException e) {
      Tally tally = entry.leaf().isEmpty() ? total : tallyOf(entry.leaf());
      tally.arrived(job, true);
      refuse(job, tally, job.containers(), "rejected: " + e.getMessage());
      return;
    }
    Tally tally = tallyOf(leaf);
    tally.arrived(job, false);
    List<Tasks> possible = new ArrayList<>();
    for (Tasks tasks : job.tasks()) {
      Optional<String> never = rehearsal.whyNever(entry, leaf, tasks);
      if (never.isPresent()) {
        refuse(job, tally, tasks.count(), never.get());
      } else {
        possible.add(tasks);
      }
    }
    if (!possible.isEmpty()) {
      Master master = new Master(++applications, job, possible, tally);
      masters.put(master.application, master);
      stage.start(master.application, entry, leaf);
      unsent.addAll(master.nextPhase(now));
    }
  }

  /** Schedules until nothing more happens at this instant. */
  private void settle() {
    boolean again = true;
    while (again) {
      sendAsks();
      scheduler.schedule(Long.MAX_VALUE);
      boolean granted = startGrants();
      again = obeyOrders() || (granted && !unsent.isEmpty());
    }
  }

  private void sendAsks() {
    for (Iterator<Ask> asks = unsent.iterator(); asks.hasNext(); asks.remove()) {
      Ask ask = asks.next();
      try {
        stage.ask(ask.master.application, ask.id, ask.need, ask.waiting);
      } catch (RefusedException e) {
        // The rehearsal took it, so the scheduler is only full for now.
        String note =
            Words.format(
                "More than %,d container sizes were in use at once, so some queued outside the scheduler.",
                Limits.SHAPES);
        if (!notes.contains(note)) {
          notes.add(note);
        }
        return;
      }
    }
  }

  private boolean startGrants() {
    boolean any = false;
    for (int application = scheduler.pollApplicationWithNews();
        application != Scheduler.NONE;
        application = scheduler.pollApplicationWithNews()) {
      Master master = masters.get(application);
      if (master == null) {
        continue;
      }
      inbox.lastSeen = 0;
      scheduler.drainNotices(application, inbox);
      scheduler.acknowledge(application, inbox.lastSeen);
      for (Inbox.Grant grant : inbox.grants) {
        start(master, grant);
      }
      for (Inbox.Grant grant : inbox.grants) {
        Ask ask = master.asks.get(grant.ask());
        if (ask.need.gang() && ask.waiting > 0) {
          throw new IllegalStateException(master.job.name() + " was granted part of a gang");
        }
        if (ask.waiting == 0 && !ask.need.host().isEmpty()) {
          // A grant elsewhere leaves the host's row standing, and its master must cancel it.
          unsent.add(ask);
        }
      }
      any |= !inbox.grants.isEmpty();
      inbox.grants.clear();
    }
    return any;
  }

  private void start(Master master, Inbox.Grant grant) {
    Ask ask = master.asks.get(grant.ask());
    Master.Batch task = ask.take();
    if (now + task.runMillis > END_OF_TIME) {
      throw new ReplayException(
          "the replay would last for millions of years: check the trace's units");
    }
    audit.started(master.job.name(), ask.need, grant.size(), stage.indexOf(grant.node()));
    master.tally.started(grant.size(), now);
    scheduler.containerStarted(grant.node(), master.application, Stage.ATTEMPT, grant.sequence());
    Container container =
        new Container(
            ask,
            grant.sequence(),
            grant.node(),
            grant.size(),
            now - task.askedAt,
            now,
            now + task.runMillis);
    master.running.put(grant.sequence(), container);
    running.add(container);
    mostRunning = Math.max(mostRunning, running.size());
  }

  /** Stops what is preempted, at once, and queues its work again. Returns whether there was any. */
  private boolean obeyOrders() {
    for (int node = scheduler.pollNodeWithOrders();
        node != Scheduler.NONE;
        node = scheduler.pollNodeWithOrders()) {
      scheduler.drainOrders(node, inbox);
    }
    if (inbox.stops.isEmpty()) {
      return false;
    }
    for (Inbox.Stop stop : inbox.stops) {
      Master master = masters.get(stop.application());
      Container victim = master == null ? null : master.running.get(stop.sequence());
      if (victim == null) {
        // It was taken before its master had heard of it.
        scheduler.containerFinished(
            stop.node(), stop.application(), Stage.ATTEMPT, stop.sequence(), 0, "");
      } else {
        preempt(victim);
      }
    }
    inbox.stops.clear();
    if (fruitlessPreemptions > (long) THRASHING * mostRunning) {
      throw new IllegalStateException("preemption goes on and on, and no container ends");
    }
    return true;
  }

  private void preempt(Container container) {
    Ask ask = container.ask();
    stop(container, StopReason.PREEMPTED.exitStatus());
    ask.master.tally.preempted(container.size(), now - container.startedAt(), now);
    ask.retry(container, now);
    unsent.add(ask);
    fruitlessPreemptions++;
  }

  private void endWhatIsDue() {
    while (nextEnd() <= now) {
      Container container = running.remove();
      Master master = container.ask().master;
      stop(container, 0);
      master.tally.ended(container.size(), container.waitedMillis(), now);
      fruitlessPreemptions = 0;
      busyAt = now;
      if (!master.taskEnded()) {
        continue;
      }
      if (master.left() > 0) {
        unsent.addAll(master.nextPhase(now));
      } else {
        remove(master);
        if (master.hasAllItsTasks()) {
          master.tally.jobEnded(now - master.job.arrivalMillis());
        }
      }
    }
  }

  private long nextEnd() {
    for (Container first = running.peek(); first != null; first = running.peek()) {
      if (first.ask().master.running.containsKey(first.sequence())) {
        return first.endsAt();
      }
      running.remove();
    }
    return Timeouts.NEVER;
  }

  private void stop(Container container, int exitStatus) {
    Master master = container.ask().master;
    master.running.remove(container.sequence());
    audit.ended(container.size(), stage.indexOf(container.node()));
    scheduler.containerFinished(
        container.node(), master.application, Stage.ATTEMPT, container.sequence(), exitStatus, "");
  }

  /** Gives up on a job that could run alone, but is not served although nothing runs. */
  private void abandon(Master master) {
    String reason = "stuck on an idle cluster: " + scheduler.why(master.application).text();
    refuse(master.job, master.tally, master.left(), reason);
    master.tally.queued(-master.asks.stream().mapToLong(ask -> ask.waiting).sum(), now);
    remove(master);
    busyAt = now;
  }

  private void remove(Master master) {
    masters.remove(master.application);
    master.asks.forEach(unsent::remove);
    scheduler.removeApplication(master.application);
  }

  private void refuse(Job job, Tally tally, long containers, String reason) {
    tally.refused(containers);
    refusals.add(reason, containers, job);
  }

  private Tally tallyOf(String leaf) {
    return byQueue.computeIfAbsent(leaf, unused -> new Tally(total));
  }
}
