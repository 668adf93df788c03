package dev.heddle.transport;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.heddle.protocol.internal.SipHash;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * A flyweight over one sender's signed run of messages. Little-endian:
 *
 * <pre>
 *  0 length    int32  of the whole frame
 *  4 route     int64  the way back through relays, which alone may change it
 * 12 version   uint8  the signature covers everything from here to itself
 * 13 type      uint8
 * 14 kind      uint8  of the sender
 * 15 flags     uint8
 * 16 epoch     int64  the incarnation, chosen by the hub
 * 24 sender    2 x int64
 * 40 serial    int64  counts frames; in a handshake, the sender's nonce
 * 48 sequence  int64  stream position of the payload
 * 56 ack       int64  stream position received from the other end
 * 64 key id    int32
 * 68 payload, then 16 bytes of signature
 * </pre>
 */
final class Frame {
  static final int VERSION = 1;
  static final int HEADER_BYTES = 68;
  static final int MAC_BYTES = SipHash.TAG_BYTES;
  static final int MIN_BYTES = HEADER_BYTES + MAC_BYTES;

  /** With Aeron's 32-byte header, an eighth of a term. */
  static final int MAX_BYTES = 8160;

  static final int MAX_PAYLOAD = MAX_BYTES - MIN_BYTES;

  // Each type goes one way only, so that no frame can be reflected to its author.
  static final int HELLO = 1;
  static final int UP = 2;
  static final int WELCOME = 3;
  static final int DOWN = 4;
  static final int RESET = 5;
  static final int REFUSED = 6;

  /** Rides on Aeron's set-up datagram, with the session's id as its serial. */
  static final int INTRODUCTION = 7;

  /** Flag: answer, even with no data. */
  static final int PROBE = 1;

  /** Flag: something was lost; send again from the acknowledged position. */
  static final int GAP = 2;

  private static final int ROUTE = 4;
  private static final int VERSION_AT = 12;
  private static final int TYPE = 13;
  private static final int KIND = 14;
  private static final int FLAGS = 15;
  private static final int EPOCH = 16;
  private static final int SENDER_HIGH = 24;
  private static final int SENDER_LOW = 32;
  private static final int SERIAL = 40;
  private static final int SEQUENCE = 48;
  private static final int ACK = 56;
  private static final int KEY_ID = 64;
  private static final SenderId.Kind[] KINDS = SenderId.Kind.values();

  final byte[] bytes;
  final UnsafeBuffer buffer;
  private int start;

  Frame(int capacity) {
    bytes = new byte[capacity];
    buffer = new UnsafeBuffer(bytes);
  }

  static boolean isLegalLength(int length) {
    return length >= MIN_BYTES && length <= MAX_BYTES;
  }

  Frame at(int offset) {
    start = offset;
    return this;
  }

  /** Writes the header of an empty frame, with zero in the fields not given. */
  Frame begin(int type, SenderId sender, int keyId, long epoch) {
    return begin(type, sender.kind(), sender.high(), sender.low(), keyId, epoch);
  }

  @SuppressWarnings("EnumOrdinal")
  Frame begin(int type, SenderId.Kind kind, long high, long low, int keyId, long epoch) {
    route(0).flags(0).serial(0).sequence(0).ack(0);
    bytes[start + VERSION_AT] = VERSION;
    bytes[start + TYPE] = (byte) type;
    bytes[start + KIND] = (byte) kind.ordinal();
    buffer.putInt(start + KEY_ID, keyId, LITTLE_ENDIAN);
    return payloadLength(0).put(EPOCH, epoch).put(SENDER_HIGH, high).put(SENDER_LOW, low);
  }

  /** Writes an unsigned refusal. It echoes the header, so that the sender can recognise it. */
  Frame refuse(Frame refused) {
    buffer.setMemory(start, MIN_BYTES, (byte) 0);
    System.arraycopy(refused.bytes, refused.start, bytes, start, HEADER_BYTES);
    bytes[start + VERSION_AT] = VERSION;
    bytes[start + TYPE] = REFUSED;
    return payloadLength(0);
  }

  int start() {
    return start;
  }

  int length() {
    return buffer.getInt(start, LITTLE_ENDIAN);
  }

  int payloadOffset() {
    return start + HEADER_BYTES;
  }

  int payloadLength() {
    return length() - MIN_BYTES;
  }

  Frame payloadLength(int length) {
    buffer.putInt(start, MIN_BYTES + length, LITTLE_ENDIAN);
    return this;
  }

  long route() {
    return get(ROUTE);
  }

  Frame route(long route) {
    return put(ROUTE, route);
  }

  int version() {
    return Byte.toUnsignedInt(bytes[start + VERSION_AT]);
  }

  int type() {
    return Byte.toUnsignedInt(bytes[start + TYPE]);
  }

  boolean has(int flag) {
    return (bytes[start + FLAGS] & flag) != 0;
  }

  Frame flags(int flags) {
    bytes[start + FLAGS] = (byte) flags;
    return this;
  }

  boolean hasKnownKind() {
    return Byte.toUnsignedInt(bytes[start + KIND]) < KINDS.length;
  }

  SenderId.Kind kind() {
    return KINDS[bytes[start + KIND]];
  }

  long senderHigh() {
    return get(SENDER_HIGH);
  }

  long senderLow() {
    return get(SENDER_LOW);
  }

  /** Allocates. */
  SenderId sender() {
    return new SenderId(kind(), senderHigh(), senderLow());
  }

  boolean names(SenderId id) {
    return names(id.kind(), id.high(), id.low());
  }

  boolean names(SenderId.Kind kind, long high, long low) {
    return hasKnownKind() && kind() == kind && senderHigh() == high && senderLow() == low;
  }

  int keyId() {
    return buffer.getInt(start + KEY_ID, LITTLE_ENDIAN);
  }

  long epoch() {
    return get(EPOCH);
  }

  long serial() {
    return get(SERIAL);
  }

  Frame serial(long serial) {
    return put(SERIAL, serial);
  }

  long sequence() {
    return get(SEQUENCE);
  }

  Frame sequence(long sequence) {
    return put(SEQUENCE, sequence);
  }

  long ack() {
    return get(ACK);
  }

  Frame ack(long ack) {
    return put(ACK, ack);
  }

  Frame sign(SipHash key) {
    key.sign(bytes, start + VERSION_AT, start + length() - MAC_BYTES);
    return this;
  }

  boolean isSignedWith(SipHash key) {
    return key.hasSigned(bytes, start + VERSION_AT, start + length() - MAC_BYTES);
  }

  private long get(int field) {
    return buffer.getLong(start + field, LITTLE_ENDIAN);
  }

  private Frame put(int field, long value) {
    buffer.putLong(start + field, value, LITTLE_ENDIAN);
    return this;
  }
}
