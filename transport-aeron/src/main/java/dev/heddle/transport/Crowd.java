package dev.heddle.transport;

import java.net.InetSocketAddress;

/**
 * Any number of senders on one thread, to put load on a hub. To the hub, each of its sessions looks
 * like that of a relay.
 */
public interface Crowd extends Endpoint {
  /** One of the crowd. */
  interface Sender extends Outbox {
    /** As {@link HubListener#touch}, for a sender that is about to send. */
    long touch();
  }

  /**
   * Starts connecting, and returns without waiting.
   *
   * @param key a node's, which introduces the sessions
   * @throws TransportException if the hub's name is unknown
   */
  static Crowd connect(InetSocketAddress hub, int sessions, SenderKey key) {
    return AeronCrowd.connect(hub, sessions, key);
  }

  /** Adds a sender to one of the sessions, which count from 0. */
  Sender joinSession(int session, SenderKey key, LinkListener listener);

  /** Adds a sender with a TCP connection of its own to a relay. */
  Sender joinRelay(InetSocketAddress relay, SenderKey key, LinkListener listener);

  /** Like {@link Hub#poll}, with each sender's own listener. */
  int poll();
}
