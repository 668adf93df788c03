package dev.heddle.bench.fabric;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Watches a ResourceManager's memory under a steady load. */
final class Soak {
  private static final int SAMPLES = 30;

  /** Growth within either of these is flat. */
  private static final double FLAT_PERCENT = 3;

  private static final double FLAT_MIB = 4;

  private record Sample(double heap, double offHeap, double resident) {}

  private Soak() {}

  /** Compares the median of the first third of its samples with that of the last. */
  static void run(
      LoadGenerator load, Target target, long pid, Duration time, Map<String, Double> figures)
      throws IOException, InterruptedException {
    List<Sample> samples = new ArrayList<>();
    for (int i = 1; i <= SAMPLES; i++) {
      load.hold(time.dividedBy(SAMPLES));
      Sample sample = sample(target, pid);
      samples.add(sample);
      System.err.printf(
          Locale.ROOT,
          "%2d of %d: heap %.1f MiB, off-heap %.1f MiB, resident %.1f MiB%n",
          i,
          SAMPLES,
          sample.heap,
          sample.offHeap,
          sample.resident);
    }
    boolean heap = judge("heap", samples, Sample::heap, figures);
    boolean offHeap = judge("offHeap", samples, Sample::offHeap, figures);
    boolean resident = judge("resident", samples, Sample::resident, figures);
    boolean flat = heap && offHeap && resident;
    figures.put("memoryIsFlat", flat ? 1.0 : 0);
    System.err.println(flat ? "The memory is flat." : "The memory is NOT flat.");
  }

  private static Sample sample(Target target, long pid) throws IOException, InterruptedException {
    // Before the collection, which gives pages back.
    double resident = target.scrape().sum("process_resident_memory_bytes");
    Process collection =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
                Long.toString(pid),
                "GC.run")
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    Stage.check(collection.waitFor() == 0, "jcmd could not have the heap collected");
    Scrape scrape = target.scrape();
    double mib = 1 << 20;
    return new Sample(
        scrape.sum("jvm_memory_pool_collection_used_bytes") / mib,
        scrape.sum("jvm_buffer_pool_used_bytes") / mib,
        resident / mib);
  }

  private static boolean judge(
      String name,
      List<Sample> samples,
      ToDoubleFunction<Sample> size,
      Map<String, Double> figures) {
    int third = samples.size() / 3;
    double early = median(samples.subList(0, third), size);
    double late = median(samples.subList(samples.size() - third, samples.size()), size);
    double percent = 100 * (late - early) / early;
    figures.put(name + "MiB", late);
    figures.put(name + "GrowthPercent", percent);
    return percent <= FLAT_PERCENT || late - early <= FLAT_MIB;
  }

  private static double median(List<Sample> samples, ToDoubleFunction<Sample> size) {
    return samples.stream().mapToDouble(size).sorted().toArray()[samples.size() / 2];
  }
}
