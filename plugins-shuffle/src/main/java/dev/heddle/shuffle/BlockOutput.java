package dev.heddle.shuffle;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Writes a file in whole, aligned blocks, which the kernel caches in far fewer pieces. */
final class BlockOutput extends OutputStream {
  private static final int BLOCK_BYTES = 256 << 10;

  /** Kept for the thread's next file, as memory off the heap is freed only by a collection. */
  private static final ThreadLocal<ByteBuffer> SPARE = new ThreadLocal<>();

  private final FileChannel file;
  private final ByteBuffer block;

  BlockOutput(Path path) throws IOException {
    ByteBuffer spare = SPARE.get();
    SPARE.remove();
    block = spare == null ? ByteBuffer.allocateDirect(BLOCK_BYTES) : spare.clear();
    file = FileChannel.open(path, CREATE, TRUNCATE_EXISTING, WRITE);
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      int count = Math.min(length - done, block.remaining());
      block.put(bytes, offset + done, count);
      done += count;
      if (!block.hasRemaining()) {
        drain();
      }
    }
  }

  @Override
  public void close() throws IOException {
    if (file.isOpen()) {
      try (file) {
        drain();
      }
      SPARE.set(block);
    }
  }

  private void drain() throws IOException {
    for (block.flip(); block.hasRemaining(); ) {
      file.write(block);
    }
    block.clear();
  }
}
