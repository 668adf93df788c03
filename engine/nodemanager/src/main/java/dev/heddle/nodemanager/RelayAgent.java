package dev.heddle.nodemanager;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.runtime.AgentThread;
import dev.heddle.runtime.metrics.Monitored;
import dev.heddle.runtime.metrics.Sheet;
import dev.heddle.runtime.metrics.Status;
import dev.heddle.transport.LinkListener;
import dev.heddle.transport.LinkStatus;
import dev.heddle.transport.Message;
import dev.heddle.transport.Rejection;
import dev.heddle.transport.RelayLoad;
import dev.heddle.transport.Uplink;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A relay daemon's duty cycle, and its status and metrics. */
final class RelayAgent implements AgentThread.Agent, LinkListener, Monitored {
  private static final Logger log = LoggerFactory.getLogger(RelayAgent.class);

  private final Uplink uplink;
  private final long stuckNanos;
  private volatile long lastCycle = System.nanoTime();

  RelayAgent(Config config, Uplink uplink) {
    this.uplink = uplink;
    stuckNanos = config.get(ClusterSettings.STUCK_AFTER).toNanos();
  }

  @Override
  public int doWork() {
    lastCycle = System.nanoTime();
    return uplink.poll(this) + uplink.flush();
  }

  @Override
  public void idle() {
    uplink.idle(Long.MAX_VALUE);
  }

  @Override
  public void wakeup() {
    uplink.wakeup();
  }

  /** It has said nothing of its own, so it is told nothing. */
  @Override
  public void onMessage(Message message) {}

  @Override
  public void onStatus(LinkStatus status) {
    if (status.isConnected()) {
      log.info("The relay is {}", status.detail());
    } else if (status.state() != LinkStatus.State.CONNECTING) {
      log.warn("{}; the relay keeps trying", status.detail());
    }
  }

  @Override
  public String name() {
    return "relay";
  }

  @Override
  public Set<Status> statuses() {
    return Set.of(Status.UP, Status.UNREGISTERED, Status.STUCK);
  }

  @Override
  public Status status() {
    if (System.nanoTime() - lastCycle > stuckNanos) {
      return Status.STUCK;
    }
    return uplink.status().isConnected() ? Status.UP : Status.UNREGISTERED;
  }

  @Override
  public CompletionStage<Consumer<Sheet>> measure() {
    return CompletableFuture.completedStage(this::write);
  }

  private void write(Sheet sheet) {
    RelayLoad load = uplink.relayLoad();
    sheet.gauge("connections", "Nodes connected.", load.connections());
    sheet.counter("frames_forwarded", "Frames passed on from nodes.", load.framesForwarded());
    Sheet.Family rejected = sheet.counters("frames_rejected", "Input discarded.", "cause");
    for (Rejection cause : Rejection.values()) {
      rejected.put(uplink.rejected(cause), cause);
    }
  }
}
