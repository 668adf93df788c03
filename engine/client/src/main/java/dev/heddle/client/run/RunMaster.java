package dev.heddle.client.run;

import dev.heddle.client.MasterClient;
import dev.heddle.client.internal.ApplicationFeed;
import dev.heddle.client.internal.MasterEnvironment;
import dev.heddle.config.Config;
import dev.heddle.config.HaSettings;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.internal.ContainerEnvironment;
import dev.heddle.protocol.internal.ContainerReport;
import dev.heddle.protocol.internal.HttpCaller;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** The ApplicationMaster of a {@link Job}, in a container or in the submitter's process. */
public final class RunMaster {
  /** It mostly waits, so it asks for no core. The cluster's minimum still applies. */
  public static final Resource SIZE = Resource.of(256, 0);

  private static final String JOB_FILE = ".heddle-job";

  /** How long a new attempt waits for the last one's containers to be stopped. */
  private static final Duration SETTLING_TIME = Duration.ofSeconds(2);

  private RunMaster() {}

  /**
   * How a node starts the master. The job travels as a secret file, since its variables may hold
   * secrets.
   *
   * @param resourceManager the HTTP address at which a later attempt finds the earlier ones' work
   */
  public static LaunchContext launch(Job job, String resourceManager, List<String> jvmOptions) {
    List<String> command =
        new ArrayList<>(
            List.of("-Xmx128m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"));
    // A JVM's usual reservations would fail any node's check of virtual memory.
    command.addAll(
        List.of("-XX:CompressedClassSpaceSize=32m", "-XX:ReservedCodeCacheSize=24m", "-Xss512k"));
    command.addAll(jvmOptions);
    command.addAll(List.of(RunMaster.class.getName(), resourceManager));
    return LaunchContext.builder()
        .launcher(MasterClient.javaLauncher())
        .command(command)
        .environment("MALLOC_ARENA_MAX", "1")
        .secretFile(JOB_FILE, job.encode())
        .build();
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    try (MasterClient master = MasterClient.fromEnvironment()) {
      Job job = Job.decode(Files.readAllBytes(Path.of(JOB_FILE)));
      List<ContainerReport> earlier = List.of();
      if (master.attempt().attempt() > 1) {
        HttpCaller http =
            HttpCaller.ofResourceManagers(args[0], MasterEnvironment.credential(), Duration.ZERO)
                .waitingUpTo(Config.defaults().get(HaSettings.MAX_WAIT));
        ApplicationFeed feed = new ApplicationFeed(http, master.attempt().applicationId());
        earlier = withoutPreempted(earlierRuns(feed));
        if (feed.lacksEarlyContainers() && job.retries() == 0) {
          master.register();
          master.finish(
              FinalStatus.FAILED,
              "its ApplicationMaster was lost, and a restart of the ResourceManager left no record of which tasks had run (--retries 1 would rerun them)");
          return;
        }
      }
      run(master, job, earlier);
    } catch (HeddleException | IllegalArgumentException e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
  }

  /** Registers, runs every task and finishes the application. */
  public static void run(MasterClient master, Job job) throws InterruptedException {
    run(master, job, List.of());
  }

  private static void run(MasterClient master, Job job, List<ContainerReport> earlier)
      throws InterruptedException {
    master.register(Objects.toString(System.getenv(ContainerEnvironment.NM_HOST), ""), -1, "");
    String failure;
    try {
      failure =
          job.gang() ? new GangRunner(master, job).run(earlier) : runTasks(master, job, earlier);
    } catch (HeddleException e) {
      if (e.kind() != HeddleException.Kind.INVALID) {
        throw e;
      }
      // Another attempt would be refused too.
      failure = e.getMessage();
    }
    master.finish(failure.isEmpty() ? FinalStatus.SUCCEEDED : FinalStatus.FAILED, failure);
  }

  /** Returns what failed, or nothing. */
  private static String runTasks(MasterClient master, Job job, List<ContainerReport> earlier)
      throws InterruptedException {
    Scoreboard scoreboard = new Scoreboard(job);
    resume(scoreboard, earlier);
    new TaskRunner(master, job, scoreboard).run();
    return scoreboard.status() == FinalStatus.SUCCEEDED ? "" : scoreboard.diagnostics();
  }

  /** The tasks' runs, less those that preemption cut short, be it their own or their master's. */
  static List<ContainerReport> withoutPreempted(List<ContainerReport> containers) {
    Set<AttemptId> preempted = new HashSet<>();
    for (ContainerReport container : containers) {
      if (Job.taskOf(container.priority()) == Job.MASTER
          && container.exitStatus() == ExitStatus.PREEMPTED) {
        preempted.add(container.id().attemptId());
      }
    }
    List<ContainerReport> runs = new ArrayList<>();
    for (ContainerReport run : containers) {
      boolean cutShort =
          run.state() != ContainerState.COMPLETE
              || Ending.of(run.exitStatus()) == Ending.INTERRUPTED;
      boolean excused =
          run.exitStatus() == ExitStatus.PREEMPTED
              || (cutShort && preempted.contains(run.id().attemptId()));
      if (!excused && Job.taskOf(run.priority()) != Job.MASTER) {
        runs.add(run);
      }
    }
    return runs;
  }

  /** Enters the runs of earlier attempts. */
  private static void resume(Scoreboard scoreboard, List<ContainerReport> runs) {
    for (ContainerReport run : runs) {
      if (run.state() == ContainerState.COMPLETE && run.exitStatus() == ExitStatus.SUCCESS) {
        scoreboard.ended(Job.taskOf(run.priority()), ExitStatus.SUCCESS, "");
      }
    }
    // However many containers an attempt lost for a task, that is one interruption.
    Map<Integer, AttemptId> interruptedIn = new HashMap<>();
    for (ContainerReport run : runs) {
      int task = Job.taskOf(run.priority());
      AttemptId attempt = run.id().attemptId();
      if (run.state() == ContainerState.COMPLETE
          && Ending.of(run.exitStatus()) != Ending.INTERRUPTED) {
        scoreboard.ended(task, run.exitStatus(), run.diagnostics());
      } else if (!attempt.equals(interruptedIn.put(task, attempt))) {
        scoreboard.ended(task, ExitStatus.ABORTED, "its ApplicationMaster was lost");
      }
    }
  }

  private static List<ContainerReport> earlierRuns(ApplicationFeed feed) {
    Map<ContainerId, ContainerReport> runs = new TreeMap<>();
    long start = System.nanoTime();
    Duration wait = Duration.ZERO;
    while (true) {
      List<ContainerReport> changed = feed.next(wait).containers();
      for (ContainerReport run : changed) {
        runs.put(run.id(), run);
      }
      wait = Duration.ZERO;
      if (changed.isEmpty()) {
        wait = SETTLING_TIME.minusNanos(System.nanoTime() - start);
        if (wait.toMillis() <= 0
            || runs.values().stream()
                .allMatch(
                    run ->
                        run.state() == ContainerState.COMPLETE
                            || Job.taskOf(run.priority()) == Job.MASTER)) {
          return List.copyOf(runs.values());
        }
      }
    }
  }
}
