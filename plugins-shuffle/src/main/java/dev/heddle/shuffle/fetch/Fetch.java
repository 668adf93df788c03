package dev.heddle.shuffle.fetch;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Brings one segment of each map to a sink, from wherever the outputs are offered. */
public final class Fetch<T> implements AutoCloseable {
  /** What each fetcher holds, off the heap. */
  public static final int BYTES_PER_FETCHER = Connection.INBOX_BYTES;

  final Partition partition;
  final FetchSettings settings;

  private final Sink<T> sink;
  private final Agenda<T> agenda;
  private final Map<Thread, Fetcher<T>> fetchers = new HashMap<>();
  private int missing;
  private boolean stopped;
  private @Nullable Throwable failure;

  public Fetch(Partition partition, FetchSettings settings, Sink<T> sink) {
    this.partition = partition;
    this.settings = settings;
    this.sink = sink;
    agenda = new Agenda<>(settings.retryMillis());
    missing = partition.maps();
  }

  /** Replaces any earlier offer for that map. It never blocks. */
  public void offer(int map, String name, String host, int port, T output) {
    offer(map, name, host, port, "", output);
  }

  /** The same, over TLS if there is a pin. */
  public synchronized void offer(
      int map, String name, String host, int port, String pin, T output) {
    Objects.checkIndex(map, partition.maps());
    int services =
        agenda.offer(
            new Agenda.Wanted<>(map, name, output),
            InetSocketAddress.createUnresolved(host, port),
            pin);
    if (!stopped && fetchers.size() < Math.min(services, settings.fetchers())) {
      Fetcher<T> fetcher = new Fetcher<>(this, agenda, sink);
      Thread thread = new Thread(fetcher, "shuffle-fetch-" + fetchers.size());
      thread.setDaemon(true);
      fetchers.put(thread, fetcher);
      thread.start();
    }
  }

  /** Stops seeking that output, unless it has been fetched. */
  public void withdraw(int map, String name) {
    agenda.withdraw(map, name);
  }

  /** Does without a map that has failed for good. */
  public void skip(int map) {
    if (agenda.claim(map)) {
      settle();
    }
  }

  public synchronized int missing() {
    return missing;
  }

  /** Returns true, with the fetchers ended, if every map is there within that time. */
  public boolean await(long millis) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    synchronized (this) {
      while (failure == null && missing > 0) {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
          return false;
        }
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    }
    // Without an interrupt, as one that is fetching a spare copy may be spilling the others.
    for (Thread thread : stop()) {
      if (!hasFailed()) {
        thread.join();
      }
    }
    synchronized (this) {
      if (failure != null) {
        String reason = failure.getClass() == IOException.class ? failure.getMessage() : null;
        throw new IOException(
            "the shuffle of " + partition + " failed: " + (reason != null ? reason : failure),
            failure);
      }
    }
    return true;
  }

  /** Returns once the sink will not be called again. */
  @Override
  public void close() {
    fail(new IOException("it has been closed"));
    List<Thread> threads = stop();
    threads.forEach(Thread::interrupt);
    boolean interrupted = false;
    for (Thread thread : threads) {
      while (thread.isAlive() && !thread.equals(Thread.currentThread())) {
        try {
          thread.join();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Makes {@link #await} throw. */
  public synchronized void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
    notifyAll();
  }

  void deliver(int map, Sink.Delivery delivery) throws IOException {
    if (agenda.claim(map)) {
      delivery.keep();
      settle();
    } else {
      delivery.discard();
    }
  }

  private synchronized boolean hasFailed() {
    return failure != null;
  }

  private synchronized void settle() {
    if (--missing == 0) {
      notifyAll();
    }
  }

  private synchronized List<Thread> stop() {
    stopped = true;
    agenda.close();
    fetchers.values().forEach(Fetcher::hangUp);
    return List.copyOf(fetchers.keySet());
  }
}
