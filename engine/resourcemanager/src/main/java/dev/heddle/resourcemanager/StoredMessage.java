package dev.heddle.resourcemanager;

import org.agrona.ExpandableArrayBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.sbe.MessageEncoderFlyweight;

/** A copy of an encoded message, to send later or again. It can be refilled without allocating. */
final class StoredMessage implements MessageEncoderFlyweight {
  private final ExpandableArrayBuffer bytes = new ExpandableArrayBuffer(16);
  private int length;
  private int blockLength;
  private int templateId;
  private int schemaId;
  private int schemaVersion;

  StoredMessage copy(MessageEncoderFlyweight message) {
    length = message.encodedLength();
    blockLength = message.sbeBlockLength();
    templateId = message.sbeTemplateId();
    schemaId = message.sbeSchemaId();
    schemaVersion = message.sbeSchemaVersion();
    bytes.putBytes(0, message.buffer(), message.offset(), length);
    return this;
  }

  @Override
  public MutableDirectBuffer buffer() {
    return bytes;
  }

  @Override
  public int offset() {
    return 0;
  }

  @Override
  public int encodedLength() {
    return length;
  }

  @Override
  public int limit() {
    return length;
  }

  @Override
  public int sbeBlockLength() {
    return blockLength;
  }

  @Override
  public int sbeTemplateId() {
    return templateId;
  }

  @Override
  public int sbeSchemaId() {
    return schemaId;
  }

  @Override
  public int sbeSchemaVersion() {
    return schemaVersion;
  }

  @Override
  public String sbeSemanticType() {
    return "";
  }

  @Override
  public void limit(int limit) {
    throw new UnsupportedOperationException("a stored message is complete");
  }

  @Override
  public StoredMessage wrap(MutableDirectBuffer buffer, int offset) {
    throw new UnsupportedOperationException("a stored message has its own buffer");
  }
}
