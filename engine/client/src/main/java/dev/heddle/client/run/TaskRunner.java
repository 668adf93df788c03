package dev.heddle.client.run;

import dev.heddle.client.MasterClient;
import dev.heddle.client.MasterListener;
import dev.heddle.client.NodeUpdate;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.ResourceRequest;
import dev.heddle.protocol.internal.ContainerEnvironment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Takes a job's open tasks through to their ends. Its state is under its own lock. */
final class TaskRunner implements MasterListener {
  /** How many tasks wait at the ResourceManager. The rest are asked for as these are granted. */
  private static final int MOST_WAITING = 2_000;

  static final int MOST_STARTS_IN_A_CALL = 16;
  static final int LAUNCH_THREADS = 16;
  private static final int MOST_FAILED_STARTS = 40;
  private static final long TICK_MILLIS = 250;

  private final MasterClient master;
  private final Job job;
  private final Scoreboard scoreboard;
  private final Starter starter;
  private final ExecutorService launchers =
      Executors.newFixedThreadPool(LAUNCH_THREADS, TaskRunner::launchThread);
  private final Map<ContainerId, Container> held = new HashMap<>();
  private final SilentNodes silent = new SilentNodes();
  private final Map<Integer, Integer> failedStarts = new HashMap<>();

  /** These wait for the next tick, by when a dead node may be known as such. */
  private final List<Integer> unstarted = new ArrayList<>();

  private final CompletableFuture<Void> broken = new CompletableFuture<>();
  private int nextTask;
  private int waiting;

  TaskRunner(MasterClient master, Job job, Scoreboard scoreboard) {
    this.master = master;
    this.job = job;
    this.scoreboard = scoreboard;
    starter = new Starter(master.nodes()::start);
  }

  /** Returns once every task is settled, or throws if the attempt is ended first. */
  synchronized void run() throws InterruptedException {
    CompletableFuture<?> ended = CompletableFuture.anyOf(master.listen(this), broken);
    try {
      askForMore();
      while (!scoreboard.isComplete()) {
        if (ended.isDone()) {
          ended.join();
          throw new HeddleException(Kind.CONFLICT, master.attempt() + " has ended");
        }
        unstarted.forEach(this::ask);
        unstarted.clear();
        abandonSilentNodes();
        launch(starter.takeDoubtful(held.keySet()));
        wait(TICK_MILLIS);
      }
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    } finally {
      launchers.shutdownNow();
    }
  }

  @Override
  public synchronized void onGranted(List<Container> containers) {
    containers.forEach(container -> held.put(container.id(), container));
    launch(containers);
    waiting -= containers.size();
    askForMore();
  }

  private void launch(List<Container> containers) {
    Map<NodeId, List<Container>> byNode = new LinkedHashMap<>();
    for (Container container : containers) {
      byNode.computeIfAbsent(container.nodeId(), unused -> new ArrayList<>()).add(container);
    }
    for (List<Container> all : byNode.values()) {
      for (int from = 0; from < all.size(); from += MOST_STARTS_IN_A_CALL) {
        List<Container> batch =
            all.subList(from, Math.min(all.size(), from + MOST_STARTS_IN_A_CALL));
        launchers.execute(() -> start(batch));
      }
    }
  }

  @Override
  public synchronized void onCompleted(List<ContainerStatus> statuses) {
    for (ContainerStatus status : statuses) {
      Container container = held.remove(status.containerId());
      if (container == null) {
        continue;
      }
      if (status.diagnostics().equals(ContainerEnvironment.NEVER_RAN)) {
        unstarted.add(Job.taskOf(container.priority()));
      } else {
        ended(container, status.exitStatus(), status.diagnostics());
      }
    }
  }

  @Override
  public synchronized void onNodesUpdated(List<NodeUpdate> nodes) {
    silent.update(nodes);
  }

  private void start(List<Container> batch) {
    try {
      Map<Container, LaunchContext> launches = new LinkedHashMap<>();
      for (Container container : batch) {
        launches.put(container, job.launch(Job.taskOf(container.priority())));
      }
      starter.start(launches).forEach(this::startFailed);
    } catch (RuntimeException | Error e) {
      broken.completeExceptionally(e);
    }
  }

  private synchronized void startFailed(ContainerId id, HeddleException why) {
    Container container = held.remove(id);
    if (container == null) {
      return;
    }
    master.release(id);
    int task = Job.taskOf(container.priority());
    if (Starter.isHopeless(why) || failedStarts.merge(task, 1, Integer::sum) > MOST_FAILED_STARTS) {
      scoreboard.fail(task, "could not be started: " + why.getMessage());
      noteProgress();
    } else {
      unstarted.add(task);
    }
  }

  /** Without retries, a task's only hope is that its node comes back. */
  private void abandonSilentNodes() {
    if (job.retries() == 0 || silent.isEmpty()) {
      return;
    }

    for (Container container : List.copyOf(held.values())) {
      if (silent.isGivenUp(container.nodeId())) {
        held.remove(container.id());
        master.release(container.id());
        ended(container, ExitStatus.ABORTED, "the node " + container.nodeId() + " fell silent");
      }
    }
  }

  private void ended(Container container, int exitStatus, String diagnostics) {
    int task = Job.taskOf(container.priority());
    if (scoreboard.ended(task, exitStatus, diagnostics)) {
      ask(task);
    }
    noteProgress();
  }

  private void noteProgress() {
    master.progress(scoreboard.progress());
    if (scoreboard.isComplete()) {
      notifyAll();
    }
  }

  private void ask(int task) {
    waiting++;
    master.request(job.request(task));
  }

  private void askForMore() {
    List<ResourceRequest> requests = new ArrayList<>();
    while (waiting < MOST_WAITING && (nextTask = scoreboard.nextOpen(nextTask)) < job.tasks()) {
      requests.add(job.request(nextTask++));
      waiting++;
    }
    master.request(requests.toArray(new ResourceRequest[0]));
  }

  static Thread launchThread(Runnable work) {
    Thread thread = new Thread(work, "heddle-run-launcher");
    thread.setDaemon(true);
    return thread;
  }
}
