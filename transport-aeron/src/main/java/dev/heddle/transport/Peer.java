package dev.heddle.transport;

import org.agrona.sbe.MessageEncoderFlyweight;
import org.jspecify.annotations.Nullable;

/** One incarnation of a sender, as the hub sees it. Use it only on the hub's thread. */
public interface Peer extends Outbox {
  SenderId id();

  /** The id of the key with which it last signed. */
  int keyId();

  /** Whatever was last {@linkplain #attach attached}; null at first. */
  @Nullable Object attachment();

  /** Keeps the caller's own state with the peer, which saves a look-up for each message. */
  void attach(@Nullable Object attachment);

  /**
   * Like {@link #send}, for a message that may wait for company while the hub is busy: for half a
   * millisecond for each busy session, or until an ordinary message follows it.
   */
  boolean sendUnhurried(MessageEncoderFlyweight message);

  /** False once dropped or replaced; from then on it is never writable and causes no callback. */
  boolean isOpen();

  /**
   * Forgets the peer. Messages already sent are still delivered, for up to 30 seconds; then the
   * sender, if it lives, gets {@link LinkListener#onReset}. The hub never drops a silent peer by
   * itself: liveness is the caller's business.
   */
  void drop();
}
