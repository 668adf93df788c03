package dev.heddle.runtime;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.LoggerFactory;

/**
 * Ends the process on a bug. A daemon that has lost a thread, or whose state is half changed, would
 * otherwise go on answering, wrongly. Shutdown hooks do not run, since they would use that state.
 */
public final class Halt {
  /** The process's exit status: {@code EX_SOFTWARE}. */
  public static final int STATUS = 70;

  private Halt() {}

  /** Logs the error and never returns. */
  public static void onBug(Throwable bug) {
    try {
      LoggerFactory.getLogger(Halt.class)
          .error("Halting, after a fault in thread {}", Thread.currentThread().getName(), bug);
    } finally {
      Runtime.getRuntime().halt(STATUS);
    }
  }

  /** Halts if the task throws. Scheduled executors and futures would swallow the exception. */
  public static Runnable guarded(Runnable task) {
    return () -> {
      try {
        task.run();
      } catch (Throwable bug) {
        onBug(bug);
      }
    };
  }

  /** Makes daemon threads, numbered after {@code name}, that halt on an uncaught exception. */
  public static ThreadFactory threads(String name) {
    AtomicInteger count = new AtomicInteger();
    return task -> {
      Thread thread = new Thread(guarded(task), name + "-" + count.incrementAndGet());
      thread.setDaemon(true);
      return thread;
    };
  }
}
