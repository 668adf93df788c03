package dev.heddle.mapreduce.worker;

import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.job.JobException;
import dev.heddle.mapreduce.job.JobPlugins;
import dev.heddle.mapreduce.job.JobSpec;
import dev.heddle.mapreduce.link.Link;
import dev.heddle.mapreduce.link.Message;
import dev.heddle.mapreduce.link.Ticket;
import dev.heddle.spi.InvalidSettingException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** Runs the tasks that its master sends, one after another, and ends when the master hangs up. */
public final class Worker {
  private static final long HEARTBEAT_MILLIS = 500;

  private final JobSpec job;
  private final Link link;
  private final Toolkit toolkit;
  private final BlockingQueue<TaskRun> assigned = new LinkedBlockingQueue<>();
  private volatile @Nullable TaskRun current;

  private Worker(JobSpec job, Link link) {
    this.job = job;
    this.link = link;
    this.toolkit = new Toolkit(job, JobPlugins.fromEnvironment());
  }

  public static void main(String[] args) throws InterruptedException {
    Worker worker;
    try {
      JobSpec job = JobSpec.decode(Files.readAllBytes(Path.of(JobSpec.FILE)));
      worker =
          new Worker(job, Link.connect(Ticket.decode(Files.readAllBytes(Path.of(Ticket.FILE)))));
    } catch (IOException e) {
      System.err.println(JobFiles.describe(e));
      System.exit(1);
      return;
    }
    start("heddle-worker-link", worker::listen);
    start("heddle-worker-heartbeat", worker::beat);
    while (true) {
      worker.run(worker.assigned.take());
    }
  }

  private void run(TaskRun task) {
    System.err.println("heddle: " + job.applicationId() + ": running " + task);
    try {
      byte[] status = task.run();
      link.send(new Message.Done(status, task.counters(), toolkit.settings.keysRead()));
    } catch (Exception | Error e) {
      e.printStackTrace(System.err);
      link.send(explain(e, task));
    }
  }

  private Message.Failed explain(Throwable failure, TaskRun task) {
    List<String> keys = toolkit.settings.keysRead();
    // A plugin may wrap what the job's own code has thrown, and the other way round.
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < 10; cause = cause.getCause(), depth++) {
      if (cause instanceof JobException hopeless) {
        return new Message.Failed(hopeless.getMessage(), true, hopeless.isRefusal(), keys);
      }
      if (cause instanceof InvalidSettingException) {
        return new Message.Failed(String.valueOf(cause.getMessage()), true, true, keys);
      }
      if (cause instanceof OutOfMemoryError) {
        String key = "mapreduce." + (task.isMap() ? "map" : "reduce") + ".memory.mb";
        return new Message.Failed(cause + "; raise " + key + ", and any -Xmx", false, false, keys);
      }
    }
    StackTraceElement[] stack = failure.getStackTrace();
    String text =
        failure instanceof IOException known
            ? JobFiles.describe(known)
            : failure + (stack.length == 0 ? "" : ", in " + stack[0]);
    return new Message.Failed(text, false, false, keys);
  }

  private void listen() {
    try {
      while (true) {
        Message message = link.receive();
        if (message instanceof Message.Assignment assignment) {
          TaskRun task =
              assignment.isMap()
                  ? new MapRun(toolkit, assignment)
                  : new ReduceRun(toolkit, assignment, link);
          current = task;
          assigned.add(task);
        } else if (message instanceof Message.Offer offer && current instanceof ReduceRun reducer) {
          reducer.offer(offer);
        }
      }
    } catch (IOException hungUp) {
      // Nothing that it holds is of use without the master, and the node ends its children.
      Runtime.getRuntime().halt(0);
    }
  }

  private void beat() {
    try {
      while (true) {
        Thread.sleep(HEARTBEAT_MILLIS);
        TaskRun task = current;
        link.send(task == null ? new Message.Progress(0, 0) : task.progress());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void start(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler(
        (dead, failure) -> {
          failure.printStackTrace(System.err);
          Runtime.getRuntime().halt(1);
        });
    thread.start();
  }
}
