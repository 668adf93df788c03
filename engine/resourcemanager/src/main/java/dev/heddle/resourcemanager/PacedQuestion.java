package dev.heddle.resourcemanager;

import dev.heddle.protocol.HeddleException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A dear question that clients poll, and that only the scheduler's thread can answer. After each
 * answer that thread is left alone for a while, and all who ask meanwhile share the next. So no
 * answer is older than its call, and no amount of polling takes much of the thread's time.
 */
final class PacedQuestion<T> {
  private static final int REST_PER_WORK = 50;
  private static final long LONGEST_REST_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final Commands commands;
  private final Supplier<T> question;

  /** The answer that has been asked for, and not begun. */
  private final AtomicReference<@Nullable CompletableFuture<T>> next = new AtomicReference<>();

  private volatile long restUntil = System.nanoTime();
  private long restNanos;

  PacedQuestion(Commands commands, Supplier<T> question) {
    this.commands = commands;
    this.question = question;
  }

  /** Thread-safe. A refusal comes in the future. */
  CompletableFuture<T> ask() {
    CompletableFuture<T> answer = new CompletableFuture<>();
    CompletableFuture<T> shared = next.compareAndExchange(null, answer);
    if (shared != null) {
      return shared.copy();
    }
    long wait = restUntil - System.nanoTime();
    if (wait <= 0) {
      send(answer);
    } else {
      CompletableFuture.delayedExecutor(wait, TimeUnit.NANOSECONDS, Runnable::run)
          .execute(() -> send(answer));
    }
    return answer.copy();
  }

  private void send(CompletableFuture<T> answer) {
    try {
      var unused = commands.call(this::work).thenAccept(answer::complete);
    } catch (HeddleException busy) {
      next.set(null);
      answer.completeExceptionally(busy);
    }
  }

  private CompletableFuture<T> work() {
    long began = System.nanoTime();
    restUntil = began + restNanos;
    next.set(null);
    T value = question.get();
    long ended = System.nanoTime();
    restNanos = Math.min(LONGEST_REST_NANOS, REST_PER_WORK * (ended - began));
    restUntil = ended + restNanos;
    return CompletableFuture.completedFuture(value);
  }
}
