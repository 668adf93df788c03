package dev.heddle.cli;

import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.internal.ContainerReport;
import dev.heddle.protocol.internal.LogChunk;
import dev.heddle.protocol.internal.LogCursor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Reads the output of one node's containers, on a thread that lives while there are any. */
final class NodeTail {
  /** A container that starts meanwhile is not read until the call in progress returns. */
  private static final Duration POLL_WAIT = Duration.ofMillis(200);

  /** How long a node's silence is borne once the application has ended. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private static final int MOST_CONTAINERS_IN_A_CALL = 500;

  private final LogSource node;
  private final LogFollower.Listener listener;
  private final AtomicReference<RuntimeException> failure;
  private final Map<ContainerId, Tail> tails = new LinkedHashMap<>();
  private boolean reading;
  private volatile boolean applicationEnded;
  private volatile long applicationEndedAt;

  private static final class Tail {
    /** Of the files that have not ended. Only the reading thread uses them. */
    final Map<String, LogCursor> cursors = new LinkedHashMap<>();

    volatile ContainerReport report;

    Tail(ContainerReport report) {
      this.report = report;
      for (String file : List.of(LogCursor.STDOUT, LogCursor.STDERR)) {
        cursors.put(file, new LogCursor(report.id(), file, 0));
      }
    }

    boolean ranToItsEnd() {
      return report.state() == ContainerState.COMPLETE && report.exitStatus() >= 0;
    }
  }

  NodeTail(
      LogSource node, LogFollower.Listener listener, AtomicReference<RuntimeException> failure) {
    this.node = node;
    this.listener = listener;
    this.failure = failure;
  }

  synchronized void add(ContainerReport container) {
    tails.put(container.id(), new Tail(container));
    if (!reading) {
      reading = true;
      Thread thread = new Thread(this::read, "heddle-logs-" + container.nodeId());
      thread.setDaemon(true);
      thread.start();
    }
  }

  synchronized void update(ContainerReport container) {
    Tail tail = tails.get(container.id());
    if (tail != null) {
      tail.report = container;
    }
  }

  void applicationEnded() {
    applicationEndedAt = System.nanoTime();
    applicationEnded = true;
  }

  synchronized void awaitDrained() throws InterruptedException {
    while (reading) {
      wait();
    }
  }

  private void read() {
    try {
      long lastAnswer = System.nanoTime();
      boolean answering = true;
      for (List<Tail> batch = nextBatch(); !batch.isEmpty(); batch = nextBatch()) {
        try {
          poll(batch);
          lastAnswer = System.nanoTime();
          answering = true;
        } catch (HeddleException e) {
          if (answering && !batch.stream().allMatch(this::isOver)) {
            listener.unreachable(e.getMessage());
          }
          answering = false;
          giveUpOnSome(batch, e.getMessage(), applicationEnded && outlasted(lastAnswer));
        }
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      failure.compareAndSet(null, e instanceof RuntimeException known ? known : Failure.of("" + e));
      stopReading();
    }
  }

  private void poll(List<Tail> batch) {
    List<LogCursor> cursors = new ArrayList<>();
    batch.forEach(tail -> cursors.addAll(tail.cursors.values()));
    // Judged before the call, so that "absent" cannot mean "not started yet".
    List<Boolean> over = batch.stream().map(this::isOver).toList();
    var chunks = node.read(cursors, POLL_WAIT).iterator();
    for (int i = 0; i < batch.size(); i++) {
      Tail tail = batch.get(i);
      String problem = null;
      for (String file : List.copyOf(tail.cursors.keySet())) {
        LogChunk chunk = chunks.next();
        tail.cursors.put(file, chunk.next());
        if (chunk.cut() > 0) {
          listener.cut(tail.report.id(), file, chunk.cut());
        }
        if (chunk.data().length > 0) {
          listener.output(tail.report.id(), file, chunk.data());
        }
        if (chunk.state() == LogChunk.State.ENDED) {
          tail.cursors.remove(file);
        } else if (chunk.state() == LogChunk.State.ABSENT && over.get(i)) {
          tail.cursors.remove(file);
          problem = tail.ranToItsEnd() ? LogFollower.EXPIRED : null;
        } else if (applicationEnded && !tail.ranToItsEnd() && outlasted(applicationEndedAt)) {
          tail.cursors.remove(file);
          problem = "it has outlived its application";
        }
      }
      if (tail.cursors.isEmpty()) {
        drop(tail, problem);
      }
    }
  }

  private void giveUpOnSome(List<Tail> batch, String why, boolean patienceOver)
      throws InterruptedException {
    boolean anyLeft = false;
    for (Tail tail : batch) {
      if (tail.ranToItsEnd() ? patienceOver : isOver(tail)) {
        drop(tail, why);
      } else {
        anyLeft = true;
      }
    }
    if (anyLeft) {
      Thread.sleep(POLL_WAIT.toMillis());
    }
  }

  private boolean isOver(Tail tail) {
    return applicationEnded || tail.report.state() == ContainerState.COMPLETE;
  }

  private static boolean outlasted(long since) {
    return System.nanoTime() - since > PATIENCE.toNanos();
  }

  private void drop(Tail tail, @Nullable String problem) {
    listener.drained(tail.report.id(), problem);
    synchronized (this) {
      tails.remove(tail.report.id());
    }
  }

  /** Takes the containers in turn, and ends the reading if there is none. */
  private synchronized List<Tail> nextBatch() {
    List<Tail> batch = tails.values().stream().limit(MOST_CONTAINERS_IN_A_CALL).toList();
    for (Tail tail : batch) {
      tails.remove(tail.report.id());
      tails.put(tail.report.id(), tail);
    }
    if (batch.isEmpty()) {
      stopReading();
    }
    return batch;
  }

  private synchronized void stopReading() {
    reading = false;
    notifyAll();
  }
}
