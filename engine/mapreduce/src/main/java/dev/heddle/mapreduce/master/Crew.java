package dev.heddle.mapreduce.master;

import dev.heddle.client.MasterClient;
import dev.heddle.mapreduce.link.Node;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Gets a job its containers, starts workers in them and gives them back. */
final class Crew {
  private static final int LAUNCH_THREADS = 16;
  private static final long PARKING_NANOS = TimeUnit.SECONDS.toNanos(1);

  final Ask forMaps;
  final Ask forReducers;

  private final MasterClient master;
  private final WorkerLaunch launch;
  private final Switchboard switchboard;
  private final Executor launchers = Threads.pool("heddle-mapreduce-launcher", LAUNCH_THREADS);
  private final Map<ContainerId, WorkerRecord> byContainer = new LinkedHashMap<>();
  private final Map<String, WorkerRecord> byToken = new HashMap<>();
  private final Map<ContainerId, Long> parkedAt = new HashMap<>();

  Crew(MasterClient master, WorkerLaunch launch, Switchboard switchboard) {
    this.master = master;
    this.launch = launch;
    this.switchboard = switchboard;
    forMaps = new Ask(master, launch.job().maps(), 1);
    forReducers = new Ask(master, launch.job().reduces(), 2);
  }

  /** A copy, so that workers may be dismissed while it is read. */
  List<WorkerRecord> all() {
    return List.copyOf(byContainer.values());
  }

  Optional<WorkerRecord> withToken(String token) {
    return Optional.ofNullable(byToken.get(token));
  }

  Optional<WorkerRecord> in(ContainerId id) {
    return Optional.ofNullable(byContainer.get(id));
  }

  Ask askOf(Container container) {
    return container.priority() == forMaps.priority ? forMaps : forReducers;
  }

  /** Starts a worker. One of the two callbacks follows, on another thread. */
  void hire(Container container, Consumer<Node> started, Consumer<RuntimeException> refused) {
    WorkerRecord worker = new WorkerRecord(container, askOf(container).phase, switchboard.issue());
    byContainer.put(container.id(), worker);
    byToken.put(worker.ticket.token(), worker);
    launchers.execute(
        () -> {
          try {
            master.nodes().start(container, launch.of(worker));
            started.accept(launch.node(master, container.nodeId()));
          } catch (RuntimeException e) {
            refused.accept(e);
          }
        });
  }

  void dismiss(WorkerRecord worker) {
    forget(worker);
    master.release(worker.container.id());
  }

  /** Like {@link #dismiss}, but holds the container for a moment. */
  void dismissSlowly(WorkerRecord worker) {
    forget(worker);
    park(worker.container);
  }

  /** Holds a container that is of no use, so that the next grant is not the same room again. */
  void park(Container container) {
    parkedAt.put(container.id(), System.nanoTime());
  }

  void releaseParked(long now) {
    for (ContainerId id : List.copyOf(parkedAt.keySet())) {
      if (now - parkedAt.getOrDefault(id, now) >= PARKING_NANOS) {
        parkedAt.remove(id);
        master.release(id);
      }
    }
  }

  void forget(WorkerRecord worker) {
    byContainer.remove(worker.container.id());
    byToken.remove(worker.ticket.token());
    switchboard.revoke(worker.ticket);
    if (worker.line != null) {
      worker.line.close();
    }
  }
}
