package dev.heddle.resourcemanager;

import dev.heddle.core.ContainerView;
import dev.heddle.runtime.AgentThread;
import dev.heddle.runtime.Halt;
import dev.heddle.runtime.metrics.Counter;
import java.nio.ByteBuffer;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.MessageHandler;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;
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
  /** In bytes: some 70,000 events. */
  static final int CAPACITY = 4 << 20;

  private static final long IDLE_MILLIS = 200;

  // Frequent events are bytes. A change, or a completion's diagnostics, is the next attachment.
  private static final int CHANGE = 1;
  private static final int HEARTBEAT = 2;
  private static final int PROGRESS = 3;
  private static final int GRANTED = 4;
  private static final int STARTED = 5;
  private static final int COMPLETED = 6;
  private static final int RESIZED = 7;

  /** A rare event. It must capture only what no longer changes. */
  interface Change {
    void applyTo(ReadModel model);
  }

  /** How often the scheduler's thread has had to apply the backlog itself. */
  final Counter stalls = new Counter();

  private final ReadModel model;
  private final RingBuffer ring;
  private final SpscArrayQueue<Object> attachments;
  private final Semaphore wakeups = new Semaphore(0);
  private final FeedEvent written;
  private final FeedEvent read;
  private final MessageHandler handler = this::apply;
  private final AtomicInteger watchers = new AtomicInteger();
  private boolean changed;
  private long wokenAt;

  Feed(ReadModel model, int resourceTypes, int capacity) {
    this.model = model;
    ByteBuffer memory = ByteBuffer.allocateDirect(capacity + RingBufferDescriptor.TRAILER_LENGTH);
    ring = new OneToOneRingBuffer(new UnsafeBuffer(memory));
    attachments = new SpscArrayQueue<>(capacity / 256);
    written = new FeedEvent(resourceTypes);
    read = new FeedEvent(resourceTypes);
  }

  // On the scheduler's thread.

  void post(Change change) {
    attach(change);
    write(CHANGE, 0);
    changed = true;
  }

  void heartbeat(int node, long time, long skew, long memoryMb, int millicores) {
    write(HEARTBEAT, written.ofHeartbeat(node, time, skew, memoryMb, millicores));
  }

  void progress(int application, float progress) {
    write(PROGRESS, written.ofProgress(application, progress));
  }

  void granted(ContainerView container, long time) {
    changed = true;
    write(GRANTED, written.ofContainer(container, time, container.priority(), false));
  }

  void started(ContainerView container) {
    changed = true;
    write(STARTED, written.ofId(container));
  }

  void resized(ContainerView container) {
    changed = true;
    write(RESIZED, written.ofContainer(container, 0, 0, false));
  }

  void completed(ContainerView container, long time) {
    String diagnostics = container.diagnostics();
    if (!diagnostics.isEmpty()) {
      attach(diagnostics);
    }
    int status = container.exitStatus();
    changed = true;
    write(COMPLETED, written.ofContainer(container, time, status, !diagnostics.isEmpty()));
  }

  /** Wakes the agent only if a client may be waiting for a change, or the ring is filling up. */
  void endCycle() {
    if ((changed && watchers.get() > 0)
        || ring.producerPosition() - wokenAt > ring.capacity() / 8) {
      wokenAt = ring.producerPosition();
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
    try {
      if (wakeups.tryAcquire(IDLE_MILLIS, TimeUnit.MILLISECONDS)) {
        wakeups.drainPermits();
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException("the readers' thread was interrupted", e);
    }
  }

  private void attach(Object attachment) {
    while (!attachments.offer(attachment)) {
      stalls.increment();
      catchUp();
    }
  }

  private void write(int type, int length) {
    while (!ring.write(type, written.bytes, 0, length)) {
      stalls.increment();
      catchUp();
    }
  }

  private synchronized void catchUp() {
    try {
      for (long end = ring.producerPosition(); ring.consumerPosition() < end; ) {
        if (ring.read(handler) == 0) {
          Thread.onSpinWait();
        }
      }
    } catch (RuntimeException bug) {
      // A reader's thread would answer 500, and go on with half an event applied.
      Halt.onBug(bug);
    }
  }

  private void apply(int type, DirectBuffer buffer, int offset, int length) {
    FeedEvent event = read;
    buffer.getBytes(offset, event.bytes, 0, length);
    switch (type) {
      case CHANGE -> ((Change) attachments.remove()).applyTo(model);
      case HEARTBEAT -> model.nodes.heard(event);
      case PROGRESS -> model.progress(event.application(), event.progress());
      case GRANTED -> model.granted(event);
      case STARTED -> model.started(event);
      case RESIZED -> model.resized(event);
      case COMPLETED ->
          model.completed(event, event.hasAttachment() ? (String) attachments.remove() : "");
      default -> throw new IllegalStateException("unknown event type " + type);
    }
  }
}
