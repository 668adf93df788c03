package dev.heddle.shuffle.serve;

import dev.heddle.shuffle.format.OutputFile;
import dev.heddle.shuffle.format.Segment;
import dev.heddle.shuffle.format.Wire;
import io.netty.buffer.ByteBuf;
import io.netty.channel.FileRegion;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The answer to one request, made a chunk at a time so that a connection holds one buffer and one
 * file. Small segments share a chunk, and so a system call. A large one ends it, and follows it
 * without a copy. It passes between threads, but only one has it at a time.
 */
final class Answer {
  static final int CHUNK_BYTES = 128 * 1024;

  private static final int SMALL_BYTES = 32 * 1024;
  private static final int HEADER_ROOM = 2 * Wire.MAX_REASON_BYTES;

  final Job job;

  private final int partition;
  private final List<String> names;
  private final Dialect dialect;
  private final OutputCache cache;
  private int next;
  private @Nullable FileRegion region;

  Answer(Dialect.Request request, Dialect dialect, OutputCache cache) {
    job = request.job();
    partition = request.partition();
    names = request.names();
    this.dialect = dialect;
    this.cache = cache;
  }

  boolean isComplete() {
    return next == names.size();
  }

  /** Returns false if it stopped at an output that it may not open. */
  boolean fill(ByteBuf chunk, boolean mayOpen) {
    while (!isComplete() && region == null && chunk.isWritable(HEADER_ROOM + SMALL_BYTES)) {
      String name = names.get(next);
      OpenOutput output = cache.get(job, name);
      if (output == null && !mayOpen) {
        return false;
      }
      next++;
      int start = chunk.writerIndex();
      try {
        if (output == null) {
          output = open(name);
        }
        add(chunk, name, output);
      } catch (IOException e) {
        String reason = e.getClass() == IOException.class ? e.getMessage() : null;
        if (!dialect.writeMissing(
            chunk.writerIndex(start), reason != null ? reason : e.toString())) {
          next = names.size();
        }
      } finally {
        if (output != null) {
          output.file().release();
        }
      }
    }
    return true;
  }

  /** What is to follow the chunk, if anything. */
  @Nullable FileRegion takeRegion() {
    FileRegion taken = region;
    region = null;
    return taken;
  }

  private OpenOutput open(String name) throws IOException {
    if (!Wire.isName(name)) {
      throw new IOException("an output's name has only letters, digits and underscores");
    }
    OpenOutput output = job.open(name);
    cache.put(job, name, output);
    return output;
  }

  private void add(ByteBuf chunk, String name, OpenOutput output) throws IOException {
    if (partition < 0 || partition >= output.index().partitions()) {
      throw new IOException("it has no partition " + partition);
    }
    Segment segment = output.index().segment(partition);
    long offset = output.index().offset(partition);
    long stored = segment.stored();
    if (offset < 0 || stored < 0 || segment.raw() < 0 || offset + stored < 0) {
      throw new IOException("its index is corrupt");
    }
    dialect.writeHeader(chunk, name, partition, segment);
    FileChannel file = output.file().channel;
    if (stored <= SMALL_BYTES) {
      OutputFile.read(file, offset, chunk.internalNioBuffer(chunk.writerIndex(), (int) stored));
      chunk.writerIndex(chunk.writerIndex() + (int) stored);
    } else if (offset + stored > file.size()) {
      throw new IOException("its file has been cut short");
    } else {
      region = output.file().region(offset, stored);
    }
  }
}
