package dev.heddle.nodemanager;

import dev.heddle.config.Printable;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.NodeCaller.Outcome;
import dev.heddle.runtime.AgentThread;
import dev.heddle.runtime.StartException;
import dev.heddle.transport.LinkListener;
import dev.heddle.transport.LinkStatus;
import dev.heddle.transport.Message;
import dev.heddle.transport.Uplink;
import dev.heddle.transport.WireIds;
import dev.heddle.transport.wire.ApplicationFinishedDecoder;
import dev.heddle.transport.wire.ClockReadingDecoder;
import dev.heddle.transport.wire.EndsDeliveredDecoder;
import dev.heddle.transport.wire.NodeRefusedDecoder;
import dev.heddle.transport.wire.NodeRegisteredDecoder;
import dev.heddle.transport.wire.ResizeContainerDecoder;
import dev.heddle.transport.wire.ResyncDecoder;
import dev.heddle.transport.wire.StopContainerDecoder;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The node's duty cycle: its standing with the ResourceManager, that one's orders, and clients'.
 */
final class NodeAgent implements AgentThread.Agent, LinkListener {
  private static final Logger log = LoggerFactory.getLogger(NodeAgent.class);
  private static final long REFUSED_RETRY_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final long START_HOLD_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final long NOTABLE_SKEW_MILLIS = 10_000;
  private static final Duration FAREWELL = Duration.ofSeconds(2);

  private enum Phase {
    /** Will register when the link is up and {@code nextSend} has come. */
    UNREGISTERED,
    REGISTERING,
    REGISTERED,
    /** Killing what it runs, before it registers again. */
    RESYNCING,
    CLOSING
  }

  private record HeldStart(
      List<Launch> launches, CompletableFuture<Outcome> answer, long deadline) {}

  private final Uplink uplink;
  private final ResourceManagerLink link;
  private final Mailbox mailbox;
  private final Containers containers;
  private final NodeWatch watch;
  private final Monitor monitor;
  private final Queue<HeldStart> heldStarts = new ArrayDeque<>();
  private final CountDownLatch firstRegistered = new CountDownLatch(1);
  private volatile String refusal = "";
  private volatile Phase phase = Phase.UNREGISTERED;
  private boolean knownToResourceManager;
  private long nextSend = System.nanoTime();
  private long heartbeatNanos;
  private NodeWatch.Status statusSent;
  private boolean heldSent;

  /** Whether the link leads to a ResourceManager of an earlier epoch, whose orders do not count. */
  private boolean deposed;

  NodeAgent(
      Uplink uplink,
      ResourceManagerLink link,
      Mailbox mailbox,
      Containers containers,
      NodeWatch watch,
      Monitor monitor) {
    this.watch = watch;
    this.monitor = monitor;
    statusSent = watch.status();
    this.uplink = uplink;
    this.link = link;
    this.mailbox = mailbox;
    this.containers = containers;
  }

  /** Starts wait for a registration under way: a grant can overtake the answer to it. */
  CompletableFuture<Outcome> start(List<Launch> launches) {
    return mailbox.call(
        answer ->
            heldStarts.add(new HeldStart(launches, answer, System.nanoTime() + START_HOLD_NANOS)));
  }

  CompletableFuture<Outcome> statuses(List<ContainerId> ids) {
    return mailbox.call(answer -> answer.complete(each(ids, id -> id, containers::status)));
  }

  CompletableFuture<Outcome> stop(List<ContainerId> ids) {
    return mailbox.call(answer -> answer.complete(each(ids, id -> id, containers::stopForClient)));
  }

  void awaitRegistered(Duration timeout) throws InterruptedException {
    if (!firstRegistered.await(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
      LinkStatus status = uplink.status();
      String reason =
          status.isConnected() ? "the ResourceManager has not answered" : status.detail();
      throw new StartException(
          "the node is not registered: " + (refusal.isEmpty() ? reason : refusal));
    }
  }

  boolean isRegistered() {
    return phase == Phase.REGISTERED;
  }

  boolean isClosing() {
    return phase == Phase.CLOSING;
  }

  /** The first step of closing, taken from another thread. */
  void stopContainersAndWait() {
    CompletableFuture<@Nullable Void> empty = new CompletableFuture<>();
    mailbox.post(
        () -> {
          phase = Phase.CLOSING;
          containers.clearAll(
              "Container killed because its NodeManager stopped.", () -> empty.complete(null));
        });
    empty.join();
  }

  @Override
  public int doWork() {
    long began = System.nanoTime();
    int work = uplink.poll(this) + mailbox.drain();
    long now = System.nanoTime();
    NodeWatch.Status status = watch.status();
    containers.gpus().offer(status.gpus());
    work += serveStarts(now);
    boolean due = now - nextSend >= 0;
    if (phase == Phase.REGISTERED) {
      work += link.sendReports();
      keepUp(status);
      if (due) {
        heartbeat(now);
      }
    } else if (phase == Phase.CLOSING && due && knownToResourceManager) {
      heartbeat(now);
    } else if (phase == Phase.UNREGISTERED
        && due
        && uplink.status().isConnected()
        && link.register(status, containers.running(), containers.undelivered().all())) {
      statusSent = status;
      heldSent = false;
      phase = Phase.REGISTERING;
      knownToResourceManager = true;
    }
    work += uplink.flush();
    containers.meters.endCycle(began, work);
    return work;
  }

  private void keepUp(NodeWatch.Status status) {
    if (!status.equals(statusSent) && link.sendStatus(status)) {
      statusSent = status;
    }
    heldSent = heldSent || link.sendHeld(containers.applications());
  }

  private void heartbeat(long now) {
    nextSend = now + heartbeatNanos;
    if (heartbeatNanos > 0 && uplink.status().isConnected()) {
      link.heartbeat(monitor.use());
    }
  }

  private int serveStarts(long now) {
    int served = 0;
    while (!heldStarts.isEmpty()
        && (phase == Phase.REGISTERED
            || phase == Phase.CLOSING
            || now - heldStarts.element().deadline() >= 0)) {
      HeldStart start = heldStarts.remove();
      if (phase == Phase.REGISTERED) {
        start.answer().complete(each(start.launches(), Launch::id, containers::start));
      } else {
        String why =
            phase == Phase.CLOSING ? "shutting down" : "not registered with the ResourceManager";
        start
            .answer()
            .completeExceptionally(new HeddleException(Kind.UNAVAILABLE, "the node is " + why));
      }
      served++;
    }
    return served;
  }

  @Override
  public void idle() {
    long wait = TimeUnit.NANOSECONDS.toMillis(nextSend - System.nanoTime());
    uplink.idle(phase == Phase.REGISTERED ? Math.max(1, wait) : 100);
  }

  @Override
  public void wakeup() {
    uplink.wakeup();
  }

  /** The last ends go out with the farewell, or their capacity would be granted again here. */
  @Override
  public void onClose() {
    mailbox.close();
    mailbox.drain();
    serveStarts(System.nanoTime());
    if (!knownToResourceManager || !uplink.status().isConnected()) {
      return;
    }
    LinkListener deaf = message -> {};
    while (!link.unregister()) {
      if (!uplink.awaitAcknowledged(deaf, FAREWELL)) {
        return;
      }
    }
    uplink.awaitAcknowledged(deaf, FAREWELL);
  }

  @Override
  public void onMessage(Message message) {
    if (phase == Phase.CLOSING
        || (deposed && message.templateId() != NodeRegisteredDecoder.TEMPLATE_ID)) {
      return;
    }
    switch (message.templateId()) {
      case NodeRegisteredDecoder.TEMPLATE_ID ->
          onRegistered(message.decode(new NodeRegisteredDecoder()));
      case NodeRefusedDecoder.TEMPLATE_ID ->
          onRefused(Printable.line(message.decode(new NodeRefusedDecoder()).reason()));
      case ClockReadingDecoder.TEMPLATE_ID ->
          onClock(message.decode(new ClockReadingDecoder()).clockMillis());
      case ResyncDecoder.TEMPLATE_ID ->
          onResync(Printable.line(message.decode(new ResyncDecoder()).reason()));
      case StopContainerDecoder.TEMPLATE_ID -> {
        StopContainerDecoder order = message.decode(new StopContainerDecoder());
        withId(
            () -> WireIds.read(order.containerId()),
            id -> containers.stop(id, order.exitStatus(), order.reason()));
      }
      case EndsDeliveredDecoder.TEMPLATE_ID -> {
        for (var end : message.decode(new EndsDeliveredDecoder()).containers()) {
          withId(() -> WireIds.read(end.containerId()), containers.undelivered()::remove);
        }
      }
      case ResizeContainerDecoder.TEMPLATE_ID ->
          onResize(message.decode(new ResizeContainerDecoder()));
      case ApplicationFinishedDecoder.TEMPLATE_ID -> {
        ApplicationFinishedDecoder order = message.decode(new ApplicationFinishedDecoder());
        withId(
            () -> new ApplicationId(order.clusterTimestamp(), order.application()),
            containers::endApplication);
      }
      default -> log.warn("Ignoring a message of type {}", message.templateId());
    }
  }

  private void onRegistered(NodeRegisteredDecoder answer) {
    if (phase != Phase.REGISTERING) {
      return;
    }
    String objection = containers.fence().follow(answer.clusterTimestamp(), answer.epoch());
    deposed = objection != null;
    if (objection != null) {
      onRefused("this node will not follow it: " + objection);
      return;
    }
    phase = Phase.REGISTERED;
    refusal = "";
    heartbeatNanos = TimeUnit.MILLISECONDS.toNanos(Math.max(1, answer.heartbeatIntervalMillis()));
    nextSend = System.nanoTime() + heartbeatNanos;
    onClock(answer.clockMillis());
    List<String> types = new ArrayList<>();
    answer.resourceTypes().forEach(type -> types.add(type.name()));
    containers.gpus().learnTypes(types);
    containers.meters.registrations.increment();
    log.info("Registered with the ResourceManager");
    firstRegistered.countDown();
  }

  private void onResize(ResizeContainerDecoder order) {
    List<Long> amounts = new ArrayList<>();
    order.resources().forEach(resource -> amounts.add(resource.amount()));
    while (amounts.size() < 2) {
      amounts.add(0L);
    }
    withId(() -> WireIds.read(order.containerId()), id -> containers.resize(id, amounts));
  }

  private void onClock(long resourceManagerTime) {
    long ahead = link.synchronise(resourceManagerTime);
    if (ahead > NOTABLE_SKEW_MILLIS || ahead < -NOTABLE_SKEW_MILLIS) {
      log.warn(
          "This node's clock is {} s ahead of the ResourceManager's, which tokens go by",
          ahead / 1000);
    }
  }

  private void onRefused(String reason) {
    if (!reason.equals(refusal)) {
      log.error("The ResourceManager refuses this node, which will keep asking: {}", reason);
    }
    refusal = reason;
    knownToResourceManager = false;
    if (phase != Phase.RESYNCING) {
      phase = Phase.UNREGISTERED;
      nextSend = System.nanoTime() + REFUSED_RETRY_NANOS;
    }
  }

  private void onResync(String reason) {
    if (phase == Phase.RESYNCING) {
      return;
    }
    log.warn(
        "Killing {} containers and registering again: {}", containers.running().size(), reason);
    phase = Phase.RESYNCING;
    knownToResourceManager = false;
    containers.clearAll(
        "Container killed because its node had to register again: " + reason,
        () -> {
          link.forgetReports();
          if (phase == Phase.RESYNCING) {
            phase = Phase.UNREGISTERED;
            nextSend = System.nanoTime();
          }
        });
  }

  /** Containers live on: the ResourceManager sees them listed, and orders a resync if it must. */
  @Override
  public void onReset() {
    deposed = false;
    knownToResourceManager = false;
    if (phase == Phase.REGISTERED || phase == Phase.REGISTERING) {
      phase = Phase.UNREGISTERED;
      nextSend = System.nanoTime();
    }
  }

  @Override
  public void onStatus(LinkStatus status) {
    if (!status.isConnected()
        && status.state() != LinkStatus.State.CONNECTING
        && phase != Phase.CLOSING) {
      log.warn("{}; the node keeps trying", status.detail());
    }
  }

  private static <T> void withId(Supplier<T> reader, Consumer<T> action) {
    T id;
    try {
      id = reader.get();
    } catch (IllegalArgumentException e) {
      log.warn("Ignoring an order with a malformed id: {}", e.getMessage());
      return;
    }
    action.accept(id);
  }

  private static <T> Outcome each(
      List<T> items, Function<T, ContainerId> id, Function<T, ContainerStatus> action) {
    Outcome outcome = new Outcome(new ArrayList<>(), new LinkedHashMap<>());
    for (T item : items) {
      try {
        outcome.statuses().add(action.apply(item));
      } catch (HeddleException refused) {
        outcome.refused().put(id.apply(item), refused);
      }
    }
    return outcome;
  }
}
