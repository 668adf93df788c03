package dev.heddle.resourcemanager;

import dev.heddle.config.Printable;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.internal.AttemptReport;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ReportJson;
import dev.heddle.runtime.Halt;
import java.util.List;
import java.util.Objects;
import net.openhft.chronicle.map.ChronicleMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ended applications' reports, off the heap in a Chronicle Map. The ledger has them too, so the map
 * is not persisted. It takes a second or two to open, which it does in the background when first
 * needed; until then, and for a report that does not fit, the caller keeps its own copy.
 */
final class ReportArchive implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(ReportArchive.class);
  private static final int TYPICAL_BYTES = 2048;
  private static final int MOST_BYTES = 64 << 10;

  /** An application's last report, and those of its attempts. */
  record Reports(ApplicationReport application, List<AttemptReport> attempts) {}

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
  synchronized boolean put(Reports reports) {
    ApplicationReport report = reports.application;
    byte[] value =
        Json.bytes(
            ReportJson.writeAttempts(reports.attempts)
                .put("app", ReportJson.write(report, report.finishTime())));
    if (map == null || value.length > MOST_BYTES) {
      return false;
    }
    try {
      map.put(report.id().id(), value);
      return true;
    } catch (IllegalStateException | IllegalArgumentException full) {
      return false;
    }
  }

  synchronized Reports get(ApplicationId id) {
    if (map == null) {
      throw new HeddleException(HeddleException.Kind.UNAVAILABLE, "the ResourceManager is closing");
    }
    JsonObject json = Json.parse(Objects.requireNonNull(map.get(id.id())));
    return new Reports(
        ReportJson.readApplication(json.object("app")), ReportJson.readAttempts(json));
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
