package dev.heddle.bench.fabric;

import dev.heddle.config.ConfigException;
import dev.heddle.protocol.HeddleException;
import dev.heddle.transport.DriverFolder;
import dev.heddle.transport.TransportException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.openjdk.jmh.runner.RunnerException;
import picocli.CommandLine;

/** Measures one ResourceManager, whole, under the load of a large cluster. */
public final class FabricSuite {
  private static final String CORE_TIMES = "heddle_rm_ask_to_grant_seconds";
  private static final String SUSPECTED = "heddle_rm_nodes_suspected_total";

  private final FabricOptions options;
  private final Fleet fleet;
  private final Map<String, Double> figures = new LinkedHashMap<>();

  /** How long each lesser phase lasts. */
  private final Duration spell;

  private FabricSuite(FabricOptions options) {
    this.options = options;
    fleet = options.fleet();
    spell = Duration.ofSeconds(Math.min(options.seconds, options.quick ? 10 : 30));
  }

  /** Takes the words after the suite's name, and ends the process if they are wrong. */
  public static Map<String, Double> run(List<String> words) throws RunnerException {
    FabricOptions options = new FabricOptions();
    CommandLine line = new CommandLine(options);
    try {
      line.parseArgs(words.toArray(String[]::new));
      if (options.help) {
        line.usage(System.err);
        System.exit(0);
      }
      options.fleet();
    } catch (CommandLine.ParameterException | IllegalArgumentException e) {
      System.err.println("bench: " + e.getMessage() + "; see bench/run fabric --help");
      System.exit(2);
    }
    try {
      Path folder =
          Files.createTempDirectory(Files.createDirectories(Path.of("bench/target")), "fabric");
      System.err.println("The daemons' logs are in " + folder);
      return run(options, List.of(options.heddle.toAbsolutePath().toString()), folder);
    } catch (IOException
        | UncheckedIOException
        | InterruptedException
        | IllegalStateException
        | ConfigException
        | HeddleException
        | TransportException e) {
      throw new RunnerException(String.valueOf(e.getMessage()));
    }
  }

  static Map<String, Double> run(FabricOptions options, List<String> heddle, Path folder)
      throws IOException, InterruptedException {
    FabricSuite suite = new FabricSuite(options);
    try (Daemons daemons = new Daemons(heddle, folder)) {
      suite.load(daemons);
    }
    if (options.soakMinutes == null) {
      suite.compareWithAeron();
    }
    DriverFolder.sweep();
    return suite.figures;
  }

  private void load(Daemons daemons) throws IOException, InterruptedException {
    Path conf = options.conf == null ? daemons.configure(fleet) : options.conf;
    Process manager = options.conf == null ? daemons.startManager(conf) : null;
    Target target = new Target(conf);
    try (LoadGenerator load = new LoadGenerator(target, fleet, daemons.startRelay(conf))) {
      say("Registering " + fleet.nodes() + " nodes and " + fleet.masters() + " masters");
      load.start();
      say("Filling the cluster, and warming up");
      load.warmUp(options.rate, spell);
      load.settle();

      Scrape before = target.scrape();
      figures.put("nodes", (double) target.nodes());
      figures.put("suspectedInWarmUp", before.sum(SUSPECTED));
      load.setRate(options.rate);
      if (manager != null && options.soakMinutes != null) {
        Duration time = Duration.ofMillis((long) (options.soakMinutes * 60_000));
        Soak.run(load, target, manager.pid(), time, figures);
      } else {
        measureFullRate(load, target);
        measureRest(load, target);
        measureLatency(load);
      }
      load.settle();
      Scrape after = target.scrape();
      figures.put("allocations", after.since(before, "heddle_rm_containers_granted_total"));
      figures.put(
          "falseExpiries",
          after.since(before, "heddle_rm_nodes_expired_total") + after.since(before, SUSPECTED));

      if (manager == null) {
        load.leave();
      } else if (options.soakMinutes == null) {
        measureRebuild(load, target, manager, daemons, conf);
      }
    }
  }

  private void measureFullRate(LoadGenerator load, Target target) throws InterruptedException {
    say("Measuring at " + options.rate + " containers a second");
    Scrape before = target.scrape();
    Duration ownCpu = ownCpu();
    long start = System.nanoTime();
    long granted = -load.read(FabricSuite::beginTiming);
    long relayed = -load.read(tally -> tally.grantedOnRelayed);
    load.hold(Duration.ofSeconds(options.seconds));
    granted += load.read(tally -> tally.granted);
    double seconds = (System.nanoTime() - start) / 1e9;
    relayed += load.read(tally -> tally.grantedOnRelayed);
    Histogram latencies = load.read(tally -> tally.grantNanos.copy());
    Scrape after = target.scrape();
    ownCpu = ownCpu().minus(ownCpu);

    double cpuSeconds = after.since(before, "process_cpu_seconds_total");
    figures.put("heartbeatsPerSecond", after.since(before, "heddle_rm_heartbeats_total") / seconds);
    figures.put("allocationsPerSecond", granted / seconds);
    figures.put("allocationsPerRmCpuSecond", granted / cpuSeconds);
    figures.put("rmCores", cpuSeconds / seconds);
    figures.put("generatorCores", ownCpu.toNanos() / 1e9 / seconds);
    figures.put("relayedAllocationsPercent", 100.0 * relayed / granted);
    figures.put("coreMicrosP50", 1e6 * after.quantileSince(before, CORE_TIMES, 0.5));
    figures.put("coreMicrosP99", 1e6 * after.quantileSince(before, CORE_TIMES, 0.99));
    // Every ask here fits, so one that the histogram above leaves out must be seen.
    figures.put("lateAsks", after.since(before, "heddle_rm_ask_wait_seconds_count"));
    figures.put("rmResidentMiB", after.sum("process_resident_memory_bytes") / (1 << 20));
    put("loadedGrantMicros", latencies);
    say(
        String.format(
            Locale.ROOT,
            "Granted %.0f a second, on %.2f cores",
            granted / seconds,
            cpuSeconds / seconds));
    load.settle();
  }

  private void measureRest(LoadGenerator load, Target target) throws InterruptedException {
    say("Measuring heartbeats alone");
    Scrape before = target.scrape();
    long start = System.nanoTime();
    load.hold(spell.dividedBy(2));
    double cpuSeconds = target.scrape().since(before, "process_cpu_seconds_total");
    figures.put("rmCoresAtRest", 1e9 * cpuSeconds / (System.nanoTime() - start));
  }

  private void measureLatency(LoadGenerator load) throws InterruptedException {
    say("Measuring at a tenth of that");
    load.setRate(options.rate / 10.0);
    load.hold(spell.dividedBy(5));
    load.read(FabricSuite::beginTiming);
    load.hold(spell);
    put("grantMicros", load.read(tally -> tally.grantNanos.copy()));
  }

  private void measureRebuild(
      LoadGenerator load, Target target, Process manager, Daemons daemons, Path conf)
      throws IOException, InterruptedException {
    say("Killing the ResourceManager, and starting it again");
    long containers = target.containers();
    load.expectRestart();
    manager.destroyForcibly().waitFor();
    long start = System.nanoTime();
    daemons.start("rm", conf);
    load.awaitNodesBack();
    long rebuilt = target.containers();
    Stage.check(
        rebuilt == containers, "of " + containers + " containers, " + rebuilt + " are back");
    figures.put("rebuildSeconds", (System.nanoTime() - start) / 1e9);
    figures.put("rebuiltContainers", (double) rebuilt);
    load.awaitMastersBack();
    figures.put("rebuildWithMastersSeconds", (System.nanoTime() - start) / 1e9);
    figures.put("suspectedInRebuild", target.scrape().sum(SUSPECTED));
    say("Rebuilt");

    // The containers that it took over must end like any others.
    load.setRate(options.rate / 10.0);
    load.hold(spell.dividedBy(5));
    load.settle();
  }

  private void compareWithAeron() throws IOException {
    say("Measuring bare Aeron");
    Histogram trips = BareAeron.roundTrips(options.rate / 10.0 / fleet.ask(), spell);
    put("aeronRttMicros", trips);
    figures.put("grantOverAeronRtt", ratio("P50"));
    figures.put("grantOverAeronRttP99", ratio("P99"));
  }

  private double ratio(String percentile) {
    return figures.getOrDefault("grantMicros" + percentile, Double.NaN)
        / figures.getOrDefault("aeronRttMicros" + percentile, Double.NaN);
  }

  private void put(String name, Histogram nanos) {
    Stage.check(nanos.getTotalCount() > 0, "nothing was timed; raise --rate or --seconds");
    for (int percent : List.of(50, 90, 99)) {
      figures.put(name + "P" + percent, nanos.getValueAtPercentile(percent) / 1e3);
    }
  }

  private static long beginTiming(Tally tally) {
    tally.grantNanos.reset();
    return tally.granted;
  }

  private static Duration ownCpu() {
    return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
  }

  private static void say(String step) {
    System.err.println(
        String.format(Locale.ROOT, "%tT %s", LocalTime.now(ZoneId.systemDefault()), step));
  }
}
