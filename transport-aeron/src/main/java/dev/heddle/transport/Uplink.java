package dev.heddle.transport;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;

/**
 * A NodeManager's link to the hub: one Aeron session or TCP connection for its own messages and for
 * those of its {@linkplain #openRelay relay}. It keeps trying for as long as the hub is away.
 */
public interface Uplink extends Endpoint, Outbox {
  /**
   * Starts connecting over UDP, and returns without waiting. The hub's name is resolved afresh
   * while it does not answer. Sockets are bound only to the local address that leads to the hub.
   */
  static Uplink connect(InetSocketAddress hub, SenderKey key) {
    return connect(List.of(hub), key);
  }

  /** The same for several hubs, of which one listens at a time. It moves to whichever does. */
  static Uplink connect(List<InetSocketAddress> hubs, SenderKey key) {
    return connect(hubs, List.of(), key);
  }

  /**
   * The same, but by TCP through one of the relays for as long as no hub gives it a session. Either
   * list may be empty.
   */
  static Uplink connect(
      List<InetSocketAddress> hubs, List<InetSocketAddress> relays, SenderKey key) {
    return AeronUplink.connect(List.copyOf(hubs), List.copyOf(relays), key);
  }

  /**
   * Starts connecting over Aeron IPC, on the driver of a hub made by {@link Hub#inProcess}. May be
   * called, and then driven, on a thread other than the hub's.
   */
  static Uplink inProcess(Hub hub, SenderKey key) {
    return AeronUplink.inProcess((AeronHub) hub, key);
  }

  /** Like {@link Hub#poll}, and also runs the relay. */
  int poll(LinkListener listener);

  /** Thread-safe. */
  LinkStatus status();

  /**
   * Drives the link until the hub has acknowledged all that was sent, as before closing.
   *
   * @return false if the time ran out or the link was reset first
   */
  boolean awaitAcknowledged(LinkListener listener, Duration timeout);
}
