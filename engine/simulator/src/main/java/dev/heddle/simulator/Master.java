package dev.heddle.simulator;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.agrona.collections.Long2ObjectHashMap;

/** What a job's ApplicationMaster would remember: which of its tasks wait, and which run. */
final class Master {
  /** Tasks that have waited since the same time, and will run equally long. */
  static final class Batch {
    final long runMillis;
    final long askedAt;
    private int count;

    private Batch(long runMillis, long askedAt, int count) {
      this.runMillis = runMillis;
      this.askedAt = askedAt;
      this.count = count;
    }
  }

  /** The tasks of one phase that need the same, which are one ask to the scheduler. */
  static final class Ask {
    final Master master;
    final int id;
    final Need need;
    private final Deque<Batch> batches = new ArrayDeque<>();
    int waiting;

    private Ask(Master master, int id, Need need) {
      this.master = master;
      this.id = id;
      this.need = need;
    }

    /** Gives the next waiting task a container. */
    Batch take() {
      Batch batch = batches.peek();
      if (batch == null) {
        throw new IllegalStateException(master.job.name() + " was granted more than it asked for");
      }
      if (--batch.count == 0) {
        batches.remove();
      }
      waiting--;
      return batch;
    }

    /** A task that lost its container goes first, and keeps the wait that it has had. */
    void retry(Container lost, long now) {
      batches.addFirst(new Batch(lost.endsAt - lost.startedAt, now - lost.waitedMillis, 1));
      waiting++;
    }
  }

  /** A task that runs. The earliest end comes first. */
  record Container(
      Ask ask, long sequence, int node, Size size, long waitedMillis, long startedAt, long endsAt)
      implements Comparable<Container> {
    @Override
    public int compareTo(Container other) {
      int order = Long.compare(endsAt, other.endsAt);
      order =
          order != 0
              ? order
              : Integer.compare(ask.master.application, other.ask.master.application);
      return order != 0 ? order : Long.compare(sequence, other.sequence);
    }
  }

  final int application;
  final Job job;
  final Tally tally;
  final List<Ask> asks = new ArrayList<>();
  final Long2ObjectHashMap<Container> running = new Long2ObjectHashMap<>();
  private final List<Tasks> tasks;
  private int phase = -1;
  private long leftInPhase;
  private long left;

  /** The tasks are those of the job that can run. */
  Master(int application, Job job, List<Tasks> tasks, Tally tally) {
    this.application = application;
    this.job = job;
    this.tasks = tasks;
    this.tally = tally;
    left = tasks.stream().mapToLong(Tasks::count).sum();
  }

  /** Starts the next phase, and returns its asks. */
  List<Ask> nextPhase(long now) {
    phase = tasks.stream().mapToInt(Tasks::phase).filter(each -> each > phase).min().orElseThrow();
    int first = asks.size();
    Map<Need, Ask> byNeed = new HashMap<>();
    for (Tasks each : tasks) {
      if (each.phase() == phase) {
        Ask ask = byNeed.computeIfAbsent(each.need(), this::newAsk);
        ask.batches.add(new Batch(each.runMillis(), now, each.count()));
        ask.waiting += each.count();
        leftInPhase += each.count();
      }
    }
    tally.queued(leftInPhase, now);
    return asks.subList(first, asks.size());
  }

  private Ask newAsk(Need need) {
    Ask ask = new Ask(this, asks.size(), need);
    asks.add(ask);
    return ask;
  }

  /** A task has run to its end. Returns whether that ends its phase. */
  boolean taskEnded() {
    left--;
    return --leftInPhase == 0;
  }

  /** The tasks of all phases that have yet to end. */
  long left() {
    return left;
  }

  boolean hasAllItsTasks() {
    return tasks.size() == job.tasks().size();
  }
}
