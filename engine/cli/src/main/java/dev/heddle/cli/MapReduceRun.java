package dev.heddle.cli;

import dev.heddle.client.ClusterClient;
import dev.heddle.client.MasterClient;
import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.fs.Location;
import dev.heddle.mapreduce.job.JobPlugins;
import dev.heddle.mapreduce.job.JobSpec;
import dev.heddle.mapreduce.job.Phase;
import dev.heddle.mapreduce.master.JobMaster;
import dev.heddle.mapreduce.master.Staging;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.Submission;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A MapReduce job from its submission to its end, as the client sees it. */
final class MapReduceRun {
  private static final Duration REDRAW = Duration.ofMillis(250);

  /** Long enough for a ResourceManager to restart. */
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private static final int BAR_WIDTH = 30;

  private final Console console;
  private final Teardown teardown;
  private final ClusterAccess access;
  private final ClusterClient cluster;
  private final ApplicationId id;
  private final JobSpec job;
  private final JobFiles files;
  private final AtomicReference<@Nullable Failure> givenUp = new AtomicReference<>();
  private boolean oneOff;
  private volatile boolean ended;
  private volatile long movedAt = System.nanoTime();

  MapReduceRun(
      Console console, Teardown teardown, ClusterAccess access, JobSpec job, JobFiles files) {
    this.console = console;
    this.teardown = teardown;
    this.access = access;
    this.job = job;
    this.files = files;
    cluster = Subcommand.client(access);
    id = ApplicationId.parse(job.applicationId());
  }

  /** Submits the job, with its master in a container. */
  void start(Submission.Builder submission, LaunchContext supplies, Phase master) {
    submit(
        submission
            .masterResource(master.size())
            .masterLaunch(JobMaster.launch(job, supplies, master))
            .maxAttempts(master.mostAttempts()));
  }

  /** Submits the job to the one-off cluster, with its master in this process. */
  void startHere(Submission.Builder submission, LaunchContext supplies, JobPlugins plugins) {
    oneOff = true;
    submit(submission.unmanaged(true));
    MasterClient master =
        teardown.open(() -> MasterClient.unmanaged(cluster, id), MasterClient::close);
    Thread thread =
        new Thread(
            () -> {
              try {
                new JobMaster(master, job, supplies, plugins).run("127.0.0.1", line -> {});
              } catch (InterruptedException | RuntimeException | Error e) {
                giveUp(Failure.of("the job's ApplicationMaster failed: " + e));
              }
            },
            "heddle-mapreduce-master");
    thread.setDaemon(true);
    thread.start();
  }

  /** Shows progress until the application ends, and returns its last report. */
  ApplicationReport await() throws InterruptedException {
    // A one-off cluster never gains a node, so what cannot fit now never will.
    WaitNotices notices =
        new WaitNotices(
            access,
            id,
            () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - movedAt),
            oneOff ? why -> giveUp(Failure.badInput(why)) : console::note,
            console::note);
    notices.start();
    ApplicationReport report;
    try {
      do {
        report = nextReport();
        if (report.runningContainers() > (oneOff ? 0 : 1)) {
          movedAt = System.nanoTime();
        }
        console.progress(bar(report.progress()) + " " + id);
      } while (!report.state().isFinal());
    } finally {
      notices.stop();
      console.progress("");
    }
    ended = true;
    Failure failure = givenUp.get();
    if (failure != null) {
      throw failure;
    }
    return report;
  }

  /** A job with no input can succeed on a node that has its own folder of that name. */
  void requireOutput() {
    Location output = job.work().output();
    try {
      if (output != null && files.of(output).find(output.child(Staging.SUCCESS).path()).isEmpty()) {
        console.note(
            "the job wrote " + output + " on the nodes, but this machine does not see it there");
      }
    } catch (IOException e) {
      throw Failure.of("cannot read " + output, e);
    }
  }

  static String bar(float fraction) {
    int filled = (int) (fraction * BAR_WIDTH);
    return "["
        + "#".repeat(filled)
        + " ".repeat(BAR_WIDTH - filled)
        + "] "
        + (int) (fraction * 100)
        + "%";
  }

  private ApplicationReport nextReport() throws InterruptedException {
    long start = System.nanoTime();
    while (true) {
      try {
        return cluster.waitFor(id, REDRAW);
      } catch (HeddleException e) {
        if (e.kind() != HeddleException.Kind.UNREACHABLE
            || oneOff
            || System.nanoTime() - start > PATIENCE.toNanos()) {
          throw e;
        }
        Thread.sleep(REDRAW.toMillis());
      }
    }
  }

  private void submit(Submission.Builder builder) {
    Submission submission;
    try {
      submission = builder.build();
    } catch (IllegalArgumentException e) {
      throw Failure.badInput(String.valueOf(e.getMessage()));
    }
    teardown.open(
        () -> {
          cluster.submit(submission);
          return id;
        },
        submitted -> tidyUp());
  }

  /** The first cause stands, for the kill makes the master fail too. */
  private void giveUp(Failure cause) {
    if (givenUp.compareAndSet(null, cause)) {
      RunCommand.killIfReachable(cluster, id);
    }
  }

  private void tidyUp() {
    if (!ended) {
      boolean killed = RunCommand.killIfReachable(Subcommand.hurriedClient(access), id);
      if (teardown.wasSignalled()) {
        console.lastWords(
            killed
                ? "killed " + id
                : "could not kill " + id + "; try 'heddle app kill " + id + "'");
      }
      if (!killed) {
        return;
      }
    }
    Location output = job.work().output();
    try {
      if (output != null) {
        Staging.discard(files.of(output), output, job.applicationId());
      }
    } catch (IOException e) {
      // It is hidden, and harms no later job.
    }
  }
}
