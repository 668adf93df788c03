package dev.heddle.runtime;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Pools of {@linkplain Halt#threads a daemon's threads}, which exist only while there is work. */
public final class Pools {
  private static final long IDLE_SECONDS = 30;

  private Pools() {}

  /** Its queue has no limit, so the caller must have one. */
  public static ThreadPoolExecutor unbounded(String name, int threads) {
    return pool(name, threads, new LinkedBlockingQueue<>());
  }

  /** It rejects a task while so many wait. */
  public static ThreadPoolExecutor bounded(String name, int threads, int mostWaiting) {
    return pool(name, threads, new ArrayBlockingQueue<>(mostWaiting));
  }

  private static ThreadPoolExecutor pool(String name, int threads, BlockingQueue<Runnable> queue) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads, threads, IDLE_SECONDS, TimeUnit.SECONDS, queue, Halt.threads(name));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
