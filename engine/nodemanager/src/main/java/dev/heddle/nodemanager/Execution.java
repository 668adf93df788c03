package dev.heddle.nodemanager;

import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.RetryPolicy;
import dev.heddle.protocol.internal.ContainerEnvironment;
import dev.heddle.runtime.Halt;
import dev.heddle.runtime.StartException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A prepared container's runs, until no process or cgroup of it is left. Several threads drive it,
 * under its own lock.
 */
final class Execution {
  private static final Logger log = LoggerFactory.getLogger(Execution.class);
  private static final int KILLED = 128 + 9;
  private static final Duration REMOVAL_PAUSE = Duration.ofMillis(5);
  private static final int REMOVAL_TRIES = 400;

  /** What all of a node's executions share. */
  record Tools(
      NodeFolders folders,
      Supervisor supervisor,
      Reaper reaper,
      Monitor monitor,
      Executor threads,
      Duration leastRetryInterval) {}

  /**
   * Where a container runs.
   *
   * @param switched whether as another user, whose files the node must then not open
   * @param since a clock tick before its first run
   */
  record Place(
      Path workingFolder, Path logFolder, boolean switched, @Nullable Cgroup cgroup, long since) {}

  private final Tools tools;
  private final Launch launch;
  private final Place place;
  private final Path record;
  private final Guard guard;
  private final Consumer<ContainerStatus> onEnd;

  /** Null between runs. */
  private volatile @Nullable ProcessTree tree;

  /** Null for a run that an earlier NodeManager started. */
  private @Nullable Process supervisor;

  private long run = 1;
  private long recordLength;
  private boolean killed;
  private boolean ended;

  Execution(Tools tools, Launch launch, Place place, Consumer<ContainerStatus> onEnd) {
    this.tools = tools;
    this.launch = launch;
    this.place = place;
    this.onEnd = onEnd;
    record = tools.folders().record(launch.id());
    guard = tools.monitor().guard(launch, place.cgroup());
  }

  synchronized void start() {
    tools.monitor().add(this);
    if (launch.isResized()) {
      recordSize();
    }
    spawn();
    when(launch.stopOrder(), this::onStop);
  }

  /** Takes over from the NodeManager that wrote the record, wherever that one had got to. */
  synchronized void resume(SupervisorRecord saved) {
    tools.monitor().add(this);
    run = saved.run();
    ContainerStatus stop = saved.stop(launch.id());
    if (stop != null) {
      killed = true;
      launch.stop(stop.exitStatus(), stop.diagnostics());
    }
    watch(ProcessTree.recorded(saved));
    when(launch.stopOrder(), this::onStop);
    noticeExit(true);
  }

  /** Applies the launch's present size, and records it for a restart. */
  void resize() {
    guard.applySize();
    recordSize();
  }

  private synchronized void recordSize() {
    try {
      if (!ended) {
        SupervisorRecord.noteSize(record, launch.size());
      }
    } catch (IOException e) {
      log.warn("Cannot record the size of {}: {}", launch.id(), Diagnostics.describe(e));
    }
  }

  Launch launch() {
    return launch;
  }

  Guard guard() {
    return guard;
  }

  @Nullable ProcessTree tree() {
    return tree;
  }

  /**
   * Looks for an end that no exit announces: a subreaper stays on with what its command left, and
   * an adopted supervisor is not this process's child.
   *
   * @param thoroughly whether to look, too, for a supervisor that has died without a word
   */
  void noticeExit(boolean thoroughly) {
    ProcessTree current = tree;
    if (current != null && hasExited(current, thoroughly)) {
      tools.reaper().end(current);
    }
  }

  private synchronized boolean hasExited(ProcessTree current, boolean thoroughly) {
    if (supervisor != null && !tools.supervisor().isSubreaper()) {
      return false;
    }
    long before = recordLength;
    recordLength = record.toFile().length();
    return (recordLength != before && recordedExit() >= 0)
        || (thoroughly && supervisor == null && !current.supervisorRuns());
  }

  private void spawn() {
    Process process;
    try {
      if (run > 1) {
        SupervisorRecord.read(record).beginRun(run);
      }
      guard.prepare();
      process =
          tools
              .supervisor()
              .start(
                  launch.tag(),
                  record,
                  tools.folders().script(launch.id()),
                  place.workingFolder(),
                  place.switched() ? null : place.logFolder());
    } catch (IOException | StartException e) {
      String why = e instanceof IOException io ? Diagnostics.describe(io) : e.getMessage();
      end(status(ExitStatus.INVALID, "The node could not launch the container: " + why));
      return;
    }
    supervisor = process;
    recordLength = 0;
    ProcessTree started =
        new ProcessTree(launch.tag(), (int) process.pid(), process, place.since(), place.cgroup());
    watch(started);
    tools
        .threads()
        .execute(
            () -> {
              awaitExit(process);
              tools.reaper().end(started);
            });
  }

  private void watch(ProcessTree started) {
    tree = started;
    when(started.gone(), () -> onGone(started));
  }

  private synchronized void onStop() {
    ProcessTree current = tree;
    if (ended) {
      return;
    }
    if (current == null) {
      end(launch.stopOrder().join());
      return;
    }
    // A command that had exited by itself keeps its own status, whatever order comes after.
    if (!killed && current.supervisorRuns() && recordedExit() < 0) {
      killed = true;
      try {
        SupervisorRecord.noteStop(record, launch.stopOrder().join());
      } catch (IOException e) {
        log.warn("Cannot record why {} is stopped: {}", launch.id(), Diagnostics.describe(e));
      }
    }
    tools.reaper().end(current);
  }

  private synchronized void onGone(ProcessTree gone) {
    tree = null;
    int survivors = gone.gone().join();
    int exitCode = exitCode();
    String outOfMemory = killed ? null : guard.killedByKernel(gone.supervisorPid());
    ContainerStatus status;
    if (killed) {
      status = launch.stopOrder().join();
    } else if (outOfMemory != null) {
      status = status(ExitStatus.KILLED_EXCEEDED_PMEM, outOfMemory);
    } else if (exitCode < 0 && neverRan()) {
      status = status(ExitStatus.ABORTED, ContainerEnvironment.NEVER_RAN);
    } else if (exitCode < 0) {
      status =
          status(
              ExitStatus.ABORTED,
              "The container left no exit status: its supervisor was killed, or the machine"
                  + " restarted.");
    } else if (survivors == 0 && !launch.isStopped() && isRetried(exitCode)) {
      Duration asked = launch.context().retryPolicy().interval();
      Duration least = tools.leastRetryInterval();
      later(asked.compareTo(least) > 0 ? asked : least, this::runAgain);
      return;
    } else {
      status = Diagnostics.ofExit(launch.id(), exitCode, run, place.logFolder());
    }
    end(Diagnostics.withSurvivors(status, survivors));
  }

  private boolean isRetried(int exitCode) {
    RetryPolicy policy = launch.context().retryPolicy();
    return exitCode != ExitStatus.SUCCESS
        && (policy.retries() == RetryPolicy.FOREVER || run <= policy.retries())
        && (policy.exitCodes().isEmpty() || policy.exitCodes().contains(exitCode));
  }

  private synchronized void runAgain() {
    if (!ended) {
      run++;
      spawn();
    }
  }

  /** Negative if nothing tells. A supervisor may have been killed after it wrote the true one. */
  private int exitCode() {
    int own = supervisor == null || supervisor.isAlive() ? -1 : supervisor.exitValue();
    int recorded = own < 0 || own == KILLED ? recordedExit() : -1;
    return recorded >= 0 ? recorded : own;
  }

  /** A supervisor writes its pid before it runs the command. */
  private boolean neverRan() {
    try {
      return run == 1 && record.toFile().exists() && SupervisorRecord.read(record).pid() == 0;
    } catch (StartException e) {
      return false;
    }
  }

  private int recordedExit() {
    try {
      return SupervisorRecord.read(record).exitCode();
    } catch (StartException e) {
      return -1;
    }
  }

  private void end(ContainerStatus status) {
    ended = true;
    tools.monitor().remove(this);
    guard.retire();
    try {
      SupervisorRecord.noteEnd(record, status);
    } catch (IOException e) {
      log.warn("Cannot record how {} ended: {}", launch.id(), Diagnostics.describe(e));
    }
    release(status, REMOVAL_TRIES);
  }

  private void release(ContainerStatus status, int tries) {
    Cgroup cgroup = place.cgroup();
    if (cgroup != null && !cgroup.remove()) {
      if (tries > 0) {
        later(REMOVAL_PAUSE, () -> release(status, tries - 1));
        return;
      }
      log.warn("Cannot remove the cgroup {}", cgroup.folders());
    }
    onEnd.accept(status);
  }

  private ContainerStatus status(int exitStatus, String diagnostics) {
    return ContainerStatus.completed(launch.id(), exitStatus, diagnostics);
  }

  private void later(Duration delay, Runnable action) {
    tools.monitor().after(delay, () -> tools.threads().execute(action));
  }

  /** {@link Process#onExit} needs the common pool, which a host application may keep busy. */
  private static void awaitExit(Process process) {
    try {
      process.waitFor();
    } catch (InterruptedException e) {
      throw new IllegalStateException("nothing interrupts an exit watcher", e);
    }
  }

  private static void when(CompletableFuture<?> event, Runnable action) {
    var unused = event.thenRun(Halt.guarded(action));
  }
}
