package dev.heddle.transport;

import dev.heddle.transport.wire.MessageHeaderEncoder;
import java.security.SecureRandom;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** The buffers and tools that all the links of one thread share, so that each link stays small. */
final class Workspace {
  private static final int KEPT_ASSEMBLY_BYTES = 1 << 20;

  final Pages pages = new Pages();
  final FrameSocket.Scratch socketScratch = new FrameSocket.Scratch();

  /** The frame that a sender has just read from its socket. */
  final Frame incoming = new Frame(Frame.MAX_BYTES);

  final Rejections rejections = new Rejections();
  final Message message = new Message();
  final UnsafeBuffer messagePrefix = new UnsafeBuffer(new byte[DeliveryStream.PREFIX_BYTES]);
  final MessageHeaderEncoder messageHeader =
      new MessageHeaderEncoder().wrap(messagePrefix, Integer.BYTES);

  private UnsafeBuffer assembly = new UnsafeBuffer(new byte[Frame.MAX_BYTES]);
  private long lastUnique = new SecureRandom().nextLong() >>> 1;
  private @Nullable RuntimeException deferred;

  /** A non-zero number that no other call, in this process or another, is likely to have given. */
  long unique() {
    return ++lastUnique;
  }

  /** Room to put one message together. */
  UnsafeBuffer assembly(int length) {
    if (length > KEPT_ASSEMBLY_BYTES) {
      return new UnsafeBuffer(new byte[length]);
    }
    if (length > assembly.capacity()) {
      assembly = new UnsafeBuffer(new byte[Math.min(2 * length, KEPT_ASSEMBLY_BYTES)]);
    }
    return assembly;
  }

  /** Holds a callback's exception until the input already acknowledged has been delivered. */
  void defer(RuntimeException failure) {
    if (deferred == null) {
      deferred = failure;
    }
  }

  void throwDeferred() {
    RuntimeException failure = deferred;
    if (failure != null) {
      deferred = null;
      throw failure;
    }
  }
}
