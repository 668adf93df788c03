package dev.heddle.transport;

import java.net.InetSocketAddress;

/** The ResourceManager's end of every link. No call blocks but {@link #idle}. */
public interface Hub extends Endpoint {
  /** The driver's cost grows faster than its sessions, and overwhelms a core near a thousand. */
  int DEFAULT_SESSIONS = 256;

  /**
   * Listens on a UDP address; port 0 picks a free one.
   *
   * @throws TransportException if it cannot be bound
   */
  static Hub listen(InetSocketAddress address, KeyResolver keys) {
    return listen(address, keys, DEFAULT_SESSIONS);
  }

  /** The same with another limit on Aeron sessions, past which senders must use a relay. */
  static Hub listen(InetSocketAddress address, KeyResolver keys, int maxSessions) {
    return AeronHub.listen(address, keys, maxSessions);
  }

  /** A hub with no UDP socket, for {@link Uplink#inProcess}. */
  static Hub inProcess(KeyResolver keys) {
    return AeronHub.inProcess(keys);
  }

  /**
   * The UDP address bound.
   *
   * @throws IllegalStateException for an in-process hub
   */
  InetSocketAddress address();

  /**
   * Delivers a bounded batch of input. If a callback throws, the batch is still finished, so that
   * nothing is lost, and then the first exception is thrown from here.
   *
   * @return the work done; 0 if there was none
   */
  int poll(HubListener listener);
}
