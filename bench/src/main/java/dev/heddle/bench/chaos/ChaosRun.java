package dev.heddle.bench.chaos;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.BooleanSupplier;

/**
 * One fault after another, with jobs running, and then the verdict. It needs its own namespaces.
 */
public final class ChaosRun {
  static final String FIGURES = "figures.json";

  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final ChaosCluster cluster;
  private final List<Double> failovers = new ArrayList<>();

  private ChaosRun(ChaosCluster cluster) {
    this.cluster = cluster;
  }

  /** Takes a folder, the seed, the number of faults and the command that runs Heddle. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Path folder = Path.of(args[0]);
    List<String> heddle = List.of(args).subList(3, args.length);
    ChaosCluster cluster = new ChaosCluster(folder, heddle);
    try {
      JsonObject figures =
          new ChaosRun(cluster)
              .run(folder, heddle, new Random(Long.parseLong(args[1])), Integer.parseInt(args[2]));
      Files.write(folder.resolve(FIGURES), Json.bytes(figures));
    } finally {
      cluster.stop();
    }
  }

  private JsonObject run(Path folder, List<String> heddle, Random random, int count)
      throws IOException, InterruptedException {
    heal();
    Probe probe = new Probe(cluster.client);
    Jobs jobs = new Jobs(cluster, heddle, folder);
    require("a first task", () -> jobs.history.toFile().length() > 0);
    Faults faults = new Faults(cluster, random);
    int done = 0;
    for (Iterator<Faults.Kind> plan = faults.plan(2 * count).iterator();
        done < count && plan.hasNext(); ) {
      Faults.Kind kind = plan.next();
      Host leader = heal();
      long healed = System.nanoTime();
      require("a grant", () -> probe.grantedAt - healed > 0);
      System.err.printf(
          "%tT fault %d: %s; %s leads epoch %d%n",
          System.currentTimeMillis(), done + 1, kind, leader.name, probe.epoch);
      int epoch = probe.epoch;
      long start = System.nanoTime();
      done += faults.inflict(kind, leader) ? 1 : 0;
      if (kind == Faults.Kind.KILL_LEADER) {
        require("a failover", () -> probe.firstGrantAfter(epoch).isPresent());
        failovers.add((probe.firstGrantAfter(epoch).orElseThrow() - start) / 1e9);
      }
    }
    heal();
    List<ApplicationId> applications = new ArrayList<>(jobs.finish());
    probe.finish();
    applications.add(probe.id);
    return verdict(done, applications, jobs.history);
  }

  private JsonObject verdict(int faults, List<ApplicationId> applications, Path file)
      throws IOException, InterruptedException {
    long lost = applications.stream().filter(id -> !hasSucceeded(id)).count();
    Shell.await(Duration.ofSeconds(30), () -> History.containerProcesses().isEmpty());
    History history = History.read(file);
    Collections.sort(failovers);
    return JsonObject.of("faults", faults)
        .put("lostApplications", lost)
        .put("doubleStarts", history.doubleStarts())
        .put("overcommits", history.overcommits())
        .put("leakedProcesses", History.containerProcesses().size())
        .put("failoverSeconds", failovers.get(failovers.size() / 2))
        .put("slowestFailoverSeconds", failovers.get(failovers.size() - 1))
        .put("failovers", failovers.size())
        .put("applications", applications.size())
        .put("containerStarts", history.starts());
  }

  private boolean hasSucceeded(ApplicationId id) {
    try {
      ApplicationReport report = cluster.client.report(id);
      if (report.finalStatus() == FinalStatus.SUCCEEDED) {
        return true;
      }
      System.err.println(id + " is " + report.state() + ": " + report.diagnostics());
    } catch (HeddleException e) {
      System.err.println(e.getMessage());
    }
    return false;
  }

  /** Restarts the dead, as a service manager would, and returns the leader once all is well. */
  private Host heal() throws IOException, InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (System.nanoTime() - deadline < 0) {
      for (Host host : cluster.hosts()) {
        if (!host.isAlive()) {
          host.start();
        }
      }
      Optional<Host> leader = cluster.leader();
      if (leader.isPresent() && cluster.hasEveryNode()) {
        return leader.get();
      }
      Thread.sleep(100);
    }
    throw new IOException("the cluster did not heal within " + PATIENCE.toSeconds() + " s");
  }

  private static void require(String what, BooleanSupplier condition)
      throws IOException, InterruptedException {
    if (!Shell.await(PATIENCE, condition)) {
      throw new IOException(what + " did not come within " + PATIENCE.toSeconds() + " s");
    }
  }
}
