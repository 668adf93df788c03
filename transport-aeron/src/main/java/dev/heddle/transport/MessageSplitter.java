package dev.heddle.transport;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Cuts a byte stream into length-prefixed messages, copying only those that span frames. */
final class MessageSplitter {
  /** Where messages go. */
  interface Sink {
    SenderId id();

    void onMessage(Message message);

    void onMalformed(String cause);
  }

  private final Workspace workspace;
  private final Vocabulary expected;
  private final ByteQueue partial;
  private int lengthBytesRead;
  private long bytesMissing;
  private boolean oversized;

  MessageSplitter(Workspace workspace, Vocabulary expected) {
    this.workspace = workspace;
    this.expected = expected;
    partial = new ByteQueue(workspace.pages);
  }

  void split(DirectBuffer buffer, int offset, int end, Sink sink) {
    int at = offset;
    while (at < end) {
      int room = end - at - Integer.BYTES;
      int length = lengthBytesRead == 0 && room >= 0 ? buffer.getInt(at, LITTLE_ENDIAN) : -1;
      if (length > 0 && length <= room) {
        deliver(buffer, at + Integer.BYTES, length, sink);
        at += Integer.BYTES + length;
      } else {
        at = gather(buffer, at, end, sink);
      }
    }
  }

  int touch() {
    return lengthBytesRead;
  }

  void release() {
    partial.clear();
  }

  private int gather(DirectBuffer buffer, int offset, int end, Sink sink) {
    int at = offset;
    while (lengthBytesRead < Integer.BYTES) {
      if (at == end) {
        return at;
      }
      bytesMissing |= Byte.toUnsignedLong(buffer.getByte(at++)) << (Byte.SIZE * lengthBytesRead++);
      oversized = bytesMissing > Outbox.MAX_MESSAGE_BYTES;
      if (oversized) {
        // Only the last byte of a length can take it past the limit.
        report("a message of " + bytesMissing + " bytes is over the limit of 16 MiB", sink);
      }
    }
    int part = (int) Math.min(bytesMissing, end - at);
    if (!oversized) {
      partial.append(buffer, at, part);
    }
    bytesMissing -= part;
    if (bytesMissing == 0) {
      lengthBytesRead = 0;
      if (!oversized) {
        int length = partial.size();
        UnsafeBuffer whole = workspace.assembly(length);
        partial.take(whole.byteArray(), 0, length);
        deliver(whole, 0, length, sink);
      }
    }
    return at + part;
  }

  private void deliver(DirectBuffer buffer, int offset, int length, Sink sink) {
    report(workspace.message.wrap(buffer, offset, length).fault(expected), sink);
  }

  private void report(@Nullable String fault, Sink sink) {
    try {
      if (fault == null) {
        sink.onMessage(workspace.message);
      } else {
        workspace.rejections.add(Rejection.MALFORMED_MESSAGE, sink.id(), fault);
        sink.onMalformed(fault);
      }
    } catch (RuntimeException e) {
      workspace.defer(e);
    }
  }
}
