package dev.heddle.resourcemanager;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.runtime.Halt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/** Clients' calls that wait for an application to change. They hold no thread meanwhile. */
final class LongPolls {
  static final long MAX_WAIT_MILLIS = 60_000;
  static final int MAX_WAITING = 10_000;

  private final Feed feed;
  private final ScheduledExecutorService replies;

  LongPolls(Feed feed, ScheduledExecutorService replies) {
    this.feed = feed;
    this.replies = replies;
  }

  /** Answers once the application has ended, or {@code changed} holds, or the time is up. */
  <T> CompletableFuture<T> when(
      ApplicationId id,
      Predicate<ApplicationRecord> changed,
      long millis,
      BiFunction<ReadModel, ApplicationRecord, T> answer) {
    if (millis < 0 || millis > MAX_WAIT_MILLIS) {
      throw new HeddleException(
          Kind.INVALID, "the wait must be from 0 to " + MAX_WAIT_MILLIS + " ms, not " + millis);
    }
    Predicate<ApplicationRecord> isDue = changed.or(record -> record.state().isFinal());
    return feed.read(
        model -> {
          ApplicationRecord record = model.find(id);
          if (millis == 0 || isDue.test(record)) {
            return CompletableFuture.completedFuture(answer.apply(model, record));
          }
          return watch(record, isDue, millis)
              .thenApply(signal -> feed.read(later -> answer.apply(later, record)));
        });
  }

  /** Called with the model in hand. The future completes without it. */
  private CompletableFuture<Boolean> watch(
      ApplicationRecord record, Predicate<ApplicationRecord> isDue, long millis) {
    if (feed.watchers() >= MAX_WAITING) {
      throw new HeddleException(
          Kind.UNAVAILABLE, MAX_WAITING + " calls are waiting already; ask without a wait");
    }
    CompletableFuture<Boolean> signal = new CompletableFuture<>();
    record.watch(new ApplicationRecord.Watch(isDue, signal));
    feed.addWatchers(1);
    Runnable timeUp =
        () -> {
          feed.read(model -> record.dropWatches(watch -> watch.signal() == signal));
          signal.complete(false);
        };
    Future<?> timer = replies.schedule(Halt.guarded(timeUp), millis, TimeUnit.MILLISECONDS);
    return signal.whenCompleteAsync(
        (changed, failure) -> {
          timer.cancel(false);
          feed.addWatchers(-1);
        },
        replies);
  }
}
