package dev.heddle.cli;

import dev.heddle.client.ClusterClient;
import dev.heddle.client.internal.ApplicationFeed;
import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.client.run.Job;
import dev.heddle.client.run.RunMaster;
import dev.heddle.config.Config;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.NewApplication;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.JsonObject;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Runs a command in containers, and streams their output.",
      "Each task sees HEDDLE_TASK_INDEX (from 0), HEDDLE_TASK_COUNT and CONTAINER_ID. With no"
          + " cluster configured, one is started for this job. Ctrl-C kills the application."
    },
    customSynopsis = "heddle run [OPTION]... -- COMMAND [ARGUMENT]...",
    sortOptions = false,
    footer = "%nExample:%n  heddle run -n 4 -- sh -c 'echo $HEDDLE_TASK_INDEX'")
final class RunCommand extends Subcommand.WithJson {
  private static final int LONGEST_DEFAULT_NAME = 80;

  @Mixin JobOptions options = new JobOptions();

  @Mixin SubmitOptions submitOptions = new SubmitOptions();

  @Option(names = "--detach", description = "Print the application's id, and return at once.")
  boolean detach;

  @Override
  void run() throws InterruptedException {
    Job job = options.job(LocalResource::file);
    if (confFolder() != null) {
      Config config = clientConfig();
      run(job, config, ClusterAccess.of(config), false);
      return;
    }
    if (detach) {
      throw Failure.badInput(
          "--detach needs a cluster that outlives this command; start one with"
              + " 'heddle dev start DIR', and add --conf DIR/conf");
    }
    console().note("no cluster is configured, so starting one on this machine for this job");
    OneOffCluster cluster = OneOffCluster.start(teardown());
    run(job, cluster.config(), cluster.access(), true);
  }

  private void run(Job job, Config config, ClusterAccess access, boolean oneOff)
      throws InterruptedException {
    ClusterClient cluster = client(access);
    NewApplication application = cluster.createApplication();
    ApplicationId id = application.id();
    OwnApplication own = new OwnApplication(this, access, cluster, id, oneOff);
    RoomCheck.Survey survey = new RoomCheck.Survey(access.runningResourceManager(), config);
    RoomCheck room = new RoomCheck(survey, job.size(), "--memory", "--vcores");
    Submission.Builder submission = submitOptions.submission(id, "heddle-run", programName(job));
    if (job.gang()) {
      room.requireRoomForGang(job.tasks());
    }
    if (!oneOff) {
      long memory = Math.min(RunMaster.SIZE.memoryMb(), application.maximumResource().memoryMb());
      Resource master = RunMaster.SIZE.with(Resource.MEMORY, memory);
      room.requireRoomForMaster(master);
      List<String> jvm = own.isLocal() ? Jvm.archiveOptions() : List.of();
      Job staged = options.job(file -> cluster.stage(id, file));
      submission
          .masterResource(master)
          .masterLaunch(RunMaster.launch(staged, access.address(), jvm));
    }
    own.submit(submission, () -> {});
    if (detach) {
      teardown().keep();
      if (json) {
        console().json(JsonObject.of("id", id));
      } else {
        console().out.line(id.toString());
      }
      return;
    }
    if (oneOff) {
      own.startMaster(master -> RunMaster.run(master, job));
    }
    watch(own, job, room);
  }

  private void watch(OwnApplication own, Job job, RoomCheck room) throws InterruptedException {
    RunView view =
        new RunView(
            console(),
            json ? console().err : console().out,
            job,
            master -> room.requireRoomBeside(master.nodeId(), master.resource()));
    ApplicationFeed feed = new ApplicationFeed(own.access.runningResourceManager(), own.id);
    ApplicationReport report =
        own.await(view::idleMillis, () -> new LogFollower(own.access, view).follow(feed));
    if (json) {
      console().json(AppCommand.toJson(report));
    }
    AppCommand.requireSuccess(report);
    view.requireWholeOutput();
  }

  /** Not the whole command line: its arguments may be secret, and every user sees the name. */
  private static String programName(Job job) {
    String program = job.launch().command().get(0);
    program = program.substring(program.lastIndexOf('/') + 1);
    return program.substring(0, Math.min(program.length(), LONGEST_DEFAULT_NAME));
  }
}
