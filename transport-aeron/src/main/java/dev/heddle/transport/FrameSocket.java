package dev.heddle.transport;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.EOFException;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.agrona.CloseHelper;
import org.agrona.concurrent.UnsafeBuffer;

/** Frames over a non-blocking TCP socket. An idle one holds no buffer. */
final class FrameSocket {
  /** A buffer that the sockets of one thread share. */
  static final class Scratch {
    private final byte[] bytes = new byte[2 * Frame.MAX_BYTES];
    private final ByteBuffer nio = ByteBuffer.wrap(bytes);
    private final UnsafeBuffer buffer = new UnsafeBuffer(bytes);
  }

  static final int MALFORMED = -1;

  /** Past this, reading stops and TCP holds the other end back. */
  private static final int MAX_UNREAD_BYTES = 2 * Frame.MAX_BYTES;

  private final SocketChannel channel;
  private final SelectionKey key;
  private final Scratch scratch;
  private final ByteQueue input;
  private final ByteQueue output;

  FrameSocket(SocketChannel channel, Waiter waiter, Runnable onReady, Workspace workspace)
      throws IOException {
    this.channel = channel;
    scratch = workspace.socketScratch;
    input = new ByteQueue(workspace.pages);
    output = new ByteQueue(workspace.pages);
    channel.configureBlocking(false);
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
    key = waiter.register(channel, SelectionKey.OP_READ, onReady);
  }

  boolean isOpen() {
    return channel.isOpen();
  }

  void read() throws IOException {
    if (input.size() < MAX_UNREAD_BYTES) {
      int length = channel.read(scratch.nio.clear());
      if (length < 0) {
        throw new EOFException("the connection was closed");
      }
      input.append(scratch.buffer, 0, length);
      updateInterest();
    }
  }

  /** The length of the next frame if it is all here, 0 if not, or {@link #MALFORMED}. */
  int nextFrameLength() {
    if (input.size() < Integer.BYTES) {
      return 0;
    }
    input.peek(0, scratch.bytes, 0, Integer.BYTES);
    int length = scratch.buffer.getInt(0, LITTLE_ENDIAN);
    if (!Frame.isLegalLength(length)) {
      return MALFORMED;
    }
    return length <= input.size() ? length : 0;
  }

  Frame takeFrame(Frame target, int length) {
    input.take(target.bytes, target.start(), length);
    updateInterest();
    return target;
  }

  /** Returns whether there was any. */
  boolean discardInput() {
    boolean any = input.size() > 0;
    input.clear();
    return any;
  }

  int unwrittenBytes() {
    return output.size();
  }

  /** Whether a write was left unfinished. */
  boolean isAwaitingRoom() {
    return key.isValid() && (key.interestOps() & SelectionKey.OP_WRITE) != 0;
  }

  void queue(UnsafeBuffer frames, int offset, int length) {
    output.append(frames, offset, length);
  }

  /** Writes as much as the socket takes. */
  void write() throws IOException {
    while (output.size() > 0) {
      int length = Math.min(output.size(), scratch.bytes.length);
      output.peek(0, scratch.bytes, 0, length);
      int written = channel.write(scratch.nio.clear().limit(length));
      output.discard(written);
      if (written < length) {
        break;
      }
    }
    updateInterest();
  }

  /** Frames already read can still be taken. */
  void close() {
    CloseHelper.quietClose(channel);
    output.clear();
  }

  private void updateInterest() {
    if (key.isValid()) {
      key.interestOps(
          (input.size() < MAX_UNREAD_BYTES ? SelectionKey.OP_READ : 0)
              | (output.size() > 0 ? SelectionKey.OP_WRITE : 0));
    }
  }
}
