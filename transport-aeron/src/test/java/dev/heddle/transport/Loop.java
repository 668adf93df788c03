package dev.heddle.transport;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** Drives an endpoint on a thread of its own, as a daemon would. */
final class Loop implements AutoCloseable {
  private final Endpoint endpoint;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final CompletableFuture<Void> ended;
  private volatile boolean running = true;

  Loop(Endpoint endpoint, IntSupplier poll) {
    this.endpoint = endpoint;
    ended = CompletableFuture.runAsync(() -> drive(poll), task -> new Thread(task).start());
  }

  <T> T call(Supplier<T> task) {
    CompletableFuture<T> result = CompletableFuture.supplyAsync(task, tasks::add);
    endpoint.wakeup();
    return result.orTimeout(60, TimeUnit.SECONDS).join();
  }

  private void drive(IntSupplier poll) {
    try (endpoint) {
      while (running) {
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
          task.run();
        }
        if (poll.getAsInt() + endpoint.flush() == 0) {
          endpoint.idle(1000);
        }
      }
    }
  }

  @Override
  public void close() {
    running = false;
    endpoint.wakeup();
    ended.join();
  }
}
