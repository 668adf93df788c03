package dev.heddle.cli;

import dev.heddle.client.ClusterClient;
import dev.heddle.client.MasterClient;
import dev.heddle.client.internal.ApplicationFeed;
import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.client.run.Job;
import dev.heddle.client.run.RunMaster;
import dev.heddle.config.Config;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.NewApplication;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.JsonObject;
import java.util.List;
import org.jspecify.annotations.Nullable;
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

  @Option(
      names = "--queue",
      paramLabel = "QUEUE",
      description = "Default: where the cluster's rules put it.")
  String queue = "";

  @Option(
      names = "--priority",
      paramLabel = "N",
      description = "Among the queue's applications, a higher one goes first.")
  int priority;

  @Option(
      names = "--label",
      paramLabel = "LABEL",
      description = "Run on the nodes with this label.")
  String label = "";

  @Option(names = "--name", paramLabel = "NAME", description = "Default: the program's name.")
  @Nullable String name;

  @Option(
      names = "--view-acl",
      paramLabel = "LIST",
      description = "Who else may see it and its logs: users, a space, then groups.")
  String viewAcl = "";

  @Option(names = "--modify-acl", paramLabel = "LIST", description = "Who else may also kill it.")
  String modifyAcl = "";

  @Option(names = "--detach", description = "Print the application's id, and return at once.")
  boolean detach;

  private volatile boolean ended;
  private volatile @Nullable RuntimeException masterFailure;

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
    RoomCheck room =
        new RoomCheck(cluster.nodes(), config, application.maximumResource(), job.size());
    Submission.Builder submission =
        Submission.builder(id)
            .name(name(job))
            .applicationType("heddle-run")
            .queue(queue)
            .priority(priority)
            .label(label)
            .viewAcl(viewAcl)
            .modifyAcl(modifyAcl);
    if (job.gang()) {
      room.requireRoomForGang(job.tasks());
    }
    if (oneOff) {
      submission.unmanaged(true);
    } else {
      long memory = Math.min(RunMaster.SIZE.memoryMb(), application.maximumResource().memoryMb());
      Resource master = RunMaster.SIZE.with(Resource.MEMORY, memory);
      room.requireRoomForMaster(master);
      // A path to the class-data archive means something only on this machine.
      List<String> jvm = access.address().startsWith("127.") ? Jvm.archiveOptions() : List.of();
      Job staged = options.job(file -> cluster.stage(id, file));
      submission
          .masterResource(master)
          .masterLaunch(RunMaster.launch(staged, access.address(), jvm));
    }
    teardown()
        .open(
            () -> submit(cluster, submission), submitted -> kill(hurriedClient(access), submitted));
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
      startMaster(cluster, id, job);
    }
    watch(access, id, job, room, oneOff);
  }

  private void watch(
      ClusterAccess access, ApplicationId id, Job job, RoomCheck room, boolean oneOff)
      throws InterruptedException {
    RunView view =
        new RunView(
            console(),
            json ? console().err : console().out,
            job,
            master -> room.requireRoomBeside(master.nodeId(), master.resource()));
    // A one-off cluster never gains a node, so what cannot fit now never will.
    WaitNotices notices =
        new WaitNotices(
            access,
            id,
            view::idleMillis,
            why -> {
              if (oneOff) {
                giveUp(client(access), id, Failure.badInput(why));
              } else {
                console().note(why);
              }
            },
            console()::note);
    notices.start();
    ApplicationReport report;
    try {
      report =
          new LogFollower(access, view)
              .follow(new ApplicationFeed(access.runningResourceManager(), id));
    } finally {
      notices.stop();
      console().progress("");
    }
    ended = true;
    RuntimeException failure = masterFailure;
    if (failure != null) {
      throw failure;
    }
    if (json) {
      console().json(AppCommand.toJson(report));
    }
    AppCommand.requireSuccess(report);
    view.requireWholeOutput();
  }

  private void startMaster(ClusterClient cluster, ApplicationId id, Job job) {
    MasterClient master =
        teardown().open(() -> MasterClient.unmanaged(cluster, id), MasterClient::close);
    Thread thread =
        new Thread(
            () -> {
              try {
                RunMaster.run(master, job);
              } catch (InterruptedException | RuntimeException | Error e) {
                giveUp(cluster, id, Failure.of("the job's ApplicationMaster failed: " + e));
              }
            },
            "heddle-run-master");
    thread.setDaemon(true);
    thread.start();
  }

  /** The first cause stands, for the kill makes the master fail too. */
  private synchronized void giveUp(ClusterClient cluster, ApplicationId id, Failure cause) {
    if (masterFailure == null) {
      masterFailure = cause;
      killIfReachable(cluster, id);
    }
  }

  private static ApplicationId submit(ClusterClient cluster, Submission.Builder builder) {
    Submission submission;
    try {
      submission = builder.build();
    } catch (IllegalArgumentException e) {
      throw Failure.badInput(String.valueOf(e.getMessage()));
    }
    cluster.submit(submission);
    return submission.id();
  }

  private void kill(ClusterClient cluster, ApplicationId id) {
    if (!ended && killIfReachable(cluster, id) && teardown().wasSignalled()) {
      console().lastWords("killed " + id);
    } else if (!ended && teardown().wasSignalled()) {
      console().lastWords("could not kill " + id + "; try 'heddle app kill " + id + "'");
    }
  }

  static boolean killIfReachable(ClusterClient cluster, ApplicationId id) {
    try {
      cluster.kill(id);
      return true;
    } catch (HeddleException e) {
      return false;
    }
  }

  /** Not the whole command line: its arguments may be secret, and every user sees the name. */
  private String name(Job job) {
    if (name != null) {
      return name;
    }
    String program = job.launch().command().get(0);
    program = program.substring(program.lastIndexOf('/') + 1);
    return program.substring(0, Math.min(program.length(), LONGEST_DEFAULT_NAME));
  }
}
