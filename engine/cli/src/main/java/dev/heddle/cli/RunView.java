package dev.heddle.cli;

import dev.heddle.client.internal.ApplicationFeed;
import dev.heddle.client.run.Ending;
import dev.heddle.client.run.Job;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.internal.ContainerReport;
import dev.heddle.protocol.internal.LogCursor;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the user of {@code heddle run} sees: the tasks' output, progress and mishaps. */
final class RunView implements LogFollower.Listener {
  private static final int MOST_MISHAPS_NOTED = 10;
  private static final int BAR_WIDTH = 20;

  private final Console console;
  private final Console.Stream stdout;
  private final Job job;
  private final Consumer<ContainerReport> masterPlaced;
  private final long start = System.nanoTime();
  private final Map<ContainerId, Output> outputs = new ConcurrentHashMap<>();
  private final Map<ContainerId, Run> runs = new HashMap<>();
  private final BitSet succeeded = new BitSet();
  private final int[] failures;
  private int failed;
  private int running;
  private int mishaps;
  private int attempt = 1;
  private int round;
  private long lastChange = start;
  private @Nullable String lostOutput;

  private record Output(WholeLines out, WholeLines err) {}

  private static final class Run {
    ContainerReport report;
    boolean drained;
    @Nullable String problem;

    Run(ContainerReport report) {
      this.report = report;
    }
  }

  /** The tasks' stdout goes to {@code stdout}, which may be the console's stderr. */
  RunView(Console console, Console.Stream stdout, Job job, Consumer<ContainerReport> masterPlaced) {
    this.console = console;
    this.stdout = stdout;
    this.job = job;
    this.masterPlaced = masterPlaced;
    failures = new int[job.tasks()];
  }

  @Override
  public boolean wants(ContainerReport container) {
    return Job.taskOf(container.priority()) != Job.MASTER;
  }

  @Override
  public synchronized void changed(ApplicationFeed.Changes changes) {
    for (ContainerReport container : changes.containers()) {
      if (wants(container)) {
        track(container);
      } else if (container.state() != ContainerState.COMPLETE) {
        masterPlaced.accept(container);
      }
    }
    AttemptId current = changes.application().currentAttempt();
    if (current != null && current.attempt() > attempt) {
      attempt = current.attempt();
      console.note("the ApplicationMaster was lost; attempt " + attempt + " takes over");
    }
    if (console.showsProgress()) {
      console.progress(progress(changes.application()));
    }
  }

  @Override
  public void output(ContainerId container, String file, byte[] data) {
    boolean isStdout = file.equals(LogCursor.STDOUT);
    if (job.tasks() == 1) {
      (isStdout ? stdout : console.err).write(data, 0, data.length);
      return;
    }
    Output output =
        outputs.computeIfAbsent(
            container,
            unused ->
                new Output(
                    new WholeLines(stdout::write, console),
                    new WholeLines(console.err::write, console)));
    (isStdout ? output.out() : output.err()).add(data);
  }

  @Override
  public synchronized void cut(ContainerId container, String file, long bytes) {
    Run run = runs.get(container);
    String what =
        "the "
            + file
            + " of "
            + (run == null ? container : "task " + Job.taskOf(run.report.priority()));
    console.note(what + ": " + LogSource.describeCut(bytes));
    if (lostOutput == null) {
      lostOutput = "every task succeeded, but " + what + " is incomplete";
    }
  }

  @Override
  public void drained(ContainerId container, @Nullable String problem) {
    Output output = outputs.remove(container);
    if (output != null) {
      output.out().finish(problem != null);
      output.err().finish(problem != null);
    }
    synchronized (this) {
      Run run = runs.get(container);
      if (run != null) {
        run.drained = true;
        run.problem = problem;
        conclude(run);
      }
    }
  }

  @Override
  public void unreachable(String why) {
    console.note(
        why
            + (job.retries() > 0
                ? "; its tasks will run elsewhere unless it returns"
                : "; without --retries, its tasks fail unless it returns before it expires"));
  }

  /** For how long no task has been running. */
  synchronized long idleMillis() {
    return running > 0 ? 0 : (System.nanoTime() - lastChange) / 1_000_000;
  }

  /** Throws if a task that succeeded could not be shown in full. */
  synchronized void requireWholeOutput() {
    if (lostOutput != null) {
      throw Failure.of(lostOutput);
    }
  }

  private void track(ContainerReport container) {
    Run run = runs.get(container.id());
    ContainerState before = run == null ? ContainerState.NEW : run.report.state();
    if (container.state() == before) {
      return;
    }
    if (run == null) {
      run = new Run(container);
      runs.put(container.id(), run);
    }
    run.report = container;
    lastChange = System.nanoTime();
    if (job.gang() && container.priority() > round) {
      round = container.priority();
      succeeded.clear();
    }
    running -= before == ContainerState.RUNNING ? 1 : 0;
    running += container.state() == ContainerState.RUNNING ? 1 : 0;
    conclude(run);
  }

  /** Acts once a run has both ended and been printed, so that a note follows the task's stderr. */
  private void conclude(Run run) {
    ContainerReport report = run.report;
    if (!run.drained || report.state() != ContainerState.COMPLETE) {
      return;
    }
    int task = job.task(report.id(), report.priority());
    Ending ending = Ending.of(report.exitStatus());
    if (ending == Ending.SUCCEEDED) {
      succeeded.set(task);
      if (run.problem != null && lostOutput == null) {
        lostOutput = "task " + task + " succeeded, but its output is incomplete: " + run.problem;
      }
    } else if (report.exitStatus() == ExitStatus.PREEMPTED) {
      if (++mishaps <= MOST_MISHAPS_NOTED) {
        console.note(
            "task "
                + task
                + " was preempted; "
                + (job.gang() ? "the gang" : "it")
                + " will run again");
      }
    } else if (ending == Ending.FAILED && job.gang()) {
      if (job.retries() > 0 && ++mishaps <= MOST_MISHAPS_NOTED) {
        console.note(
            "task "
                + task
                + " "
                + Ending.describe(report.exitStatus(), report.diagnostics())
                + "; stopping the gang");
      }
    } else if (ending == Ending.FAILED) {
      if (++failures[task] > job.retries()) {
        failed++;
      } else if (++mishaps <= MOST_MISHAPS_NOTED) {
        String how = Ending.describe(report.exitStatus(), report.diagnostics());
        console.note("task " + task + " " + how + "; running it again");
      }
    }
  }

  private String progress(ApplicationReport application) {
    if (application.state().isFinal()) {
      return "";
    }
    String elapsed = ", " + (System.nanoTime() - start) / 1_000_000_000 + " s";
    if (application.state() != ApplicationState.RUNNING) {
      return "waiting for the ApplicationMaster" + elapsed;
    }
    int done = Math.min(job.tasks(), succeeded.cardinality() + failed);
    int filled = BAR_WIDTH * done / job.tasks();
    return "["
        + "#".repeat(filled)
        + ".".repeat(BAR_WIDTH - filled)
        + "] "
        + (done + "/" + job.tasks() + " done, " + running + " running")
        + (failed == 0 ? "" : ", " + failed + " failed")
        + elapsed;
  }
}
