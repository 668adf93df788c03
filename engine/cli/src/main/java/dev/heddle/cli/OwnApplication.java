package dev.heddle.cli;

import dev.heddle.client.ClusterClient;
import dev.heddle.client.MasterClient;
import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.Submission;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The application that {@code run} or {@code mr} submits, and kills if the command ends first. */
final class OwnApplication {
  final ApplicationId id;
  final ClusterAccess access;

  /** Whether its cluster, and so its master, is in this process. */
  final boolean oneOff;

  private final Console console;
  private final Teardown teardown;
  private final ClusterClient cluster;
  private final AtomicReference<@Nullable Failure> givenUp = new AtomicReference<>();
  private volatile boolean ended;

  /** An ApplicationMaster's work. */
  interface Master {
    void run(MasterClient master) throws InterruptedException;
  }

  /** Shows the application until it ends, and returns its last report. */
  interface Follower {
    ApplicationReport follow() throws InterruptedException;
  }

  OwnApplication(
      Subcommand command,
      ClusterAccess access,
      ClusterClient cluster,
      ApplicationId id,
      boolean oneOff) {
    this.console = command.console();
    this.teardown = command.teardown();
    this.access = access;
    this.cluster = cluster;
    this.id = id;
    this.oneOff = oneOff;
  }

  /** Whether the nodes may be on this machine, where its paths mean something. */
  boolean isLocal() {
    return access.address().startsWith("127.");
  }

  /** The teardown runs {@code tidyUp}, unless the application may still be running. */
  void submit(Submission.Builder builder, Runnable tidyUp) {
    Submission submission;
    try {
      submission = builder.unmanaged(oneOff).build();
    } catch (IllegalArgumentException e) {
      throw Failure.badInput(String.valueOf(e.getMessage()));
    }
    teardown.open(
        () -> {
          cluster.submit(submission);
          return id;
        },
        submitted -> {
          if (ended || killOnTheWayOut()) {
            tidyUp.run();
          }
        });
  }

  /** Runs the master of a one-off cluster's application, on a thread of this process. */
  void startMaster(Master work) {
    MasterClient master =
        teardown.open(() -> MasterClient.unmanaged(cluster, id), MasterClient::close);
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run(master);
              } catch (InterruptedException | RuntimeException | Error e) {
                giveUp(Failure.of("the job's ApplicationMaster failed: " + e));
              }
            },
            "heddle-master");
    thread.setDaemon(true);
    thread.start();
  }

  /** Returns its last report. Meanwhile the user is told why it waits, if it has been idle. */
  ApplicationReport await(LongSupplier idleMillis, Follower follower) throws InterruptedException {
    // A one-off cluster never gains a node, so what cannot fit now never will.
    WaitNotices notices =
        new WaitNotices(
            access,
            id,
            idleMillis,
            oneOff ? why -> giveUp(Failure.badInput(why)) : console::note,
            console::note);
    notices.start();
    ApplicationReport report;
    try {
      report = follower.follow();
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

  /** The first cause stands, for the kill makes the master fail too. */
  private void giveUp(Failure cause) {
    if (givenUp.compareAndSet(null, cause)) {
      killIfReachable(cluster);
    }
  }

  private boolean killOnTheWayOut() {
    boolean killed = killIfReachable(Subcommand.hurriedClient(access));
    if (teardown.wasSignalled()) {
      console.lastWords(
          killed ? "killed " + id : "could not kill " + id + "; try 'heddle app kill " + id + "'");
    }
    return killed;
  }

  private boolean killIfReachable(ClusterClient client) {
    try {
      client.kill(id);
      return true;
    } catch (HeddleException e) {
      return false;
    }
  }
}
