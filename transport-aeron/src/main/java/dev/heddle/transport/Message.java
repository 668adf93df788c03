package dev.heddle.transport;

import dev.heddle.transport.wire.MessageHeaderDecoder;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.sbe.MessageDecoderFlyweight;
import org.jspecify.annotations.Nullable;

/**
 * A received message, in place. Its lengths, group counts and enums have been checked against its
 * frame, so reading it in the schema's order cannot fail. What the values mean has not been
 * checked.
 *
 * <pre>{@code
 * switch (message.templateId()) {
 *   case AllocateDecoder.TEMPLATE_ID -> onAllocate(message.decode(allocateDecoder));
 *   ...
 * }
 * }</pre>
 */
public final class Message {
  private final UnsafeBuffer bytes = new UnsafeBuffer(0, 0);
  private final MessageHeaderDecoder header = new MessageHeaderDecoder().wrap(bytes, 0);

  Message() {}

  Message wrap(DirectBuffer buffer, int offset, int length) {
    bytes.wrap(buffer, offset, length);
    return this;
  }

  /** What makes these bytes unsafe to decode, or null if nothing does. */
  @Nullable String fault(Vocabulary expected) {
    int body = MessageHeaderDecoder.ENCODED_LENGTH;
    if (bytes.capacity() < body) {
      return "a message is shorter than its header";
    }
    if (header.schemaId() != MessageHeaderDecoder.SCHEMA_ID) {
      return "a message is in schema " + header.schemaId() + ", which is not Heddle's";
    }
    return expected.fault(
        templateId(), header.blockLength(), header.version(), bytes, body, bytes.capacity());
  }

  /** The {@code TEMPLATE_ID} of the decoder that reads this message. */
  public int templateId() {
    return header.templateId();
  }

  /** Points the decoder at the start of this message, and returns it. */
  public <D extends MessageDecoderFlyweight> D decode(D decoder) {
    if (decoder.sbeTemplateId() != templateId()) {
      throw new IllegalArgumentException(
          decoder.getClass().getSimpleName() + " cannot read message type " + templateId());
    }
    decoder.wrap(
        bytes, MessageHeaderDecoder.ENCODED_LENGTH, header.blockLength(), header.version());
    return decoder;
  }

  /** A copy that outlives the callback. */
  public Message copy() {
    byte[] copy = new byte[bytes.capacity()];
    bytes.getBytes(0, copy);
    return new Message().wrap(new UnsafeBuffer(copy), 0, copy.length);
  }
}
