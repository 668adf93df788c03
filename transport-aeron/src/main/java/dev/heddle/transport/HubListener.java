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

  /**
   * A frame that claims to be the peer's is about to be read, with many others. Reading now what
   * its messages will need lets the cache misses overlap. This must change nothing.
   *
   * @return any sum of what was read
   */
  default long touch(Peer peer) {
    return 0;
  }

  /** The peer's next message: well formed, of a type that its kind may send, valid for the call. */
  void onMessage(Peer peer, Message message);

  /** The peer takes messages again, after it said that it would not. */
  void onWritable(Peer peer);

  /** The peer's next message was unreadable. It has been counted, logged and skipped. */
  default void onMalformed(Peer peer, String cause) {}
}
