package dev.heddle.transport;

import org.agrona.sbe.MessageEncoderFlyweight;

/**
 * The sending half of a link. What it takes arrives once and in order, across any reconnects, for
 * as long as the incarnation lasts. It takes messages while disconnected too.
 */
public interface Outbox {
  /** The largest encoded message. */
  int MAX_MESSAGE_BYTES = 16 << 20;

  /**
   * Whether {@link #send} would take a message, of any size: true while less than 256 KiB awaits
   * acknowledgement. After false from either method, the listener's {@code onWritable} follows when
   * there is room.
   */
  boolean isWritable();

  /**
   * Copies a fully encoded message into the link. Never blocks.
   *
   * @return false, having taken nothing, if the link is not writable
   * @throws IllegalArgumentException if the message is too large, incomplete, or not one that this
   *     end may send
   */
  boolean send(MessageEncoderFlyweight message);
}
