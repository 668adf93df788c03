package dev.heddle.transport;

import org.jspecify.annotations.Nullable;

/** What the hub reports from {@link Hub#poll}. Any callback may send to any peer, or drop it. */
public interface HubListener {
  /**
   * A sender that has proved its key is about to deliver its first message. A mere reconnect is not
   * reported.
   *
   * @param replaced the same sender's earlier incarnation, if that was still open; it is closed now
   *     and what it had not acknowledged is discarded
   */
  void onPeer(Peer peer, @Nullable Peer replaced);

  /** The peer's next message: well formed, of a type that its kind may send, valid for the call. */
  void onMessage(Peer peer, Message message);

  /** The peer takes messages again, after it said that it would not. */
  void onWritable(Peer peer);

  /** The peer's next message was unreadable. It has been counted, logged and skipped. */
  default void onMalformed(Peer peer, String cause) {}
}
