package dev.heddle.bench.console;

import dev.heddle.bench.fabric.LoadGenerator;
import dev.heddle.bench.fabric.Target;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * What a client that never stops polling costs a scheduler that is kept as busy as it can be. Its
 * turns alternate with those of a thread that only spins, and so takes the same processor time.
 */
final class PollingCost {
  private static final int SUBSCRIBERS = 16;
  private static final String STALLS = "heddle_rm_back_pressure_total{buffer=\"readers\"}";

  /** Totals so far, or over a turn. */
  private record Reading(double seconds, double grants, double schedulerCpu, double pauses) {
    Reading since(Reading earlier) {
      return new Reading(
          seconds - earlier.seconds,
          grants - earlier.grants,
          schedulerCpu - earlier.schedulerCpu,
          pauses - earlier.pauses);
    }

    /** As with a core of its own, which the collector's pauses would still stop. */
    double schedulerRate() {
      return grants / schedulerCpu * (1 - pauses / seconds);
    }
  }

  private final LoadGenerator load;
  private final Target target;
  private final Path schedulerTimes;

  PollingCost(LoadGenerator load, Target target, long managerPid) throws IOException {
    this.load = load;
    this.target = target;
    schedulerTimes = schedulerThread(managerPid).resolve("schedstat");
  }

  void measure(
      Watcher watcher, List<Route> routes, int pairs, Duration turn, Map<String, Double> figures)
      throws IOException, InterruptedException {
    AtomicInteger calls = new AtomicInteger();
    Runnable poll = () -> watcher.fetch(routes.get(calls.getAndIncrement() % routes.size()).path());
    List<Reading> spun = new ArrayList<>();
    List<Reading> polled = new ArrayList<>();
    List<InputStream> streams = new ArrayList<>();
    double stalls = -target.metrics().applyAsDouble(STALLS);
    for (int i = 0; i < SUBSCRIBERS; i++) {
      streams.add(watcher.open("/ws/v1/cluster/events"));
    }
    for (int pair = 0; pair < pairs; pair++) {
      spun.add(beside(() -> {}, turn));
      polled.add(beside(poll, turn));
    }
    for (InputStream stream : streams) {
      if (stream.readNBytes(stream.available()).length == 0) {
        throw new IllegalStateException("a subscriber to the event stream has heard nothing");
      }
      stream.close();
    }
    if (calls.get() < routes.size()) {
      throw new IllegalStateException("the turns were too short to poll every route");
    }

    List<Double> ratios =
        IntStream.range(0, pairs)
            .mapToObj(pair -> polled.get(pair).schedulerRate() / spun.get(pair).schedulerRate())
            .toList();
    figures.put("pollingCostPercent", 100 * (1 - median(ratios, ratio -> ratio)));
    figures.put("schedulerStalls", stalls + target.metrics().applyAsDouble(STALLS));
    figures.put(
        "pollsPerSecond", calls.get() / polled.stream().mapToDouble(Reading::seconds).sum());
    figures.put("pausedPercentWhilePolled", median(polled, it -> 100 * it.pauses / it.seconds));
    figures.put("schedulerRateWhilePolled", median(polled, Reading::schedulerRate));
    figures.put("schedulerRateBesideSpinner", median(spun, Reading::schedulerRate));
    figures.put("allocationsPerSecondWhilePolled", median(polled, it -> it.grants / it.seconds));
    figures.put("allocationsPerSecondBesideSpinner", median(spun, it -> it.grants / it.seconds));
  }

  private Reading beside(Runnable work, Duration turn) throws IOException, InterruptedException {
    AtomicBoolean over = new AtomicBoolean();
    Runnable loop =
        () -> {
          while (!over.get()) {
            work.run();
          }
        };
    CompletableFuture<Void> worker =
        CompletableFuture.runAsync(loop, task -> new Thread(task, "watcher").start());
    try {
      Reading before = read();
      load.hold(turn);
      return read().since(before);
    } finally {
      over.set(true);
      worker.join();
    }
  }

  private Reading read() throws IOException {
    ToDoubleFunction<String> metrics = target.metrics();
    double pauses = metrics.applyAsDouble("jvm_gc_collection_seconds_sum");
    double grants = metrics.applyAsDouble("heddle_rm_containers_granted_total");
    long nanos = Long.parseLong(Files.readString(schedulerTimes).split(" ", 2)[0]);
    return new Reading(System.nanoTime() / 1e9, grants, nanos / 1e9, pauses);
  }

  private static Path schedulerThread(long pid) throws IOException {
    try (DirectoryStream<Path> threads =
        Files.newDirectoryStream(Path.of("/proc/" + pid + "/task"))) {
      for (Path thread : threads) {
        if (Files.readString(thread.resolve("comm")).strip().equals("rm-scheduler")) {
          return thread;
        }
      }
    }
    throw new IllegalStateException("process " + pid + " has no scheduler's thread");
  }

  private static <T> double median(List<T> items, ToDoubleFunction<T> figure) {
    double[] sorted = items.stream().mapToDouble(figure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
