package dev.heddle.sort;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Off-heap memory, handed from one task to the next.
 *
 * <p>Only the garbage collector can free a direct buffer without flags or warnings on every JDK.
 * Idle buffers are held weakly, so each is either freed or there to be used again.
 */
final class Arenas {
  /** Lets a key or a record at the very end be read in whole words, or prefetched. */
  static final int PADDING = 128;

  private static final Deque<WeakReference<ByteBuffer>> IDLE = new ArrayDeque<>();

  private Arenas() {}

  /** Returns a little-endian buffer of at least this size, with any content. */
  static ByteBuffer acquire(int bytes) throws IOException {
    ByteBuffer idle = takeIdle(bytes + PADDING);
    if (idle != null) {
      return idle;
    }
    try {
      return ByteBuffer.allocateDirect(bytes + PADDING).order(ByteOrder.LITTLE_ENDIAN);
    } catch (OutOfMemoryError e) {
      throw new IOException(
          "no room off the heap for a sort buffer of "
              + bytes
              + " bytes; lower mapreduce.task.io.sort.mb, or raise -XX:MaxDirectMemorySize",
          e);
    }
  }

  static synchronized void release(ByteBuffer arena) {
    IDLE.push(new WeakReference<>(arena));
  }

  private static synchronized @Nullable ByteBuffer takeIdle(int bytes) {
    while (!IDLE.isEmpty()) {
      ByteBuffer idle = IDLE.pop().get();
      if (idle != null && idle.capacity() >= bytes) {
        return idle;
      }
    }
    return null;
  }
}
