package dev.heddle.resourcemanager;

import dev.heddle.config.LoadedPolicy;
import dev.heddle.config.PlacementSettings;
import dev.heddle.runtime.Halt;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends the process if a policy keeps the scheduler's thread, for nothing can be scheduled, and no
 * node heard, until it returns. It counts its own ticks, not time, so a pause of the whole process
 * counts as one tick.
 */
final class Watchdog implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Watchdog.class);
  private static final int TICKS = 20;

  private final long timeoutMillis;
  private final Thread thread = Halt.threads("rm-watchdog").newThread(this::run);

  /** Odd while the watched thread works. */
  private final AtomicLong turns = new AtomicLong();

  /** The name of the policy that each class belongs to, those being tried out included. */
  private final Map<String, String> policies = new ConcurrentHashMap<>();

  private volatile @Nullable Thread watched;

  Watchdog(Duration timeout) {
    timeoutMillis = timeout.toMillis();
  }

  void start() {
    thread.start();
  }

  /** Call this before the scheduler is given the policy. */
  void introduce(LoadedPolicy policy) {
    for (Class<?> type = policy.policy().getClass();
        type != null && type != Object.class;
        type = type.getSuperclass()) {
      policies.put(type.getName(), policy.name());
    }
  }

  void beginWork() {
    if (!Thread.currentThread().equals(watched)) {
      watched = Thread.currentThread();
    }
    turns.lazySet(turns.getPlain() + 1);
  }

  void endWork() {
    turns.lazySet(turns.getPlain() + 1);
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private void run() {
    long last = 0;
    long stuckTicks = 0;
    try {
      while (true) {
        Thread.sleep(timeoutMillis / TICKS);
        long turn = turns.get();
        stuckTicks = turn == last && turn % 2 == 1 ? stuckTicks + 1 : 0;
        last = turn;
        if (stuckTicks >= TICKS) {
          inspect(stuckTicks == TICKS);
        }
      }
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  private void inspect(boolean first) {
    StackTraceElement[] stack = Objects.requireNonNull(watched).getStackTrace();
    for (StackTraceElement frame : stack) {
      String policy = policies.get(frame.getClassName());
      if (policy != null) {
        Halt.onBug(
            at(
                stack,
                "the policy %s has hung in %s.%s for %d ms (%s)"
                    .formatted(
                        policy,
                        frame.getClassName(),
                        frame.getMethodName(),
                        timeoutMillis,
                        PlacementSettings.POLICY_TIMEOUT)));
      }
    }
    if (first) {
      log.error(
          "The scheduler is held up", at(stack, "one cycle has taken " + timeoutMillis + " ms"));
    }
  }

  private static Throwable at(StackTraceElement[] stack, String message) {
    Throwable where = new IllegalStateException(message);
    where.setStackTrace(stack);
    return where;
  }
}
