package dev.heddle.cli;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/**
 * Passes one task's bytes on to a shared stream, a whole number of lines at a time. An unfinished
 * line waits in memory and then in an unlinked file, so a line may be of any length.
 */
final class WholeLines {
  private static final int MOST_IN_MEMORY = 64 << 10;

  /** Where the bytes go. Consecutive writes stay together while the lock is held. */
  interface Target {
    void write(byte[] bytes, int offset, int length);
  }

  private final Target target;
  private final Object lock;
  private final ByteArrayOutputStream pending = new ByteArrayOutputStream(0);
  private @Nullable FileChannel spilled;

  WholeLines(Target target, Object lock) {
    this.target = target;
    this.lock = lock;
  }

  void add(byte[] data) {
    int end = data.length;
    while (end > 0 && data[end - 1] != '\n') {
      end--;
    }
    if (end > 0) {
      emit(data, end);
    }
    hold(data, end);
  }

  /** Passes on an unfinished last line: as it is, or ended if the task was cut short. */
  void finish(boolean cutShort) {
    if (pending.size() > 0 || spilled != null) {
      emit(new byte[] {'\n'}, cutShort ? 1 : 0);
    }
  }

  private void hold(byte[] data, int from) {
    int length = data.length - from;
    if (spilled == null && pending.size() + length <= MOST_IN_MEMORY) {
      pending.write(data, from, length);
      return;
    }
    try {
      if (spilled == null) {
        spilled =
            FileChannel.open(
                Files.createTempFile("heddle-line-", null), READ, WRITE, DELETE_ON_CLOSE);
      }
      Channels.newOutputStream(spilled).write(data, from, length);
    } catch (IOException e) {
      throw Failure.of("cannot keep a long line of output in the temporary folder", e);
    }
  }

  private void emit(byte[] data, int length) {
    synchronized (lock) {
      target.write(pending.toByteArray(), 0, pending.size());
      pending.reset();
      if (spilled != null) {
        emitSpilled(spilled);
        spilled = null;
      }
      target.write(data, 0, length);
    }
  }

  private void emitSpilled(FileChannel file) {
    try (file) {
      ByteBuffer block = ByteBuffer.allocate(MOST_IN_MEMORY);
      file.position(0);
      while (file.read(block.clear()) > 0) {
        target.write(block.array(), 0, block.position());
      }
    } catch (IOException e) {
      throw Failure.of("cannot read back a long line of output", e);
    }
  }
}
