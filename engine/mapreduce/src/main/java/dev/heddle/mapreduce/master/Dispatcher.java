package dev.heddle.mapreduce.master;

import dev.heddle.client.Allocation;
import dev.heddle.client.MasterClient;
import dev.heddle.client.NodeUpdate;
import dev.heddle.config.JobSettings;
import dev.heddle.mapreduce.job.JobException;
import dev.heddle.mapreduce.link.Message;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.NodeState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * Gives a job's tasks to its workers, and deals with what goes wrong. One thread runs it; the
 * others post events.
 */
final class Dispatcher implements Switchboard.Listener {
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /** How long maps wait for new room before a reducer that needs them gives up its own. */
  private static final long STARVING_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** How long a silent worker is kept, if its node is silent too or it has hung up. */
  private static final long SILENCE_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** How long the job waits for other nodes while it is offered only bad ones. */
  private static final long SHUNNING_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** A task's activity is known only as of its last heartbeat. */
  private static final long HEARTBEAT_SLACK_MILLIS = 1_000;

  private static final int MOST_STILLBORN = 8;
  private static final int MOST_UNREACHABLE = 100;
  private static final Set<Integer> INTERRUPTIONS =
      Set.of(
          ExitStatus.ABORTED,
          ExitStatus.PREEMPTED,
          ExitStatus.DISKS_FAILED,
          ExitStatus.KILLED_BY_RESOURCEMANAGER);
  private static final Set<HeddleException.Kind> PASSING =
      Set.of(HeddleException.Kind.UNREACHABLE, HeddleException.Kind.UNAVAILABLE);
  private static final Set<NodeState> GONE =
      Set.of(NodeState.LOST, NodeState.DECOMMISSIONED, NodeState.SHUTDOWN);

  private final MasterClient master;
  private final Board board;
  private final Journal journal;
  private final long timeoutMillis;
  private final Switchboard switchboard;
  private final Crew crew;
  private final BadNodes bad = new BadNodes();
  private final Set<String> suspects = new HashSet<>();
  private final BlockingQueue<Runnable> events = new LinkedBlockingQueue<>();
  private int clusterSize = Integer.MAX_VALUE;

  /** Workers that have failed to start since one last did. */
  private int stillborn;

  private int unreachable;

  private long mapsFedAt = System.nanoTime();
  private long shunningSince;
  private boolean shunning;

  Dispatcher(MasterClient master, Board board, WorkerLaunch launch, String host, Journal journal)
      throws IOException {
    this.master = master;
    this.board = board;
    this.journal = journal;
    timeoutMillis = launch.job().timeoutMillis();
    switchboard = new Switchboard(host, this);
    crew = new Crew(master, launch, switchboard);
  }

  /** Returns once the job's tasks are done. The workers then end by themselves. */
  void run() throws IOException, InterruptedException {
    try (switchboard) {
      switchboard.open();
      Threads.start("heddle-mapreduce-news", this::relayNews);
      long tickedAt = System.nanoTime();
      while (!board.isDone()) {
        assign();
        Runnable event = events.poll(TICK_NANOS, TimeUnit.NANOSECONDS);
        for (int left = events.size(); event != null; event = left-- > 0 ? events.poll() : null) {
          event.run();
        }
        if (System.nanoTime() - tickedAt >= TICK_NANOS) {
          tickedAt = System.nanoTime();
          tick(tickedAt);
        }
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private void relayNews() {
    try {
      while (true) {
        Allocation news = master.allocate(Duration.ofSeconds(1));
        events.add(() -> take(news));
      }
    } catch (RuntimeException e) {
      events.add(
          () -> {
            throw e;
          });
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Gives each idle worker a task or dismisses it, and asks for the workers that are lacking. */
  private void assign() {
    for (WorkerRecord worker : crew.all()) {
      if (worker.task != null || worker.node == null || worker.line == null || worker.hungUp) {
        continue;
      }
      boolean isMap = canMap(worker) && board.startableMaps() > 0;
      if (isMap || (canReduce(worker) && board.startableReducers() > 0)) {
        worker.task = board.start(isMap, worker.node);
        worker.assignedAt = System.nanoTime();
        worker.activeAt = worker.assignedAt;
        worker.send(board.instructions(worker.task, worker.node));
      } else {
        crew.dismiss(worker);
      }
    }
    int maps = board.startableMaps();
    int reducers = board.startableReducers();
    for (WorkerRecord worker : crew.all()) {
      maps -= worker.task == null && canMap(worker) ? 1 : 0;
      reducers -= (worker.task == null || worker.runsMap()) && canReduce(worker) ? 1 : 0;
    }
    crew.forMaps.want(maps, board.maps::waitingByHost);
    crew.forReducers.want(reducers, Map::of);
  }

  private boolean canMap(WorkerRecord worker) {
    return worker.phase.sharesWorkersWith(board.maps.phase) && !bad.contains(worker.nodeId);
  }

  private boolean canReduce(WorkerRecord worker) {
    return worker.phase.sharesWorkersWith(board.reducers.phase);
  }

  private void take(Allocation news) {
    if (news.nodeCount() > 0) {
      clusterSize = news.nodeCount();
    }
    news.granted().forEach(this::granted);
    for (ContainerStatus status : news.completed()) {
      crew.in(status.containerId()).ifPresent(worker -> exited(worker, status));
    }
    for (NodeUpdate node : news.updatedNodes()) {
      String id = node.id().toString();
      if (node.isSuspect()) {
        suspects.add(id);
      } else {
        suspects.remove(id);
      }
      if (GONE.contains(node.state())) {
        board.nodeLost(id, "its node " + id + " is " + node.state());
      }
    }
  }

  private void granted(Container container) {
    crew.askOf(container).granted();
    if (bad.contains(container.nodeId().toString())) {
      crew.park(container);
      shunningSince = shunning ? shunningSince : System.nanoTime();
      shunning = true;
      return;
    }
    crew.hire(
        container,
        node -> events.add(() -> crew.in(container.id()).ifPresent(worker -> worker.node = node)),
        why -> events.add(() -> crew.in(container.id()).ifPresent(worker -> refused(worker, why))));
  }

  private void refused(WorkerRecord worker, RuntimeException why) {
    if (why instanceof HeddleException known && PASSING.contains(known.kind())) {
      // The ResourceManager will soon stop granting there, unless the node is only restarting.
      crew.dismissSlowly(worker);
      if (++unreachable <= MOST_UNREACHABLE) {
        return;
      }
    } else {
      crew.dismiss(worker);
    }
    failedToStart(worker, Objects.toString(why.getMessage(), why.toString()));
  }

  private void failedToStart(WorkerRecord worker, String cause) {
    // One faulty node may have been given many containers before the first of them failed.
    if (bad.explains(worker.nodeId, worker.hiredAt)) {
      return;
    }
    String text = "a worker could not start on " + worker.nodeId + ": " + cause;
    if (++stillborn >= MOST_STILLBORN) {
      throw JobException.failure(text);
    }
    journal.mishap("FAILED_STARTS", text);
    bad.add(worker.nodeId, text, clusterSize);
  }

  private void exited(WorkerRecord worker, ContainerStatus status) {
    crew.forget(worker);
    String cause =
        "its container ended with status "
            + status.exitStatus()
            + ": "
            + status.diagnostics().strip();
    if (INTERRUPTIONS.contains(status.exitStatus())) {
      interrupt(worker, cause);
    } else {
      blame(worker, cause);
    }
  }

  private void interrupt(WorkerRecord worker, String cause) {
    if (worker.task != null) {
      board.interrupted(worker.task, cause);
    }
  }

  private void blame(WorkerRecord worker, String cause) {
    if (worker.task != null) {
      board.failed(worker.task, Objects.requireNonNull(worker.node), cause);
    } else {
      failedToStart(worker, cause);
    }
  }

  @Override
  public void connected(String token, Switchboard.Line line) {
    events.add(
        () ->
            crew.withToken(token)
                .ifPresentOrElse(
                    worker -> {
                      worker.line = line;
                      worker.heardAt = System.nanoTime();
                      stillborn = 0;
                      unreachable = 0;
                      journal.counters.add("CONTAINERS", 1);
                    },
                    line::close));
  }

  /** The container's end usually follows, and has the cause. */
  @Override
  public void hungUp(String token) {
    events.add(() -> crew.withToken(token).ifPresent(worker -> worker.hungUp = true));
  }

  @Override
  public void received(String token, Message message) {
    events.add(() -> crew.withToken(token).ifPresent(worker -> heard(worker, message)));
  }

  private void heard(WorkerRecord worker, Message message) {
    worker.heardAt = System.nanoTime();
    TaskRecord task = worker.task;
    if (task == null) {
      return;
    }
    if (message instanceof Message.Progress progress) {
      task.progress = progress.fraction();
      // The shuffle has timeouts of its own, and the maps may take any time.
      if (progress.activity() != worker.activity || worker.isGathering()) {
        worker.activity = progress.activity();
        worker.activeAt = worker.heardAt;
      }
    } else if (message instanceof Message.Gathered) {
      task.gathered = true;
    } else if (message instanceof Message.Lost report) {
      board.outputOf(report).ifPresent(output -> lost(output, report));
    } else if (message instanceof Message.Done done) {
      succeeded(worker, task, done);
    } else if (message instanceof Message.Failed failure) {
      journal.keysRead.addAll(failure.keysRead());
      if (failure.hopeless()) {
        throw failure.refused()
            ? JobException.refusal(failure.cause())
            : JobException.failure(failure.cause());
      }
      crew.dismiss(worker);
      blame(worker, failure.cause());
    }
  }

  private void succeeded(WorkerRecord worker, TaskRecord task, Message.Done done) {
    journal.keysRead.addAll(done.keysRead());
    worker.task = null;
    if (task.split.hosts().contains(worker.container.nodeId().host())) {
      journal.counters.add("DATA_LOCAL_MAPS", 1);
    }
    try {
      board
          .succeeded(task, Objects.requireNonNull(worker.node), done)
          .ifPresent(
              offer ->
                  crew.all().stream()
                      .filter(WorkerRecord::isGathering)
                      .forEach(reducer -> reducer.send(List.of(offer))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void lost(Message.Offer output, Message.Lost report) {
    board.outputLost(output, report.cause());
    String node = report.failedNode();
    if (!node.isEmpty()) {
      board.nodeLost(node, report.cause());
      for (WorkerRecord worker : crew.all()) {
        if (worker.runsMap() && worker.nodeId.equals(node)) {
          crew.dismiss(worker);
          interrupt(worker, "its node's shuffle service has failed");
        }
      }
      bad.add(node, report.cause(), clusterSize);
    }
  }

  private void tick(long now) {
    master.progress(Math.min(1, board.progress()));
    crew.releaseParked(now);
    crew.all().forEach(worker -> watch(worker, now));
    List<WorkerRecord> workers = crew.all();
    if (workers.stream()
        .anyMatch(worker -> !worker.isGathering() && !bad.contains(worker.nodeId))) {
      shunning = false;
    } else if (shunning && now - shunningSince >= SHUNNING_NANOS) {
      shunning = false;
      bad.noOtherIsLeft();
    }
    if (!board.mapsWait()
        || workers.stream()
            .anyMatch(worker -> worker.runsMap() || (worker.task == null && canMap(worker)))) {
      mapsFedAt = now;
    } else if (now - mapsFedAt >= STARVING_NANOS) {
      mapsFedAt = now;
      makeRoomForMaps(workers);
    }
  }

  /** Ends the reducer that has least to lose, on a node where a map may run if there is one. */
  private void makeRoomForMaps(List<WorkerRecord> workers) {
    workers.stream()
        .filter(WorkerRecord::isGathering)
        .max(
            Comparator.comparing(
                    (WorkerRecord worker) ->
                        !bad.contains(worker.nodeId) && !suspects.contains(worker.nodeId))
                .thenComparingLong(worker -> worker.assignedAt))
        .ifPresent(
            worker -> {
              crew.dismiss(worker);
              interrupt(worker, "a map that it waits for needs its room");
            });
  }

  private void watch(WorkerRecord worker, long now) {
    boolean silent = now - worker.heardAt >= SILENCE_NANOS;
    if (silent && suspects.contains(worker.nodeId)) {
      String cause = "its node " + worker.nodeId + " fell silent";
      crew.dismiss(worker);
      interrupt(worker, cause);
      board.nodeLost(worker.nodeId, cause);
    } else if (silent && worker.hungUp) {
      crew.dismiss(worker);
      blame(worker, "its connection to the master broke");
    } else if (worker.task != null
        && timeoutMillis > 0
        && TimeUnit.NANOSECONDS.toMillis(now - worker.activeAt)
            > timeoutMillis + HEARTBEAT_SLACK_MILLIS) {
      crew.dismiss(worker);
      blame(
          worker,
          "it read and wrote nothing for "
              + timeoutMillis
              + " ms ("
              + JobSettings.TASK_TIMEOUT
              + ")");
    }
  }
}
