package dev.heddle.nodemanager;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.ContainerEnvironment;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The node's containers and applications. Only the agent's thread touches it. */
final class Containers {
  private static final Logger log = LoggerFactory.getLogger(Containers.class);

  /** How many ended containers can still be asked about. */
  private static final int MAX_ENDED = 10_000;

  private static final class Application {
    final Set<Launch> running = new HashSet<>();
    boolean ended;
  }

  final NodeMeters meters = new NodeMeters();

  private final Mailbox mailbox;
  private final ResourceManagerLink link;
  private final Launcher launcher;
  private final SpentIds spent;
  private final Janitor janitor;
  private final LogReader logs;
  private final Provisions provisions;
  private final Map<ContainerId, Launch> running = new LinkedHashMap<>();
  private final Map<ContainerId, ContainerStatus> ended = new LinkedHashMap<>();
  private final Map<ApplicationId, Application> applications = new HashMap<>();
  private final UndeliveredEnds undelivered;
  private final EpochFence fence;
  private final Gpus gpus = new Gpus();
  private final List<Runnable> onceEmpty = new ArrayList<>();

  Containers(
      Mailbox mailbox,
      ResourceManagerLink link,
      Launcher launcher,
      SpentIds spent,
      Janitor janitor,
      LogReader logs,
      Provisions provisions,
      EpochFence fence) {
    this.fence = fence;
    this.undelivered = new UndeliveredEnds(janitor);
    this.mailbox = mailbox;
    this.link = link;
    this.launcher = launcher;
    this.spent = spent;
    this.janitor = janitor;
    this.logs = logs;
    this.provisions = provisions;
  }

  Collection<Launch> running() {
    return running.values();
  }

  @Nullable Launch find(ContainerId id) {
    return running.get(id);
  }

  Gpus gpus() {
    return gpus;
  }

  Set<ApplicationId> applications() {
    return applications.keySet();
  }

  /** Takes over what an earlier NodeManager left. It runs before the agent's thread does. */
  void adopt(List<Leftovers.Survivor> survivors, Set<ApplicationId> withFiles) {
    withFiles.forEach(id -> applications.put(id, new Application()));
    for (Leftovers.Survivor survivor : survivors) {
      Launch launch = survivor.launch();
      if (!spent.contains(launch.id())) {
        spent.add(launch.token(), link.resourceManagerTime());
      }
      gpus.hold(launch);
      running.put(launch.id(), launch);
      applications
          .computeIfAbsent(launch.id().applicationId(), unused -> new Application())
          .running
          .add(launch);
      logs.containerStarted(launch.id());
      launcher.adopt(survivor, status -> mailbox.post(() -> onEnd(launch, status)));
    }
  }

  UndeliveredEnds undelivered() {
    return undelivered;
  }

  EpochFence fence() {
    return fence;
  }

  /** Starts a container whose token is genuine, or throws why not. */
  ContainerStatus start(Launch launch) {
    ContainerId id = launch.id();
    long now = link.resourceManagerTime();
    if (launch.token().expiry() < now) {
      throw new HeddleException(
          Kind.FORBIDDEN,
          "the token of "
              + id
              + " expired at "
              + Instant.ofEpochMilli(launch.token().expiry())
              + ", and the ResourceManager's time is "
              + Instant.ofEpochMilli(now));
    }
    if (spent.contains(id.applicationId())) {
      throw new HeddleException(Kind.CONFLICT, id + " cannot start, as its application has ended");
    }
    if (spent.contains(id) || running.containsKey(id)) {
      throw new HeddleException(
          Kind.CONFLICT,
          id + " has already been started or taken back, and an id starts at most once");
    }
    if (fence.bars(id)) {
      // Masters retry an aborted container, whereas many count a refused start as a failure.
      spent.add(launch.token(), now);
      remember(ContainerStatus.completed(id, ExitStatus.ABORTED, ContainerEnvironment.NEVER_RAN));
      link.reportFenced(status(id));
      return status(id);
    }
    gpus.assign(launch);
    // In this order, no crash leaves an id spent whose end nobody will report.
    launcher.accept(launch);
    spent.add(launch.token(), now);
    running.put(id, launch);
    applications
        .computeIfAbsent(id.applicationId(), unused -> new Application())
        .running
        .add(launch);
    logs.containerStarted(id);
    Consumer<ContainerStatus> onEnd = status -> mailbox.post(() -> onEnd(launch, status));
    long accepted = System.nanoTime();
    Runnable onPrepared =
        () -> {
          meters.prepared(accepted);
          launcher.launch(launch, onEnd);
        };
    provisions.prepare(launch, onPrepared, onEnd);
    meters.started.increment();
    link.reportStarted(id);
    log.debug("Starting {}", id);
    return status(id);
  }

  ContainerStatus status(ContainerId id) {
    ContainerStatus status =
        running.containsKey(id)
            ? ContainerStatus.builder(id, ContainerState.RUNNING).build()
            : ended.get(id);
    if (status == null) {
      throw new HeddleException(Kind.NOT_FOUND, id + " is not known on this node");
    }
    return status;
  }

  /** Stops a container for a client, who cannot vouch that one not started here is this node's. */
  ContainerStatus stopForClient(ContainerId id) {
    Launch launch = running.get(id);
    if (launch != null) {
      launch.stop(ExitStatus.KILLED_BY_APPMASTER, "Container killed by the ApplicationMaster.");
    }
    return status(id);
  }

  /**
   * Obeys the ResourceManager, which frees the capacity only on a report, so there always is one.
   */
  void stop(ContainerId id, int exitStatus, String reason) {
    Launch launch = running.get(id);
    if (launch != null) {
      launch.stop(exitStatus, reason);
      return;
    }
    ContainerStatus status = ended.get(id);
    if (status == null) {
      status =
          ContainerStatus.completed(
              id,
              exitStatus,
              spent.contains(id)
                  ? "The node no longer knows how the container ended."
                  : Diagnostics.shorten(reason));
      spent.add(id, link.resourceManagerTime());
      remember(status);
    }
    link.reportEnded(status);
  }

  /** One that has ended needs no answer, for its end is reported. */
  void resize(ContainerId id, List<Long> amounts) {
    Launch launch = running.get(id);
    if (launch != null) {
      launcher.resize(
          launch,
          new Launch.Size(amounts.get(0), amounts.get(1)),
          () -> mailbox.post(() -> link.reportResized(id)));
    }
  }

  void endApplication(ApplicationId id) {
    spent.add(id, link.resourceManagerTime());
    clear(
        id,
        ExitStatus.KILLED_AFTER_APP_COMPLETION,
        "Container killed because its application ended.");
  }

  /** Kills and deletes everything, then runs {@code next}. Nothing may be started meanwhile. */
  void clearAll(String reason, Runnable next) {
    for (ApplicationId id : List.copyOf(applications.keySet())) {
      clear(id, ExitStatus.ABORTED, reason);
    }
    onceEmpty.add(next);
    checkEmpty();
  }

  private void clear(ApplicationId id, int exitStatus, String reason) {
    Application application = applications.get(id);
    if (application != null) {
      application.ended = true;
      application.running.forEach(launch -> launch.stop(exitStatus, reason));
      if (application.running.isEmpty()) {
        remove(id);
      }
    }
  }

  private void onEnd(Launch launch, ContainerStatus status) {
    ContainerId id = launch.id();
    log.debug("{} ended with status {}", id, status.exitStatus());
    running.remove(id);
    meters.completed.count(status.exitStatus());
    remember(status);
    logs.containerEnded(id);
    link.reportEnded(status);
    gpus.release(launch);
    provisions.containerEnded(launch);
    janitor.removeContainer(id);
    undelivered.add(launch, status);
    Application application = Objects.requireNonNull(applications.get(id.applicationId()));
    application.running.remove(launch);
    if (application.ended && application.running.isEmpty()) {
      remove(id.applicationId());
    }
    checkEmpty();
  }

  private void remove(ApplicationId id) {
    applications.remove(id);
    undelivered.removeIf(container -> container.applicationId().equals(id));
    provisions.applicationEnded(id);
    janitor.removeApplication(id);
  }

  private void remember(ContainerStatus status) {
    ended.put(status.containerId(), status);
    if (ended.size() > MAX_ENDED) {
      ended.remove(ended.keySet().iterator().next());
    }
  }

  private void checkEmpty() {
    if (running.isEmpty() && !onceEmpty.isEmpty()) {
      onceEmpty.forEach(next -> janitor.run(() -> mailbox.post(next)));
      onceEmpty.clear();
    }
  }
}
