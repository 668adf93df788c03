package dev.heddle.cli;

import dev.heddle.client.ClusterClient;
import dev.heddle.client.MasterClient;
import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.FileSettings;
import dev.heddle.config.HadoopJars;
import dev.heddle.config.JobSettings;
import dev.heddle.config.Plugins;
import dev.heddle.config.Printable;
import dev.heddle.config.ShuffleSettings;
import dev.heddle.mapreduce.JobPlanner;
import dev.heddle.mapreduce.JobPlanner.Request;
import dev.heddle.mapreduce.io.InputFile;
import dev.heddle.mapreduce.job.JobException;
import dev.heddle.mapreduce.job.JobPlugins;
import dev.heddle.mapreduce.job.JobSpec;
import dev.heddle.mapreduce.job.Phase;
import dev.heddle.mapreduce.job.Summary;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What the jobs of {@code heddle mr} share: planning, submitting and reporting. */
abstract class MapReduceJob extends Subcommand.WithJson {
  /** The cores to plan for while a cluster has no nodes. */
  private static final int GUESSED_CORES = 8;

  private static final Set<String> CLIENT_KEYS =
      Set.of(
          ClusterSettings.RM_HOSTNAME.key(),
          ClusterSettings.RM_HTTP_ADDRESS.key(),
          ClusterSettings.SECRET_FILE.key());

  @Option(
      names = "-D",
      paramLabel = "KEY=VALUE",
      description = "A setting, such as mapreduce.job.reduces=4.")
  Map<String, String> overrides = new LinkedHashMap<>();

  @Option(
      names = "--jar",
      paramLabel = "FILE",
      description = "A jar with the job's own collector or shuffle.")
  List<Path> jars = new ArrayList<>();

  @Mixin SubmitOptions submitOptions = new SubmitOptions();

  abstract Request request();

  /** The courier gets a file of this machine's to the nodes. */
  void addFiles(LaunchContext.Builder supplies, Function<Path, LocalResource> courier) {}

  @Override
  final void run() throws InterruptedException {
    try {
      run(request());
    } catch (JobException e) {
      throw e.isRefusal() ? Failure.badInput(e.getMessage()) : Failure.of(e.getMessage());
    }
  }

  private void run(Request request) throws InterruptedException {
    Config site = Config.load(confFolder(), Map.of());
    Config config = site.with(overrides);
    JobPlanner planner = new JobPlanner(request.usesHdfs() ? config.withHdfsSite() : config);
    List<InputFile> inputs = planner.survey(request);
    jars.forEach(MapReduceJob::requireJar);
    OneOffCluster oneOff = confFolder() == null ? startCluster() : null;
    ClusterAccess access = oneOff == null ? ClusterAccess.of(config) : oneOff.access();
    ClusterClient cluster = client(access);
    ApplicationId id = cluster.createApplication().id();
    RoomCheck.Survey survey =
        new RoomCheck.Survey(
            access.runningResourceManager(), oneOff == null ? config : oneOff.config());
    JobSpec job =
        planner.plan(request, inputs, id, survey.vcores() == 0 ? GUESSED_CORES : survey.vcores());
    Phase master = oneOff == null ? planner.master() : null;
    requireRoom(job, master, survey);

    OwnApplication own = new OwnApplication(this, access, cluster, id, oneOff != null);
    MapReduceRun run = new MapReduceRun(console(), own, job, planner.files());
    Submission.Builder submission = submission(planner, request, id);
    if (master == null) {
      JobPlugins plugins = new JobPlugins(jars, Plugins.folder(config));
      run.startHere(submission, supplies(own, LocalResource::file), plugins);
    } else {
      run.start(submission, supplies(own, file -> cluster.stage(id, file)), master);
    }
    ApplicationReport report = run.await();
    Summary summary = Summary.fromDiagnostics(report.diagnostics());
    summary.notes().forEach(console()::note);

    Set<String> honoured = new HashSet<>(planner.honoured());
    honoured.addAll(summary.keysRead());
    reportIgnored(site, oneOff, honoured, report.finalStatus() == FinalStatus.SUCCEEDED);
    report(report, summary, run);
  }

  private OneOffCluster startCluster() throws InterruptedException {
    console().note("no cluster is configured, so starting one on this machine for this job");
    Map<String, String> settings =
        new LinkedHashMap<>(Map.of(FileSettings.AUX_SERVICES.key(), ShuffleSettings.SERVICE));
    settings.putAll(overrides);
    return OneOffCluster.start(teardown(), settings);
  }

  private Submission.Builder submission(JobPlanner planner, Request request, ApplicationId id) {
    String name = planner.get(JobSettings.NAME);
    Submission.Builder submission =
        submitOptions.submission(id, "heddle-mapreduce", name.isEmpty() ? request.program() : name);
    return submitOptions.queue.isEmpty()
        ? submission.queue(planner.get(JobSettings.QUEUE))
        : submission;
  }

  private LaunchContext supplies(OwnApplication own, Function<Path, LocalResource> courier) {
    LaunchContext.Builder supplies = LaunchContext.builder().launcher(MasterClient.javaLauncher());
    if (own.isLocal()) {
      List<String> options = new ArrayList<>(Jvm.archiveOptions());
      String hadoop = System.getProperty(HadoopJars.FOLDER_PROPERTY);
      if (hadoop != null) {
        options.add("-D" + HadoopJars.FOLDER_PROPERTY + "=" + Path.of(hadoop).toAbsolutePath());
      }
      supplies.command(options);
    }
    try {
      for (int i = 0; i < jars.size(); i++) {
        supplies.localResource(JobPlugins.jarName(i), courier.apply(jars.get(i)));
      }
      addFiles(supplies, courier);
      return supplies.build();
    } catch (IllegalArgumentException e) {
      throw Failure.badInput(String.valueOf(e.getMessage()));
    }
  }

  private void report(ApplicationReport report, Summary summary, MapReduceRun run) {
    boolean succeeded = report.finalStatus() == FinalStatus.SUCCEEDED;
    if (succeeded) {
      run.requireOutput();
    }
    Map<String, Long> counters = summary.counters().toMap();
    if (json) {
      JsonObject sums = new JsonObject();
      counters.forEach(sums::put);
      console().json(AppCommand.toJson(report).put("counters", sums));
    } else {
      int width = counters.keySet().stream().mapToInt(String::length).max().orElse(0);
      counters.forEach(
          (name, sum) -> console().out.line(name + " ".repeat(width + 2 - name.length()) + sum));
    }
    if (!succeeded) {
      String verb = report.state() == ApplicationState.KILLED ? " was killed: " : " failed: ";
      throw summary.refused()
          ? Failure.badInput(summary.failure())
          : Failure.of(report.id() + verb + summary.failure());
    }
  }

  /** This waits for the job's end, because only then is it known what its plugins read. */
  private void reportIgnored(
      Config site, @Nullable OneOffCluster oneOff, Set<String> honoured, boolean succeeded) {
    honoured.forEach(site.forPlugins()::getUntrimmed);
    site.warnings().forEach(console()::note);
    List<String> ignored = new ArrayList<>();
    overrides.forEach(
        (typed, value) -> {
          String key = JobSettings.currentName(typed);
          boolean forCluster =
              !JobSettings.declares(key)
                  && (oneOff == null ? CLIENT_KEYS.contains(key) : oneOff.honours(key, value));
          if (!value.isEmpty() && !honoured.contains(key) && !forCluster) {
            ignored.add(typed);
          }
        });
    if (!ignored.isEmpty()) {
      console()
          .note(
              (succeeded
                      ? "ignored, since this job has no use for it"
                      : "not used, as far as the job got")
                  + ": -D "
                  + String.join(", -D ", ignored));
    }
  }

  private static void requireRoom(JobSpec job, @Nullable Phase master, RoomCheck.Survey survey) {
    for (JobSettings.PhaseKeys keys : List.of(JobSettings.MAPS, JobSettings.REDUCES)) {
      Phase phase = keys.equals(JobSettings.MAPS) ? job.maps() : job.reduces();
      RoomCheck room =
          new RoomCheck(survey, phase.size(), keys.memoryMb().key(), keys.vcores().key());
      if (master != null) {
        room.requireRoomForMaster(master.size());
      }
    }
  }

  private static void requireJar(Path jar) {
    try {
      new JarFile(jar.toFile()).close();
    } catch (IOException e) {
      throw Failure.badInput("--jar " + jar + " cannot be read as a jar: " + Printable.reason(e));
    }
  }
}
