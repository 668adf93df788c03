package dev.heddle.resourcemanager;

import dev.heddle.core.ContainerView;
import dev.heddle.runtime.AgentThread;
import dev.heddle.runtime.Halt;
import dev.heddle.runtime.metrics.Counter;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jctools.queues.SpscArrayQueue;

/**
 * Carries events from the scheduler's thread to the {@link ReadModel}, and guards that model.
 *
 * <p>The events wait in a bounded ring, which this agent's thread empties. A reader first applies
 * whatever is waiting, so it sees all that happened before its call. The scheduler's thread takes
 * no lock unless the ring is full; it then applies the backlog itself, so it slows down and nothing
 * is lost.
 */
final class Feed implements AgentThread.Agent {
  /** In events. */
  static final int CAPACITY = 1 << 16;

  private static final long IDLE_MILLIS = 200;

  /** While events keep coming, the agent lets them gather this long, whoever would wake it. */
  private static final long GATHER_NANOS = 2_000_000;

  /** The rows of this many events are fetched from memory side by side, before any is applied. */
  private static final int BATCH = 64;

  /** A rare event. It must capture only what no longer changes. */
  interface Change {
    void applyTo(ReadModel model);
  }

  /** How often the scheduler's thread has had to apply the backlog itself. */
  final Counter stalls = new Counter();

  private final ReadModel model;
  private final int capacity;
  private final SpscArrayQueue<Object> attachments;
  private final Semaphore wakeups = new Semaphore(0);
  private final AtomicInteger watchers = new AtomicInteger();

  // The scheduler's side.
  private final FeedEvent written;
  private final AtomicLong published = new AtomicLong();
  private long roomUntil;
  private boolean changed;
  private long wokenAt;

  // The side of whoever holds the lock.
  private final FeedEvent read;
  private volatile long applied;
  private long appliedWhenIdle;

  /** The capacity must be a power of two. */
  Feed(ReadModel model, int resourceTypes, int capacity) {
    this.model = model;
    this.capacity = capacity;
    written = new FeedEvent(capacity, resourceTypes);
    attachments = new SpscArrayQueue<>(capacity);
    read = written.copy();
  }

  // On the scheduler's thread.

  void post(Change change) {
    next().setChange();
    attachments.add(change);
    publish(true);
  }

  void heartbeat(int node, long time, long skew, long memoryMb, int millicores) {
    next().setHeartbeat(node, time, skew, memoryMb, millicores);
    publish(false);
  }

  void progress(int application, float progress) {
    next().setProgress(application, progress);
    publish(false);
  }

  void granted(ContainerView container, long time) {
    next().setContainer(FeedEvent.GRANTED, container, time);
    publish(true);
  }

  void started(ContainerView container) {
    next().setId(FeedEvent.STARTED, container);
    publish(true);
  }

  void resized(ContainerView container) {
    next().setContainer(FeedEvent.RESIZED, container, System.currentTimeMillis());
    publish(true);
  }

  void completed(ContainerView container, long time) {
    String diagnostics = container.diagnostics();
    next().setCompletion(container, time, !diagnostics.isEmpty());
    if (!diagnostics.isEmpty()) {
      attachments.add(diagnostics);
    }
    publish(true);
  }

  /** Wakes the agent only if a client may be waiting for a change, or the ring is filling up. */
  void endCycle() {
    if ((changed && watchers.get() > 0) || published.getPlain() - wokenAt > capacity / 8) {
      wokenAt = published.getPlain();
      wakeup();
    }
    changed = false;
  }

  // On any thread.

  /** Asks the model, once it is up to date. The answer must not be a part of the model. */
  synchronized <T> T read(Function<ReadModel, T> question) {
    catchUp();
    return question.apply(model);
  }

  /** How many clients are waiting for a change. */
  int watchers() {
    return watchers.get();
  }

  void addWatchers(int count) {
    watchers.addAndGet(count);
    if (count > 0) {
      // An event may have come since the watcher looked, and before it was counted.
      wakeup();
    }
  }

  @Override
  public void wakeup() {
    wakeups.release();
  }

  // On the agent's thread.

  /** Reports no work, so that events gather into batches while the agent waits. */
  @Override
  public int doWork() {
    catchUp();
    return 0;
  }

  @Override
  public void idle() {
    if (applied != appliedWhenIdle) {
      appliedWhenIdle = applied;
      LockSupport.parkNanos(GATHER_NANOS);
    }
    try {
      if (wakeups.tryAcquire(IDLE_MILLIS, TimeUnit.MILLISECONDS)) {
        wakeups.drainPermits();
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException("the readers' thread was interrupted", e);
    }
  }

  /** Where there is room for an event, there is room for its attachment. */
  private FeedEvent next() {
    long position = published.getPlain();
    if (position == roomUntil) {
      if (position - applied == capacity) {
        stalls.increment();
        catchUp();
      }
      roomUntil = applied + capacity;
    }
    return written.at(position);
  }

  private void publish(boolean mayBeAwaited) {
    published.setRelease(published.getPlain() + 1);
    changed |= mayBeAwaited;
  }

  private synchronized void catchUp() {
    try {
      for (long from = applied, end = published.get(); from < end; ) {
        long to = Math.min(end, from + BATCH);
        model.prepare(read, from, to);
        for (; from < to; from++) {
          apply(read.at(from));
        }
        applied = to;
      }
    } catch (RuntimeException bug) {
      // A reader's thread would answer 500, and go on with half an event applied.
      Halt.onBug(bug);
    }
  }

  private void apply(FeedEvent event) {
    switch (event.kind()) {
      case FeedEvent.CHANGE -> model.apply((Change) attachments.remove());
      case FeedEvent.HEARTBEAT -> model.nodes.heard(event);
      case FeedEvent.PROGRESS -> model.progress(event.application(), event.progress());
      case FeedEvent.GRANTED -> model.granted(event);
      case FeedEvent.STARTED -> model.started(event);
      case FeedEvent.RESIZED -> model.resized(event);
      case FeedEvent.COMPLETED ->
          model.completed(event, event.hasDiagnostics() ? (String) attachments.remove() : "");
      default -> throw new IllegalStateException("unknown kind of event: " + event.kind());
    }
  }
}
