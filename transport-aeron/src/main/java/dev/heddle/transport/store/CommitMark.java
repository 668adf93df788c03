package dev.heddle.transport.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.agrona.CloseHelper;

/**
 * A position that the log has reached and synced. It tells a write that a crash tore, which lies
 * beyond it, from committed entries that have gone bad. Lagging is harmless, so it is not synced.
 */
final class CommitMark implements AutoCloseable {
  private static final int BYTES = 2 * Long.BYTES;

  private final FileChannel file;
  private long position;

  CommitMark(Path data) throws IOException {
    position = read(data);
    file = StoreFiles.open(data.resolve(StoreFolder.COMMITTED));
  }

  static long read(Path data) throws IOException {
    Path path = data.resolve(StoreFolder.COMMITTED);
    if (Files.isRegularFile(path) && Files.size(path) == BYTES) {
      ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(path));
      if (bytes.equals(encode(bytes.getLong(0)))) {
        return bytes.getLong(0);
      }
    }
    throw new Damage("its file data/committed is missing or unreadable");
  }

  static ByteBuffer encode(long position) {
    return ByteBuffer.allocate(BYTES).putLong(0, position).putLong(Long.BYTES, ~position);
  }

  void advance(long to) throws IOException {
    if (to > position) {
      position = to;
      file.write(encode(to), 0);
    }
  }

  @Override
  public void close() {
    CloseHelper.quietClose(file);
  }
}
