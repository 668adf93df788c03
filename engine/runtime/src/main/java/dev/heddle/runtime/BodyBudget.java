package dev.heddle.runtime;

import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import java.util.HashMap;
import java.util.Map;

/** Bounds the memory that one caller's requests hold while their bodies arrive. */
final class BodyBudget {
  static final long BYTES_PER_CALLER = 4L * HttpService.MAX_BODY_BYTES;

  private final Map<Object, Long> held = new HashMap<>();

  /** Throws, having taken nothing, if that would be too much. */
  synchronized void take(Object caller, long bytes) {
    long total = held.getOrDefault(caller, 0L) + bytes;
    if (total > BYTES_PER_CALLER) {
      throw new HeddleException(
          Kind.UNAVAILABLE,
          "this caller has its limit of %d MiB of requests under way; try again shortly"
              .formatted(BYTES_PER_CALLER >> 20));
    }
    held.put(caller, total);
  }

  synchronized void release(Object caller, long bytes) {
    held.computeIfPresent(caller, (key, total) -> total == bytes ? null : total - bytes);
  }
}
