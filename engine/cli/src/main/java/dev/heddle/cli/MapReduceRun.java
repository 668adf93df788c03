package dev.heddle.cli;

import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.fs.Location;
import dev.heddle.mapreduce.job.JobPlugins;
import dev.heddle.mapreduce.job.JobSpec;
import dev.heddle.mapreduce.job.Phase;
import dev.heddle.mapreduce.master.JobMaster;
import dev.heddle.mapreduce.master.Staging;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.ReportJson;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/** A MapReduce job from its submission to its end, as the client sees it. */
final class MapReduceRun {
  private static final long REDRAW_MILLIS = 250;
  private static final int BAR_WIDTH = 30;

  private final Console console;
  private final OwnApplication own;
  private final JobSpec job;
  private final JobFiles files;
  private volatile long movedAt = System.nanoTime();

  MapReduceRun(Console console, OwnApplication own, JobSpec job, JobFiles files) {
    this.console = console;
    this.own = own;
    this.job = job;
    this.files = files;
  }

  /** Submits the job, with its master in a container. */
  void start(Submission.Builder submission, LaunchContext supplies, Phase master) {
    submission
        .masterResource(master.size())
        .masterLaunch(JobMaster.launch(job, supplies, master))
        .maxAttempts(master.mostAttempts());
    own.submit(submission, this::discardStaging);
  }

  /** Submits the job to the one-off cluster, with its master in this process. */
  void startHere(Submission.Builder submission, LaunchContext supplies, JobPlugins plugins) {
    own.submit(submission, this::discardStaging);
    own.startMaster(
        master -> new JobMaster(master, job, supplies, plugins).run("127.0.0.1", line -> {}));
  }

  /** Shows progress until the application ends, and returns its last report. */
  ApplicationReport await() throws InterruptedException {
    return own.await(
        () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - movedAt), this::follow);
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

  private ApplicationReport follow() {
    // This caller waits out a restart, and follows the secret as it changes.
    HttpCaller resourceManager = own.access.runningResourceManager();
    String path = ClusterAccess.APPS + "/" + own.id + "?waitMs=" + REDRAW_MILLIS;
    ApplicationReport report;
    do {
      report = resourceManager.get(path, json -> ReportJson.readApplication(json.object("app")));
      if (report.runningContainers() > (own.oneOff ? 0 : 1)) {
        movedAt = System.nanoTime();
      }
      console.progress(bar(report.progress()) + " " + own.id);
    } while (!report.state().isFinal());
    return report;
  }

  private void discardStaging() {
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
