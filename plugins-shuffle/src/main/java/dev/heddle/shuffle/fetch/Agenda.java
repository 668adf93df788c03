package dev.heddle.shuffle.fetch;

import dev.heddle.shuffle.format.Wire;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What is still to be fetched from which service, and when to try again or give up. One fetcher at
 * a time visits a service.
 */
final class Agenda<T> {
  private static final int LANES = 2;
  private static final int TRIES_FOR_AN_OUTPUT = 3;
  private static final long FIRST_PAUSE_MILLIS = 50;
  private static final long LONGEST_PAUSE_MILLIS = 1_000;
  private static final long PATIENCE_WITH_BUSY_MILLIS = 600_000;

  /** One offer of an output. */
  static final class Wanted<T> {
    final int map;
    final String name;
    final T output;
    private int failures;

    Wanted(int map, String name, T output) {
      this.map = map;
      this.name = name;
      this.output = output;
    }
  }

  /** One node's service. */
  static final class Service<T> {
    final InetSocketAddress address;

    /** Of its certificate, by the latest offer; empty if it is plain. */
    volatile String pin = "";

    private final Deque<Wanted<T>> queue = new ArrayDeque<>();
    private boolean dueOrVisited;
    private long due;
    private int failures;
    private long failingSince;
    private boolean wasBusy;

    Service(InetSocketAddress address) {
      this.address = address;
    }
  }

  /** One of a service's connections. */
  private record Lane(InetSocketAddress address, int number) {}

  private final Map<Lane, Service<T>> services = new HashMap<>();
  private final Queue<Service<T>> waiting =
      new PriorityQueue<>(Comparator.comparingLong(service -> service.due));
  private final Map<Integer, Wanted<T>> sought = new HashMap<>();
  private final BitSet claimed = new BitSet();
  private final long retryMillis;
  private boolean closed;

  Agenda(long retryMillis) {
    this.retryMillis = retryMillis;
  }

  /** Returns how many services it has heard of. */
  synchronized int offer(Wanted<T> wanted, InetSocketAddress address, String pin) {
    if (!claimed.get(wanted.map)) {
      sought.put(wanted.map, wanted);
      // One thread cannot copy as fast as a node can send, so a lone node gets two connections.
      boolean alone =
          services.size() <= LANES
              && services.keySet().stream().allMatch(each -> each.address.equals(address));
      Lane lane = new Lane(address, alone ? wanted.map % LANES : 0);
      Service<T> service = services.computeIfAbsent(lane, unused -> new Service<>(address));
      service.pin = pin;
      service.queue.add(wanted);
      if (!service.dueOrVisited) {
        // In a random order, or every reducer would start on the same node.
        schedule(service, -ThreadLocalRandom.current().nextInt(1_000));
      }
    }
    return services.size();
  }

  synchronized void withdraw(int map, String name) {
    sought.computeIfPresent(map, (same, wanted) -> wanted.name.equals(name) ? null : wanted);
  }

  /** True for the first caller only. */
  synchronized boolean claim(int map) {
    sought.remove(map);
    boolean first = !claimed.get(map);
    claimed.set(map);
    return first;
  }

  /** Waits for a service to visit. Returns null once closed. */
  synchronized @Nullable Service<T> startVisit() throws InterruptedException {
    while (!closed) {
      Service<T> first = waiting.peek();
      long pause = first == null ? Long.MAX_VALUE : first.due - now();
      if (pause <= 0) {
        return waiting.remove();
      }
      wait(pause);
    }
    return null;
  }

  synchronized Deque<Wanted<T>> nextBatch(Service<T> service) {
    Deque<Wanted<T>> batch = new ArrayDeque<>();
    while (!closed && batch.size() < Wire.MAX_BATCH && !service.queue.isEmpty()) {
      Wanted<T> wanted = service.queue.remove();
      if (isSought(wanted)) {
        batch.add(wanted);
      }
    }
    return batch;
  }

  /** Only the service's visitor may call it. */
  void answered(Service<T> service) {
    service.failures = 0;
  }

  /** Returns whether the output is now given up. Otherwise it goes behind the others. */
  synchronized boolean outputFailed(Service<T> service, Wanted<T> wanted) {
    if (++wanted.failures < TRIES_FOR_AN_OUTPUT) {
      service.queue.add(wanted);
      return false;
    }
    return sought.remove(wanted.map, wanted);
  }

  /** Takes back the rest of a batch, and returns the outputs that are now given up. */
  synchronized List<Wanted<T>> serviceFailed(
      Service<T> service, Deque<Wanted<T>> unanswered, FetchException failure) {
    unanswered.descendingIterator().forEachRemaining(service.queue::addFirst);
    boolean busy = failure.fault == Fault.BUSY;
    if (service.failures++ == 0 || busy != service.wasBusy) {
      service.failingSince = now() - failure.silentMillis;
    }
    service.wasBusy = busy;
    long patience = busy ? PATIENCE_WITH_BUSY_MILLIS : retryMillis;
    List<Wanted<T>> lost = new ArrayList<>();
    if (failure.fault == Fault.INCOMPATIBLE || now() - service.failingSince >= patience) {
      for (Wanted<T> wanted : service.queue) {
        if (!closed && sought.remove(wanted.map, wanted)) {
          lost.add(wanted);
        }
      }
      service.queue.clear();
    }
    return lost;
  }

  synchronized void endVisit(Service<T> service, boolean failed) {
    if (service.queue.isEmpty()) {
      service.dueOrVisited = false;
      service.failures = 0;
    } else if (failed) {
      long pause =
          Math.min(LONGEST_PAUSE_MILLIS, FIRST_PAUSE_MILLIS << Math.min(service.failures, 10));
      schedule(service, ThreadLocalRandom.current().nextLong(pause / 2, pause));
    } else {
      schedule(service, 0);
    }
  }

  synchronized void close() {
    closed = true;
    notifyAll();
  }

  private boolean isSought(Wanted<T> wanted) {
    return wanted.equals(sought.get(wanted.map));
  }

  private void schedule(Service<T> service, long pause) {
    service.dueOrVisited = true;
    service.due = now() + pause;
    waiting.add(service);
    notifyAll();
  }

  private static long now() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }
}
