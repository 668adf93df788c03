package dev.heddle.transport;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Peers by sender, in the order they were put, and found from a frame without allocating. */
final class PeerTable {
  private static final class Key {
    SenderId.Kind kind = SenderId.Kind.NODE;
    long high;
    long low;

    Key set(SenderId.Kind kind, long high, long low) {
      this.kind = kind;
      this.high = high;
      this.low = low;
      return this;
    }

    Key set(SenderId id) {
      return set(id.kind(), id.high(), id.low());
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key key && key.kind == kind && key.high == high && key.low == low;
    }

    @Override
    public int hashCode() {
      return Long.hashCode((high ^ low) * 0x9E3779B97F4A7C15L);
    }
  }

  private final Map<Key, HubPeer> peers = new LinkedHashMap<>();
  private final Key probe = new Key();

  @Nullable HubPeer senderOf(Frame frame) {
    return peers.get(probe.set(frame.kind(), frame.senderHigh(), frame.senderLow()));
  }

  /** Puts the peer last, and returns the one that it displaced. */
  @Nullable HubPeer put(HubPeer peer) {
    HubPeer displaced = peers.remove(probe.set(peer.id()));
    peers.put(new Key().set(peer.id()), peer);
    return displaced;
  }

  /** Leaves any other incarnation of the same sender alone. */
  void remove(HubPeer peer) {
    peers.remove(probe.set(peer.id()), peer);
  }

  /** The first peer, if its deadline has passed. */
  @Nullable HubPeer firstExpired(long nowNanos) {
    if (peers.isEmpty()) {
      return null;
    }
    Iterator<HubPeer> inOrder = peers.values().iterator();
    HubPeer first = inOrder.next();
    return nowNanos - first.deadlineNanos >= 0 ? first : null;
  }
}
