package dev.heddle.shuffle.merge;

import dev.heddle.shuffle.fetch.Body;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.zip.CRC32C;

/** Copies arriving segments to their place, and returns their checksums. */
final class Downloader implements AutoCloseable {
  /** Below this, waking another thread costs more than the checksum does. */
  private static final int LEAST_BYTES_CHECKED_ASIDE = 4 << 20;

  /** One thread, so that a segment's pieces are summed in order. It starts when first needed. */
  private final ExecutorService checker =
      Executors.newSingleThreadExecutor(
          work -> {
            Thread thread = new Thread(work, "shuffle-check");
            thread.setDaemon(true);
            return thread;
          });

  /** A fast link keeps the reading thread busy, so another follows it through a large segment. */
  int toMemory(Body body, Arena.Lease lease) throws IOException, InterruptedException {
    boolean aside = body.remaining() >= LEAST_BYTES_CHECKED_ASIDE;
    CRC32C crc = new CRC32C();
    for (ByteBuffer slice : lease.slices) {
      int checked = 0;
      while (slice.hasRemaining()) {
        body.read(slice);
        ByteBuffer piece = slice.slice(checked, slice.position() - checked);
        if (!aside) {
          crc.update(piece);
          checked = slice.position();
        } else if (piece.remaining() >= LEAST_BYTES_CHECKED_ASIDE / 4 || !slice.hasRemaining()) {
          checker.execute(() -> crc.update(piece));
          checked = slice.position();
        }
      }
    }
    try {
      return (int) (aside ? checker.submit(crc::getValue).get().longValue() : crc.getValue());
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  int toFile(Body body, Path path) throws IOException {
    CRC32C crc = new CRC32C();
    try (FileChannel file =
        FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
      while (body.remaining() > 0) {
        ByteBuffer bytes = body.next();
        crc.update(bytes.duplicate());
        while (bytes.hasRemaining()) {
          file.write(bytes);
        }
      }
    }
    return (int) crc.getValue();
  }

  @Override
  public void close() {
    checker.shutdownNow();
  }
}
