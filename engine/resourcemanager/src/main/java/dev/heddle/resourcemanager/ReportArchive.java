package dev.heddle.resourcemanager;

import dev.heddle.config.Printable;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.internal.AttemptReport;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.ReportJson;
import dev.heddle.runtime.Halt;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import net.openhft.chronicle.map.ChronicleMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ended applications' diagnostics and attempts, off the heap in a Chronicle Map. The ledger has
 * them too, so the map is not persisted. It takes a second or two to open, which it does in the
 * background when first needed; until then, and for a report that does not fit, the caller keeps
 * its own copy.
 *
 * <p>A value is the length of the diagnostics, those in UTF-8, and the attempts in JSON. So a list
 * of applications parses nothing.
 */
final class ReportArchive implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(ReportArchive.class);
  private static final int TYPICAL_BYTES = 2048;
  private static final int MOST_BYTES = 64 << 10;

  private final int capacity;
  private @Nullable ChronicleMap<Integer, byte[]> map;
  private boolean opening;
  private boolean closed;

  ReportArchive(int capacity) {
    this.capacity = capacity;
  }

  /** Returns at once. */
  synchronized boolean isOpen() {
    if (!opening) {
      opening = true;
      Halt.threads("rm-archive").newThread(this::open).start();
    }
    return map != null;
  }

  /** Returns whether it took them. */
  synchronized boolean put(ApplicationId id, String diagnostics, List<AttemptReport> attempts) {
    byte[] text = diagnostics.getBytes(StandardCharsets.UTF_8);
    byte[] json = Json.bytes(ReportJson.writeAttempts(attempts));
    byte[] value =
        ByteBuffer.allocate(Integer.BYTES + text.length + json.length)
            .putInt(text.length)
            .put(text)
            .put(json)
            .array();
    if (map == null || value.length > MOST_BYTES) {
      return false;
    }
    try {
      map.put(id.id(), value);
      return true;
    } catch (IllegalStateException | IllegalArgumentException full) {
      return false;
    }
  }

  String diagnostics(ApplicationId id) {
    byte[] value = get(id);
    return new String(
        value, Integer.BYTES, ByteBuffer.wrap(value).getInt(), StandardCharsets.UTF_8);
  }

  List<AttemptReport> attempts(ApplicationId id) {
    byte[] value = get(id);
    int from = Integer.BYTES + ByteBuffer.wrap(value).getInt();
    return ReportJson.readAttempts(Json.parse(Arrays.copyOfRange(value, from, value.length)));
  }

  private synchronized byte[] get(ApplicationId id) {
    if (map == null) {
      throw new HeddleException(HeddleException.Kind.UNAVAILABLE, "the ResourceManager is closing");
    }
    return Objects.requireNonNull(map.get(id.id()));
  }

  synchronized void remove(ApplicationId id) {
    if (map != null) {
      map.remove(id.id());
    }
  }

  synchronized int size() {
    return map == null ? 0 : map.size();
  }

  @Override
  public synchronized void close() {
    closed = true;
    opening = true;
    if (map != null) {
      map.close();
      map = null;
    }
  }

  private void open() {
    System.setProperty("chronicle.analytics.disable", "true");
    System.setProperty("chronicle.announcer.disable", "true");
    try {
      opened(
          ChronicleMap.of(Integer.class, byte[].class)
              .name("reports")
              .entries(Math.min(Math.max(capacity, 1024), 100_000))
              .averageValueSize(TYPICAL_BYTES)
              .maxBloatFactor(10)
              .create());
    } catch (RuntimeException | LinkageError | AssertionError e) {
      log.warn(
          "Ended applications stay on the heap, because Chronicle Map did not open. It needs a whole JDK: {}",
          Printable.line(e.toString()));
    }
  }

  private synchronized void opened(ChronicleMap<Integer, byte[]> opened) {
    if (closed) {
      opened.close();
    } else {
      map = opened;
    }
  }
}
