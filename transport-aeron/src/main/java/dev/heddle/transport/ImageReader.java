package dev.heddle.transport;

import io.aeron.Image;
import io.aeron.logbuffer.FragmentHandler;
import io.aeron.logbuffer.FrameDescriptor;
import io.aeron.logbuffer.Header;
import org.agrona.DirectBuffer;

/** Reads the frames of one Aeron session. Unlike Aeron's assembler, it never grows. */
final class ImageReader implements FragmentHandler {
  private static final int FRAGMENTS_PER_POLL = 8;
  private static final int BETWEEN_BATCHES = -1;

  private final Image image;
  private final AeronEndpoint owner;
  private final Batch.Wire handler;
  private final Frame frames = new Frame(Frame.MAX_BYTES);
  private int length = BETWEEN_BATCHES;
  private int replyTo;

  /**
   * @param handler takes each batch, and says whether it was well formed
   */
  ImageReader(Image image, AeronEndpoint owner, Batch.Wire handler) {
    this.image = image;
    this.owner = owner;
    this.handler = handler;
  }

  int poll() {
    return image.poll(this, FRAGMENTS_PER_POLL);
  }

  boolean isClosed() {
    return image.isClosed();
  }

  /** The UDP port or IPC stream on which the other end listens; 0 until it has sent something. */
  int replyTo() {
    return replyTo;
  }

  @Override
  public void onFragment(DirectBuffer buffer, int offset, int fragmentLength, Header header) {
    DriverTurns turns = owner.turns();
    if (turns != null) {
      turns.consumed(header.frameLength());
    }
    if ((header.flags() & FrameDescriptor.BEGIN_FRAG_FLAG) != 0) {
      length = 0;
      replyTo = (int) header.reservedValue();
    } else if (length == BETWEEN_BATCHES) {
      return;
    }
    if (fragmentLength < 0 || fragmentLength > Frame.MAX_BYTES - length) {
      length = BETWEEN_BATCHES;
      reject("a batch is longer than the limit");
      return;
    }
    buffer.getBytes(offset, frames.bytes, length, fragmentLength);
    length += fragmentLength;
    if ((header.flags() & FrameDescriptor.END_FRAG_FLAG) != 0) {
      int whole = length;
      length = BETWEEN_BATCHES;
      if (!handler.offer(frames, whole)) {
        reject("a frame is cut short, or its length is impossible");
      }
    }
  }

  private void reject(String detail) {
    owner.workspace.rejections.add(Rejection.MALFORMED_FRAME, image.sourceIdentity(), detail);
  }
}
