package dev.heddle.resourcemanager;

import dev.heddle.core.RefusedException;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jctools.queues.MpscArrayQueue;

/** How other threads reach the scheduler's: a bounded queue that loses nothing. */
final class Commands {
  static final int CAPACITY = 4096;

  private final MpscArrayQueue<Runnable> queue;
  private final Runnable wakeup;
  private final Executor replies;
  private final LongAdder refused = new LongAdder();

  Commands(int capacity, Runnable wakeup, Executor replies) {
    this.queue = new MpscArrayQueue<>(capacity);
    this.wakeup = wakeup;
    this.replies = replies;
  }

  /**
   * Runs a client's command, or refuses it at once if the queue is full. The answer comes on
   * another thread than the scheduler's.
   */
  <T> CompletableFuture<T> call(Supplier<CompletableFuture<T>> command) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    CompletableFuture<T> handedOver = answer.whenCompleteAsync((value, failure) -> {}, replies);
    offer(() -> run(command, answer));
    return handedOver;
  }

  /** Queues a task, or refuses it at once if the queue is full. */
  void offer(Runnable task) {
    if (!queue.offer(task)) {
      refused.increment();
      throw new HeddleException(
          Kind.UNAVAILABLE,
          "the ResourceManager has "
              + queue.capacity()
              + " calls waiting, and has not taken this one; try again shortly");
    }
    wakeup.run();
  }

  int waiting() {
    return queue.size();
  }

  long refused() {
    return refused.sum();
  }

  /** Queues a result of the ResourceManager's own work, and waits for room if need be. */
  void put(Runnable result) throws InterruptedException {
    while (!queue.offer(result)) {
      Thread.sleep(1);
    }
    wakeup.run();
  }

  /** On the scheduler's thread. */
  int drain(int limit) {
    int done = 0;
    for (Runnable next; done < limit && (next = queue.poll()) != null; done++) {
      next.run();
    }
    return done;
  }

  private static <T> void run(Supplier<CompletableFuture<T>> command, CompletableFuture<T> answer) {
    try {
      var unused = command.get().thenAccept(answer::complete);
    } catch (HeddleException refusal) {
      answer.completeExceptionally(refusal);
    } catch (RefusedException refusal) {
      answer.completeExceptionally(
          new HeddleException(Kind.INVALID, String.valueOf(refusal.getMessage())));
    }
  }
}
