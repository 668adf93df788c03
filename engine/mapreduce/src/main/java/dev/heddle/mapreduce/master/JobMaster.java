package dev.heddle.mapreduce.master;

import dev.heddle.client.MasterClient;
import dev.heddle.config.Printable;
import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.fs.Location;
import dev.heddle.mapreduce.io.InputFile;
import dev.heddle.mapreduce.io.Split;
import dev.heddle.mapreduce.job.JavaOptions;
import dev.heddle.mapreduce.job.JobException;
import dev.heddle.mapreduce.job.JobPlugins;
import dev.heddle.mapreduce.job.JobSpec;
import dev.heddle.mapreduce.job.JobView;
import dev.heddle.mapreduce.job.Phase;
import dev.heddle.mapreduce.job.Summary;
import dev.heddle.mapreduce.job.TrackedSettings;
import dev.heddle.mapreduce.job.Work;
import dev.heddle.mapreduce.programs.Program;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.internal.ContainerEnvironment;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.SubmissionJson;
import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.shuffle.ShuffleCoordinator;
import dev.heddle.spi.shuffle.ShuffleProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The ApplicationMaster of a job, in a container or in the submitter's process. */
public final class JobMaster {
  private static final String SUPPLIES_FILE = ".heddle-supplies";

  private final MasterClient master;
  private final JobSpec job;
  private final LaunchContext supplies;
  private final JobPlugins plugins;
  private final JobFiles files;
  private final TrackedSettings settings;

  /**
   * Makes one.
   *
   * @param supplies the files that workers need, and as its command any options for their JVMs
   */
  public JobMaster(MasterClient master, JobSpec job, LaunchContext supplies, JobPlugins plugins) {
    this.master = master;
    this.job = job;
    this.supplies = supplies;
    this.plugins = plugins;
    files = new JobFiles(job.settings());
    settings = new TrackedSettings(job.settings());
  }

  /** How a node starts the master. */
  public static LaunchContext launch(JobSpec job, LaunchContext supplies, Phase size) {
    List<String> tuning = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-Xss512k"));
    tuning.addAll(supplies.command());
    List<String> command =
        new ArrayList<>(JavaOptions.complete(tuning, size.javaOptions(), size.memoryMb()));
    command.add(JobMaster.class.getName());
    LaunchContext.Builder launch =
        LaunchContext.builder()
            .launcher(MasterClient.javaLauncher())
            .command(command)
            .environment(JavaOptions.environment())
            .secretFile(JobSpec.FILE, job.encode())
            .secretFile(SUPPLIES_FILE, Json.bytes(SubmissionJson.write(supplies)));
    supplies
        .localResources()
        .forEach(
            (name, resource) -> {
              if (name.startsWith(JobPlugins.JARS + "/")) {
                launch.localResource(name, resource);
              }
            });
    return launch.build();
  }

  public static void main(String[] args) throws InterruptedException {
    try (MasterClient master = MasterClient.fromEnvironment()) {
      JobSpec job = JobSpec.decode(Files.readAllBytes(Path.of(JobSpec.FILE)));
      LaunchContext supplies =
          SubmissionJson.readLaunch(Json.parse(Files.readAllBytes(Path.of(SUPPLIES_FILE))));
      new JobMaster(master, job, supplies, JobPlugins.fromEnvironment())
          .run(
              System.getenv(ContainerEnvironment.NM_HOST),
              line -> System.err.println(Printable.line(line)));
    } catch (HeddleException | IOException e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
    // A plugin or a file system may have left a thread.
    System.exit(0);
  }

  /**
   * Registers, runs the job and finishes the application.
   *
   * @param host the address at which workers reach this process
   * @throws HeddleException if the attempt is ended first
   */
  public void run(String host, Consumer<String> log) throws InterruptedException {
    master.register(host, -1, "");
    Journal journal = new Journal(log);
    if (master.attempt().attempt() > 1) {
      journal.mishap(
          "MASTER_RESTARTS",
          "attempt " + master.attempt().attempt() + " of the master took the job over");
    }
    Summary summary;
    try {
      runJob(host, journal);
      summary = journal.success();
    } catch (JobException e) {
      summary = journal.failure(e.getMessage(), e.isRefusal());
    } catch (InvalidSettingException e) {
      summary = journal.failure(String.valueOf(e.getMessage()), true);
    } catch (HeddleException e) {
      if (e.kind() != HeddleException.Kind.INVALID) {
        throw e;
      }
      summary = journal.failure(String.valueOf(e.getMessage()), true);
    } catch (IOException e) {
      summary =
          journal.failure(
              "the job's master, on " + host + ", failed: " + JobFiles.describe(e), false);
    } catch (RuntimeException | LinkageError e) {
      String where = e.getStackTrace().length == 0 ? "" : ", in " + e.getStackTrace()[0];
      summary = journal.failure("the job's master failed: " + e + where, false);
    }
    master.finish(
        summary.failure().isEmpty() ? FinalStatus.SUCCEEDED : FinalStatus.FAILED,
        summary.toDiagnostics());
    Location output = job.work().output();
    try {
      if (output != null) {
        int attempt = master.attempt().attempt();
        Staging.discardOwn(files.of(output), output, job.applicationId(), attempt);
      }
    } catch (IOException e) {
      // The client tries too.
      log.accept(JobFiles.describe(e));
    }
  }

  private void runJob(String host, Journal journal) throws IOException, InterruptedException {
    Work work = job.work();
    int attempt = master.attempt().attempt();
    Location output = work.output();
    Staging staging =
        output == null
            ? null
            : Staging.takeOver(files.of(output), output, job.applicationId(), attempt);
    if (staging != null && staging.isPublished()) {
      return;
    }
    List<Split> splits = Program.named(work.program()).splits(work, inputs(host), files);
    ShuffleProvider shuffle = work.reducers() == 0 ? null : plugins.shuffle(job.shuffle());
    WorkerLaunch launch = new WorkerLaunch(job, supplies, shuffle == null ? "" : shuffle.service());
    try (ShuffleCoordinator coordinator =
        shuffle == null
            ? new ShuffleCoordinator() {}
            : shuffle.coordinator(new JobView(job, settings, splits.size()))) {
      Board board = new Board(job, splits, attempt, coordinator, staging, journal);
      new Dispatcher(master, board, launch, host, journal).run();
      board.sumCounters();
    } finally {
      journal.keysRead.addAll(settings.keysRead());
    }
    if (staging != null) {
      staging.publish();
    }
  }

  private List<InputFile> inputs(String host) throws IOException {
    try {
      return InputFile.list(job.work().inputs(), files);
    } catch (NoSuchFileException e) {
      throw JobException.refusal(
          "the node "
              + host
              + " does not see "
              + e.getFile()
              + "; the input must be on a path that all nodes share");
    }
  }
}
