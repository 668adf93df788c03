package dev.heddle.transport.store;

import static io.aeron.protocol.DataHeaderFlyweight.HEADER_LENGTH;
import static io.aeron.protocol.DataHeaderFlyweight.SESSION_ID_FIELD_OFFSET;
import static io.aeron.protocol.DataHeaderFlyweight.TERM_OFFSET_FIELD_OFFSET;
import static io.aeron.protocol.HeaderFlyweight.HDR_TYPE_PAD;
import static io.aeron.protocol.HeaderFlyweight.TYPE_FIELD_OFFSET;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.aeron.archive.ArchiveTool;
import io.aeron.cluster.RecordingLog;
import io.aeron.logbuffer.FrameDescriptor;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.agrona.BitUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks Aeron's recording of the log before Aeron sees it, and cuts off a write that was torn. */
final class LogFiles {
  static final int SEGMENT_BYTES = 1 << 20;
  static final String CATALOG = "archive.catalog";

  private static final Logger LOG = LoggerFactory.getLogger(LogFiles.class);
  private static final Pattern SEGMENT = Pattern.compile("\\d{1,18}-(\\d{1,18})\\.rec");

  private LogFiles() {}

  /** By the position at which each begins. */
  static NavigableMap<Long, Path> segments(Path data) throws IOException {
    NavigableMap<Long, Path> segments = new TreeMap<>();
    for (Path file : StoreFiles.list(data.resolve(StoreFolder.LOG))) {
      Matcher name = SEGMENT.matcher(file.getFileName().toString());
      if (name.matches()) {
        segments.put(Long.parseLong(name.group(1)), file);
      }
    }
    return segments;
  }

  static long segmentStart(long position) {
    return position & -SEGMENT_BYTES;
  }

  /**
   * Returns the position at which the log ends.
   *
   * @param from the snapshot's position
   * @throws Damage if something committed is missing, in which case nothing has been changed
   */
  static long repair(Path data, long from) throws IOException {
    long committed = Math.max(from, CommitMark.read(data));
    NavigableMap<Long, Path> segments = segments(data);
    long end = segmentStart(from);
    byte[] bytes = {};
    for (long start = end; end == start && segments.containsKey(start); start += SEGMENT_BYTES) {
      bytes = Arrays.copyOf(Files.readAllBytes(segments.get(start)), SEGMENT_BYTES);
      end += soundBytes(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));
    }
    if (end < committed) {
      throw new Damage(
          "its log is missing or unreadable from position %d, and was committed up to %d"
              .formatted(end, committed));
    }
    if (committed > 0) {
      checkTerms(data, segments);
    }
    int offset = (int) (end - segmentStart(end));
    Path last = segments.get(segmentStart(end));
    Collection<Path> beyond = segments.tailMap(end, false).values();
    if (last != null
        && (!beyond.isEmpty()
            || Arrays.mismatch(
                    bytes, offset, SEGMENT_BYTES, new byte[SEGMENT_BYTES], offset, SEGMENT_BYTES)
                >= 0)) {
      LOG.info("Discarding an unfinished write at position {} of the log", end);
      for (Path segment : beyond) {
        Files.delete(segment);
      }
      try (RandomAccessFile file = new RandomAccessFile(last.toFile(), "rw")) {
        file.setLength(offset);
        file.setLength(SEGMENT_BYTES);
        file.getFD().sync();
      }
      recomputeCatalog(data);
    }
    return end;
  }

  /** Aeron would take a missing list of terms, or a missing catalog, for a new cluster. */
  private static void checkTerms(Path data, NavigableMap<Long, Path> segments) throws IOException {
    long recording;
    try (RecordingLog terms = new RecordingLog(data.resolve(StoreFolder.TERMS).toFile(), false)) {
      recording = terms.findLastTermRecordingId();
    } catch (Exception e) {
      throw new Damage("its list of terms is missing or unreadable");
    }
    if (segments.isEmpty()
        || !segments.lastEntry().getValue().getFileName().toString().startsWith(recording + "-")) {
      throw new Damage("its list of terms does not name its log");
    }
    Path catalog = data.resolve(StoreFolder.LOG).resolve(CATALOG);
    if (Files.notExists(catalog) || Files.size(catalog) == 0) {
      throw new Damage("its log's catalog is missing");
    }
  }

  /** How much of a segment is whole frames. Aeron keeps each one's checksum as its session id. */
  private static int soundBytes(ByteBuffer segment) {
    CRC32C checksum = new CRC32C();
    int at = 0;
    while (at < SEGMENT_BYTES) {
      int length = segment.getInt(at);
      if (length < HEADER_LENGTH
          || length > SEGMENT_BYTES - at
          || segment.getInt(at + TERM_OFFSET_FIELD_OFFSET) != at % Engine.TERM_BYTES) {
        break;
      }
      int aligned = BitUtil.align(length, FrameDescriptor.FRAME_ALIGNMENT);
      if (segment.getShort(at + TYPE_FIELD_OFFSET) == HDR_TYPE_PAD) {
        if ((at + aligned) % Engine.TERM_BYTES != 0) {
          break;
        }
      } else {
        checksum.reset();
        checksum.update(segment.slice(at + HEADER_LENGTH, aligned - HEADER_LENGTH));
        if ((int) checksum.getValue() != segment.getInt(at + SESSION_ID_FIELD_OFFSET)) {
          break;
        }
      }
      at += aligned;
    }
    return at;
  }

  private static void recomputeCatalog(Path data) {
    PrintStream quiet = new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);
    try {
      if (ArchiveTool.verify(
          quiet, data.resolve(StoreFolder.LOG).toFile(), Set.of(), null, file -> true)) {
        return;
      }
    } catch (Exception e) {
      LOG.debug("Cannot verify the archive", e);
    }
    throw new Damage("its log does not match its catalog");
  }
}
