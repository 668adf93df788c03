package dev.heddle.sort.hadoop;

import dev.heddle.spi.sort.PartitionedWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.function.LongConsumer;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.io.compress.CodecPool;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionOutputStream;
import org.apache.hadoop.io.compress.Compressor;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.SpillRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes a map's output in Hadoop's IFile format, a block at a time, where Hadoop's own writer goes
 * through five streams for each field. Each partition is a segment:
 *
 * <pre>
 * compressed( (key length, value length, key, value)*, -1, -1 ), CRC-32 of those stored bytes
 * </pre>
 */
final class IFileWriter implements PartitionedWriter, Closeable {
  static final int BLOCK_BYTES = 128 << 10;

  private static final byte[] END_MARKER = {-1, -1};

  private final FSDataOutputStream file;
  private final int partitions;
  private final Framing framing;
  private final @Nullable CompressionCodec codec;
  private final @Nullable Compressor compressor;
  private final LongConsumer progress;
  private final SpillRecord index;
  private final CRC32 checksum = new CRC32();
  private final OutputStream checked;
  private final byte[] block = new byte[BLOCK_BYTES];
  private int blockLength;
  private long records;

  /** Before compression. */
  private long rawBytes;

  // The open segment.
  private int partition = -1;
  private OutputStream segment;
  private long segmentStart;
  private long segmentRawStart;

  /**
   * @param progress is told now and then how many bytes have been written, before compression
   */
  IFileWriter(
      FSDataOutputStream file,
      int partitions,
      Framing framing,
      @Nullable CompressionCodec codec,
      LongConsumer progress) {
    this.file = file;
    this.partitions = partitions;
    this.framing = framing;
    this.progress = progress;
    index = new SpillRecord(partitions);
    checked =
        new CheckedOutputStream(file, checksum) {
          @Override
          public void flush() {
            // A codec flushes at every segment's end, and most may be tiny.
          }
        };
    segment = checked;
    // Hadoop's reader takes a codec with no compressor to mean no compression.
    compressor = codec == null ? null : CodecPool.getCompressor(codec);
    this.codec = compressor == null ? null : codec;
  }

  @Override
  public void startPartition(int next) throws IOException {
    while (partition < next) {
      if (partition >= 0) {
        endSegment();
      }
      if (++partition < partitions) {
        startSegment();
      }
    }
  }

  private void startSegment() throws IOException {
    segmentStart = file.getPos();
    segmentRawStart = rawBytes;
    checksum.reset();
    if (codec != null && compressor != null) {
      compressor.reset();
      segment = codec.createOutputStream(checked, compressor);
    }
  }

  private void endSegment() throws IOException {
    flush();
    // On its own, because a block codec adds an empty block if its last write is a large one.
    segment.write(END_MARKER);
    rawBytes += END_MARKER.length;
    if (segment instanceof CompressionOutputStream compressed) {
      compressed.finish();
    }
    file.write(ByteBuffer.allocate(Integer.BYTES).putInt((int) checksum.getValue()).array());
    index.putIndex(
        new IndexRecord(segmentStart, rawBytes - segmentRawStart, file.getPos() - segmentStart),
        partition);
  }

  @Override
  public void write(
      byte[] key, int keyOffset, int keyLength, byte[] value, int valueOffset, int valueLength)
      throws IOException {
    if (BLOCK_BYTES - blockLength < 3 * Framing.MAX_BYTES) {
      flush();
    }
    int position = Framing.putVariable(block, blockLength, framing.sizeFor(keyLength) + keyLength);
    position = Framing.putVariable(block, position, valueLength);
    blockLength = framing.put(block, position, keyLength);
    put(key, keyOffset, keyLength);
    put(value, valueOffset, valueLength);
    records++;
  }

  private void put(byte[] source, int offset, int length) throws IOException {
    while (length > BLOCK_BYTES - blockLength) {
      int part = BLOCK_BYTES - blockLength;
      System.arraycopy(source, offset, block, blockLength, part);
      blockLength = BLOCK_BYTES;
      flush();
      offset += part;
      length -= part;
    }
    System.arraycopy(source, offset, block, blockLength, length);
    blockLength += length;
  }

  private void flush() throws IOException {
    segment.write(block, 0, blockLength);
    rawBytes += blockLength;
    blockLength = 0;
    progress.accept(rawBytes);
  }

  /** Ends every partition, and returns the index. */
  SpillRecord finish() throws IOException {
    startPartition(partitions);
    return index;
  }

  long records() {
    return records;
  }

  long fileBytes() {
    return file.getPos();
  }

  @Override
  public void close() throws IOException {
    CodecPool.returnCompressor(compressor);
    file.close();
  }
}
