package dev.heddle.transport;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;

/**
 * An ApplicationMaster's link to the hub, by a TCP socket to a relay. It loads no Aeron class.
 *
 * <p>Thread-safe, and needs no flush. One daemon thread reconnects for as long as the link is open,
 * and calls the listener, holding no lock. A callback that throws is logged; one that blocks holds
 * up this link alone.
 */
public interface RelayLink extends Outbox, AutoCloseable {
  /**
   * Connects, and waits until the hub has accepted the key.
   *
   * @throws TransportException at once if the key or the version is refused, and after the timeout
   *     if the relay or the hub is unreachable
   */
  static RelayLink connect(
      InetSocketAddress relay, SenderKey key, LinkListener listener, Duration timeout) {
    return connect(List.of(relay), key, listener, timeout);
  }

  /** The same for relays that are tried in turn, as are those of three ResourceManagers. */
  static RelayLink connect(
      List<InetSocketAddress> relays, SenderKey key, LinkListener listener, Duration timeout) {
    return SocketLink.connect(List.copyOf(relays), key, listener, timeout);
  }

  LinkStatus status();

  /**
   * Waits until the hub has acknowledged all that was sent. Not for use in a callback.
   *
   * @return false if the time ran out, or the link was reset or closed first
   */
  boolean awaitAcknowledged(Duration timeout) throws InterruptedException;

  /** Closes the socket at once and ends the thread. May be called from a callback. */
  @Override
  void close();
}
