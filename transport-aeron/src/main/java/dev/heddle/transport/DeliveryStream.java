package dev.heddle.transport;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.heddle.transport.wire.MessageHeaderEncoder;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.sbe.MessageEncoderFlyweight;

/**
 * One end of an incarnation's two byte streams, made reliable over frames that may be lost, doubled
 * or reordered. It has no timer: every frame, even an empty one, says how far its author has sent,
 * so any later frame reveals a loss. The receiver reports the gap and the author goes back.
 */
final class DeliveryStream {
  static final int PREFIX_BYTES = Integer.BYTES + MessageHeaderEncoder.ENCODED_LENGTH;
  static final int BACKLOG_BYTES = 256 << 10;
  private static final int WINDOW_BYTES = 64 << 10;
  private static final int ACK_AFTER_BYTES = WINDOW_BYTES / 4;

  private final Workspace workspace;
  private final Vocabulary sendable;
  private final MessageSplitter splitter;

  /** The bytes from {@link #acknowledged} on. */
  private final ByteQueue backlog;

  private long acknowledged;
  private long sent;
  private long furthestSent;
  private long received;
  private long receivedAndReported;
  private long serialOut;
  private long serialIn;
  private int flagsToSend;
  private boolean answerOwed;
  private boolean draining;
  private boolean writerWaiting;

  DeliveryStream(Workspace workspace, Vocabulary sendable, Vocabulary receivable) {
    this.workspace = workspace;
    this.sendable = sendable;
    splitter = new MessageSplitter(workspace, receivable);
    backlog = new ByteQueue(workspace.pages);
  }

  /** Reads what taking a frame will, to bring it into the cache. */
  long touch() {
    return acknowledged + backlog.size() + splitter.touch();
  }

  boolean isWritable() {
    boolean full = backlog.size() >= BACKLOG_BYTES;
    writerWaiting |= full;
    return !full;
  }

  /** True once for each time that a writer was turned away and there is now room. */
  boolean becameWritable() {
    boolean became = writerWaiting && backlog.size() <= BACKLOG_BYTES / 2;
    writerWaiting &= !became;
    return became;
  }

  boolean send(MessageEncoderFlyweight message) {
    if (!isWritable()) {
      return false;
    }
    int offset = message.offset();
    int bodyLength = message.encodedLength();
    int length = MessageHeaderEncoder.ENCODED_LENGTH + bodyLength;
    String fault =
        length > Outbox.MAX_MESSAGE_BYTES
            ? "its " + length + " bytes are over the limit of 16 MiB"
            : sendable.fault(
                message.sbeTemplateId(),
                message.sbeBlockLength(),
                message.sbeSchemaVersion(),
                message.buffer(),
                offset,
                offset + bodyLength);
    if (fault != null) {
      throw new IllegalArgumentException(
          "cannot send "
              + message.getClass().getSimpleName().replace("Encoder", "")
              + ": "
              + fault);
    }
    UnsafeBuffer prefix = workspace.messagePrefix;
    prefix.putInt(0, length, LITTLE_ENDIAN);
    workspace
        .messageHeader
        .blockLength(message.sbeBlockLength())
        .templateId(message.sbeTemplateId())
        .schemaId(message.sbeSchemaId())
        .version(message.sbeSchemaVersion());
    backlog.append(prefix, 0, PREFIX_BYTES);
    backlog.append(message.buffer(), offset, bodyLength);
    return true;
  }

  boolean isAcknowledged() {
    return backlog.size() == 0;
  }

  long received() {
    return received;
  }

  /** Makes the next frame, which need not wait for data, ask for an answer. */
  void probe() {
    flagsToSend |= Frame.PROBE;
  }

  /** Makes every frame of data ask for an answer until the backlog is empty. */
  void probeUntilAcknowledged() {
    draining = !isAcknowledged();
    if (draining) {
      probe();
    }
  }

  /** Assumes that everything unacknowledged was lost. */
  void rewind() {
    sent = acknowledged;
  }

  boolean hasFrame() {
    return answerOwed || flagsToSend != 0 || nextPayloadLength() > 0;
  }

  /** The position after the last message taken. */
  long end() {
    return acknowledged + backlog.size();
  }

  /** Whether the next frame starts before that position, or is full, or holds the other end up. */
  boolean isPressing(long position) {
    return sent < position
        || flagsToSend != 0
        || received - receivedAndReported >= ACK_AFTER_BYTES
        || end() - sent >= Frame.MAX_PAYLOAD;
  }

  int nextPayloadLength() {
    int inFlight = (int) (sent - acknowledged);
    return Math.min(Math.min(backlog.size(), WINDOW_BYTES) - inFlight, Frame.MAX_PAYLOAD);
  }

  /** Completes a frame that has been begun, but for its signature. */
  Frame fill(Frame frame) {
    int length = nextPayloadLength();
    draining &= !isAcknowledged();
    if (draining && length > 0) {
      probe();
    }
    backlog.peek((int) (sent - acknowledged), frame.bytes, frame.payloadOffset(), length);
    frame.payloadLength(length).flags(flagsToSend).serial(++serialOut).sequence(sent).ack(received);
    sent += length;
    furthestSent = Math.max(furthestSent, sent);
    receivedAndReported = received;
    flagsToSend = 0;
    answerOwed = false;
    return frame;
  }

  /** Takes in the header of an authentic frame. False if the frame must be ignored. */
  boolean admit(Frame frame, SenderId sender) {
    if (frame.serial() <= serialIn) {
      workspace.rejections.add(Rejection.REPLAYED, sender, "a frame was repeated or overtaken");
      return false;
    }
    if (frame.sequence() < 0 || frame.ack() > furthestSent) {
      workspace.rejections.add(
          Rejection.MALFORMED_FRAME, sender, "a frame's stream positions are impossible");
      return false;
    }
    serialIn = frame.serial();
    acknowledge(frame.ack());
    if (frame.has(Frame.GAP)) {
      rewind();
    }
    answerOwed |= frame.has(Frame.PROBE);
    return true;
  }

  void acknowledge(long position) {
    if (position > acknowledged && position <= furthestSent) {
      backlog.discard((int) (position - acknowledged));
      acknowledged = position;
      sent = Math.max(sent, position);
    }
  }

  /** Delivers whatever is new in an admitted frame's payload. */
  void deliver(Frame frame, MessageSplitter.Sink sink) {
    long seen = received - frame.sequence();
    int length = frame.payloadLength();
    if (seen < 0) {
      flagsToSend |= Frame.GAP;
    } else if (seen < length) {
      received += length - seen;
      answerOwed |= received - receivedAndReported >= ACK_AFTER_BYTES;
      int payload = frame.payloadOffset();
      splitter.split(frame.buffer, payload + (int) seen, payload + length, sink);
    } else if (length > 0) {
      // The author is repeating itself, so it missed an acknowledgement.
      answerOwed = true;
    }
  }

  /** Gives the pages back. The stream must not send afterwards. */
  void release() {
    backlog.clear();
    splitter.release();
    rewind();
  }
}
