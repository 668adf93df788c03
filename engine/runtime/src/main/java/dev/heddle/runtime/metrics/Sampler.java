package dev.heddle.runtime.metrics;

import dev.heddle.protocol.HeddleException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads what only one thread may, at a bounded cost to that thread however often it is asked. One
 * question at most waits for the thread, and an answer serves for a hundred times as long as it
 * took to make.
 */
public final class Sampler<T> {
  private static final long PATIENCE_MILLIS = 2_000;
  private static final int REST_PER_WORK = 100;

  /** A pause of the whole process looks like a costly answer, and must not freeze the figures. */
  private static final long LONGEST_REST = TimeUnit.MINUTES.toNanos(1);

  private final Executor owner;
  private final Supplier<T> question;
  private final LongSupplier nanoTime;
  private @Nullable CompletableFuture<Optional<T>> latest;
  private volatile long freshUntil;

  /**
   * @param owner runs a task on that thread, or throws {@link HeddleException} if it is too busy
   */
  public Sampler(Executor owner, Supplier<T> question) {
    this(owner, question, System::nanoTime);
  }

  Sampler(Executor owner, Supplier<T> question, LongSupplier nanoTime) {
    this.owner = owner;
    this.question = question;
    this.nanoTime = nanoTime;
  }

  /** Empty if the thread does not answer soon. It may complete on that thread. */
  public synchronized CompletableFuture<Optional<T>> sample() {
    CompletableFuture<Optional<T>> answer = latest;
    if (answer == null || (answer.isDone() && nanoTime.getAsLong() - freshUntil >= 0)) {
      try {
        answer = ask();
      } catch (HeddleException tooBusy) {
        return CompletableFuture.completedFuture(Optional.empty());
      }
      latest = answer;
    }
    return answer
        .copy()
        .completeOnTimeout(Optional.empty(), PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
  }

  private CompletableFuture<Optional<T>> ask() {
    CompletableFuture<Optional<T>> answer = new CompletableFuture<>();
    owner.execute(
        () -> {
          long began = nanoTime.getAsLong();
          T value = question.get();
          long ended = nanoTime.getAsLong();
          freshUntil = ended + Math.min(LONGEST_REST, (ended - began) * REST_PER_WORK);
          answer.complete(Optional.of(value));
        });
    return answer;
  }
}
