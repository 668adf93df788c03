package dev.heddle.shuffle.merge;

import dev.heddle.shuffle.format.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A run in an {@link Arena}. */
record MemoryRun(Arena.Lease lease, Segment segment) implements Run {
  private static final int BUFFER_BYTES = 8 * 1024;
  private static final int OBJECTS_BYTES = 512;

  /** What it costs on the heap, the merge included. */
  static long heapBytes(Segment segment) {
    return OBJECTS_BYTES
        + RunReader.bytesFor(segment.raw(), segment.encoding() == Segment.LZ4, BUFFER_BYTES);
  }

  @Override
  public RunReader open() {
    return new RunReader(segment, new Source(), BUFFER_BYTES);
  }

  @Override
  public void discard() {
    lease.release();
  }

  private final class Source implements ByteSource {
    private int slice;
    private int position;

    @Override
    public void read(byte[] into, int offset, int length) throws IOException {
      for (int done = 0; done < length; ) {
        if (lease.isReleased()) {
          throw new IOException("the shuffle has been closed");
        }
        if (slice == lease.slices.size()) {
          throw RunReader.corrupt();
        }
        ByteBuffer bytes = lease.slices.get(slice);
        int count = Math.min(length - done, bytes.capacity() - position);
        bytes.get(position, into, offset + done, count);
        done += count;
        position += count;
        if (position == bytes.capacity()) {
          slice++;
          position = 0;
        }
      }
    }

    @Override
    public void close() {}
  }
}
