package dev.heddle.nodemanager;

import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/** How other threads reach the agent's. */
final class Mailbox {
  private static final int MAX_CALLS = 1024;
  private static final int BATCH = 256;

  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final Semaphore calls = new Semaphore(MAX_CALLS);
  private final Runnable wakeup;
  private volatile boolean closed;

  Mailbox(Runnable wakeup) {
    this.wakeup = wakeup;
  }

  /** Never refuses: it is for the node's own events, of which each container has a few. */
  void post(Runnable task) {
    tasks.add(task);
    if (!closed) {
      wakeup.run();
    }
  }

  /** Has the agent answer a client, now or later; refuses if too many await their answers. */
  <T> CompletableFuture<T> call(Consumer<CompletableFuture<T>> task) {
    if (closed || !calls.tryAcquire()) {
      throw new HeddleException(
          Kind.UNAVAILABLE,
          closed ? "the node is shutting down" : "the node has " + MAX_CALLS + " calls waiting");
    }
    CompletableFuture<T> answer = new CompletableFuture<>();
    post(() -> task.accept(answer));
    return answer.whenComplete((value, failure) -> calls.release());
  }

  /** Runs a batch of tasks on the agent's thread, and returns how many. */
  int drain() {
    for (int count = 0; count < BATCH; count++) {
      Runnable task = tasks.poll();
      if (task == null) {
        return count;
      }
      task.run();
    }
    return BATCH;
  }

  void close() {
    closed = true;
  }
}
