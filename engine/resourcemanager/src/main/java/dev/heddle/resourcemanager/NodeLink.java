package dev.heddle.resourcemanager;

import dev.heddle.core.ContainerView;
import dev.heddle.core.OrderSink;
import dev.heddle.core.Scheduler;
import dev.heddle.core.StopReason;
import dev.heddle.protocol.ContainerId;
import dev.heddle.transport.Message;
import dev.heddle.transport.Peer;
import org.jspecify.annotations.Nullable;

/** A NodeManager's link. What it says and hears is in {@link NodeProtocol}. */
final class NodeLink extends Link implements OrderSink {
  private final NodeProtocol protocol;

  private @Nullable Node node;

  // What each heartbeat and report needs is here, which spares them a cache miss on the node.

  /** Its node's, while that is in the cluster. */
  int handle = Scheduler.NONE;

  /** When the scheduler was last told that the node lives. */
  long heardAt;

  /** How far the node's clock was ahead when it was last told the time. */
  long skewMillis;

  /** It comes before the registration, so that an unhealthy node is never open. */
  @Nullable NodeHealth health;

  /** Whether it has been told why it is not in the cluster. Once is enough. */
  boolean told;

  /** Counts its registrations, so that one overtaken while its rack is looked up is dropped. */
  int registrations;

  NodeLink(Peer peer, Agenda agenda, Meters meters, NodeProtocol protocol) {
    super(peer, agenda, meters);
    this.protocol = protocol;
  }

  /** Its node, while that is in the cluster. */
  @Nullable Node member() {
    return node;
  }

  void setMember(@Nullable Node member) {
    node = member;
    handle = member == null ? Scheduler.NONE : member.handle;
  }

  void lost() {
    dismiss("the node was silent for so long that its containers were given up");
  }

  /** Tells a node that has been taken out of the cluster to kill what it runs, and join again. */
  void dismiss(String reason) {
    protocol.resync(this, reason);
    dropIfUnused();
  }

  /** Stops a container that the scheduler does not have. */
  void stopUnknown(ContainerId id, int exitStatus, String reason) {
    protocol.stopUnknown(this, id, exitStatus, reason);
  }

  void applicationFinished(int application) {
    protocol.applicationFinished(this, application);
  }

  @Override
  void onMessage(Message message) {
    protocol.receive(this, message);
  }

  @Override
  void onMalformed(String cause) {
    if (!isInUse()) {
      protocol.refuse(this, "the message was unreadable: " + cause);
    }
  }

  /** The node stays until it registers again, or expires. */
  @Override
  void onReplaced() {}

  @Override
  void onOverflow() {
    protocol.expel(this);
  }

  @Override
  boolean isInUse() {
    return member() != null;
  }

  @Override
  void drain() {
    protocol.drain(this);
  }

  @Override
  public boolean stop(ContainerView container, StopReason reason) {
    boolean room = hasRoom();
    if (room) {
      protocol.stop(this, container, reason);
    }
    return room;
  }

  @Override
  public boolean resize(ContainerView container, long[] size) {
    boolean room = hasRoom();
    if (room) {
      protocol.resize(this, container, size);
    }
    return room;
  }
}
