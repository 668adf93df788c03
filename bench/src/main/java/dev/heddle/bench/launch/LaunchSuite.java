package dev.heddle.bench.launch;

import dev.heddle.protocol.Container;
import dev.heddle.protocol.LaunchContext;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.openjdk.jmh.runner.RunnerException;

/** Measures a node as it finds the machine, and again as one that may write no cgroup. */
public final class LaunchSuite {
  private static final int SLEEPERS = 200;

  private LaunchSuite() {}

  public static Map<String, Double> run(boolean quick) throws RunnerException {
    Map<String, Double> figures = new LinkedHashMap<>();
    try {
      for (String cgroups : new String[] {"auto", "off"}) {
        String suffix = cgroups.equals("off") ? "WithoutCgroups" : "";
        try (OneNode node = new OneNode(cgroups, SLEEPERS)) {
          System.err.println("Measuring a node where " + node.policing());
          launches(node, quick ? 300 : 2000, figures, suffix);
          figures.put(
              "monitorCpuPercent" + suffix, monitoring(node, Duration.ofSeconds(quick ? 12 : 30)));
        }
      }
    } catch (IOException | InterruptedException | RuntimeException e) {
      throw new RunnerException("the launch suite failed: " + e, e);
    }
    return figures;
  }

  /** The two kinds take turns, so that noise falls on both. The first half is the warm-up. */
  private static void launches(OneNode node, int count, Map<String, Double> figures, String suffix)
      throws IOException, InterruptedException {
    ProcessBuilder bare =
        new ProcessBuilder("sh", "-c", "true")
            .redirectInput(new File("/dev/null"))
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    long[] launched = new long[count];
    long[] spawned = new long[count];
    for (int i = 0; i < 2 * count; i++) {
      Container container = node.obtain();
      long start = System.nanoTime();
      node.start(container, LaunchContext.of("true"));
      node.awaitSuccess(container);
      launched[i % count] = System.nanoTime() - start;

      // The node tidies up after it reports, which must not slow the peer down.
      Thread.sleep(5);
      start = System.nanoTime();
      if (bare.start().waitFor() != 0) {
        throw new IllegalStateException("sh -c true failed");
      }
      spawned[i % count] = System.nanoTime() - start;
    }
    figures.put("launchMillis" + suffix, medianMillis(launched));
    figures.put("bareSpawnMillis" + suffix, medianMillis(spawned));
    figures.put("launchOverBareSpawn" + suffix, medianMillis(launched) / medianMillis(spawned));
  }

  /** The share of one processor that all of the node's own threads take. */
  private static double monitoring(OneNode node, Duration period) throws InterruptedException {
    for (int i = 0; i < SLEEPERS; i++) {
      node.start(node.obtain(), LaunchContext.of("sleep", "600"));
    }
    Thread.sleep(period.toMillis() / 2);
    Map<Long, Long> before = nodeThreadNanos();
    long start = System.nanoTime();
    Thread.sleep(period.toMillis());
    long used =
        nodeThreadNanos().entrySet().stream()
            .mapToLong(thread -> thread.getValue() - before.getOrDefault(thread.getKey(), 0L))
            .sum();
    double percent = 100.0 * used / (System.nanoTime() - start);
    node.requireMeasured(SLEEPERS);
    return percent;
  }

  private static Map<Long, Long> nodeThreadNanos() {
    var threads = ManagementFactory.getThreadMXBean();
    Map<Long, Long> nanos = new LinkedHashMap<>();
    for (var thread : threads.getThreadInfo(threads.getAllThreadIds())) {
      if (thread != null && thread.getThreadName().startsWith("nm-")) {
        long used = threads.getThreadCpuTime(thread.getThreadId());
        if (used >= 0) {
          nanos.put(thread.getThreadId(), used);
        }
      }
    }
    return nanos;
  }

  private static double medianMillis(long[] nanos) {
    Arrays.sort(nanos);
    return nanos[nanos.length / 2] / 1e6;
  }
}
