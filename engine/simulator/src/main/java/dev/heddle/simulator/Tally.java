package dev.heddle.simulator;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What happened in one queue, or in the whole cluster. A queue's also tells the cluster's. */
final class Tally {
  /** For each container that ran to its end, all the time that it spent waiting. */
  final Durations waits = new Durations();

  /** For each job that ran whole, from its arrival to its last container's end. */
  final Durations jobTimes = new Durations();

  final Gauge waiting = new Gauge();
  private final Gauge[] held =
      Stream.generate(Gauge::new).limit(Size.RESOURCES).toArray(Gauge[]::new);
  private final @Nullable Tally whole;

  long jobs;
  long rejectedJobs;
  long requested;
  long unsatisfiable;
  long preempted;
  double lostMillis;
  long lastEndMillis;

  /** Summed over the containers that ran to their end. */
  Size granted = Size.ZERO;

  Tally(@Nullable Tally whole) {
    this.whole = whole;
  }

  Gauge held(int resource) {
    return held[resource];
  }

  long allocated() {
    return waits.count();
  }

  void arrived(Job job, boolean rejected) {
    for (Tally tally = this; tally != null; tally = tally.whole) {
      tally.jobs++;
      tally.rejectedJobs += rejected ? 1 : 0;
      tally.requested += job.containers();
    }
  }

  void refused(long containers) {
    for (Tally tally = this; tally != null; tally = tally.whole) {
      tally.unsatisfiable += containers;
    }
  }

  /** More containers wait, or fewer. */
  void queued(long containers, long now) {
    for (Tally tally = this; tally != null; tally = tally.whole) {
      tally.waiting.add(containers, now);
    }
  }

  void started(Size size, long now) {
    for (Tally tally = this; tally != null; tally = tally.whole) {
      tally.waiting.add(-1, now);
      tally.hold(size, 1, now);
    }
  }

  void ended(Size size, long waitedMillis, long now) {
    for (Tally tally = this; tally != null; tally = tally.whole) {
      tally.hold(size, -1, now);
      tally.waits.add(waitedMillis);
      tally.granted = tally.granted.plus(size);
      tally.lastEndMillis = now;
    }
  }

  void preempted(Size size, long ranMillis, long now) {
    for (Tally tally = this; tally != null; tally = tally.whole) {
      tally.hold(size, -1, now);
      tally.waiting.add(1, now);
      tally.preempted++;
      tally.lostMillis += (double) ranMillis;
    }
  }

  void jobEnded(long tookMillis) {
    for (Tally tally = this; tally != null; tally = tally.whole) {
      tally.jobTimes.add(tookMillis);
    }
  }

  private void hold(Size size, int sign, long now) {
    for (int resource = 0; resource < Size.RESOURCES; resource++) {
      held[resource].add(sign * size.get(resource), now);
    }
  }
}
