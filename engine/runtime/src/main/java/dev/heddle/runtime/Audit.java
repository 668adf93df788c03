package dev.heddle.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.JsonObject;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The audit log: a line of JSON for each change that is asked for, and for each refusal. */
public final class Audit {
  private static final Logger log = LoggerFactory.getLogger(Audit.class);
  private static final int REFUSALS_PER_SECOND = 100;
  private static final int LONGEST_VALUE = 512;
  private static final RateLimit REFUSALS = new RateLimit(REFUSALS_PER_SECOND, System::nanoTime);
  private static final AtomicLong LEFT_OUT = new AtomicLong();

  private Audit() {}

  /** Records a call that was let in, whatever came of it. No field may hold a secret. */
  public static void record(Map<String, Object> fields) {
    if (!log.isInfoEnabled()) {
      return;
    }
    JsonObject line = JsonObject.of("version", 1).put("time", Instant.now().toString());
    fields.forEach(
        (name, value) -> line.put(name, value instanceof Number ? value : cut(value.toString())));
    long leftOut = LEFT_OUT.getAndSet(0);
    line.put("refusalsLeftOut", leftOut == 0 ? null : leftOut);
    log.info("{}", new String(Json.bytes(line), UTF_8));
  }

  /** Records a refusal. A flood of them is counted, so that it cannot push the rest out. */
  public static void refusal(Map<String, Object> fields) {
    if (REFUSALS.admit(Audit.class)) {
      record(fields);
    } else {
      LEFT_OUT.incrementAndGet();
    }
  }

  private static String cut(String text) {
    return text.length() <= LONGEST_VALUE ? text : text.substring(0, LONGEST_VALUE) + "...";
  }
}
