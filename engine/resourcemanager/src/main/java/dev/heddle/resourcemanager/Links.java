package dev.heddle.resourcemanager;

import dev.heddle.transport.HubListener;
import dev.heddle.transport.Message;
import dev.heddle.transport.Peer;
import dev.heddle.transport.SenderId;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Hands each of the hub's events to the link that it concerns. */
final class Links implements HubListener {
  private final NodeProtocol nodes;
  private final MasterProtocol masters;

  Links(NodeProtocol nodes, MasterProtocol masters) {
    this.nodes = nodes;
    this.masters = masters;
  }

  @Override
  public void onPeer(Peer peer, @Nullable Peer replaced) {
    if (replaced != null) {
      link(replaced).onReplaced();
    }
    Link link = peer.id().kind() == SenderId.Kind.NODE ? nodes.open(peer) : masters.open(peer);
    peer.attach(link);
    link.dropIfUnused();
  }

  @Override
  public long touch(Peer peer) {
    return peer.attachment() instanceof NodeLink link ? link.heardAt + link.handle : 0;
  }

  @Override
  public void onMessage(Peer peer, Message message) {
    link(peer).onMessage(message);
  }

  @Override
  public void onWritable(Peer peer) {
    link(peer).onWritable();
  }

  @Override
  public void onMalformed(Peer peer, String cause) {
    link(peer).onMalformed(cause);
  }

  private static Link link(Peer peer) {
    return (Link) Objects.requireNonNull(peer.attachment());
  }
}
