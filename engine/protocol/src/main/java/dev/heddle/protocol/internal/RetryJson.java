package dev.heddle.protocol.internal;

import dev.heddle.protocol.RetryPolicy;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A retry policy, in a launch context and in a node's records. */
public final class RetryJson {
  private static final List<String> FIELDS = List.of("retries", "interval-ms", "exit-codes");

  private RetryJson() {}

  public static JsonObject write(RetryPolicy policy) {
    return JsonObject.of("retries", policy.retries())
        .put("interval-ms", policy.interval().toMillis())
        .put("exit-codes", List.copyOf(policy.exitCodes()));
  }

  /** An empty object means never. */
  public static RetryPolicy read(JsonObject json) {
    if (json.fields().isEmpty()) {
      return RetryPolicy.NEVER;
    }
    if (!FIELDS.containsAll(json.fields().keySet()) || !json.has("retries")) {
      throw new IllegalArgumentException(
          "a retry policy has the fields " + FIELDS + ", of which it needs the first");
    }
    if (!(json.fields().getOrDefault("exit-codes", List.of()) instanceof List<?> listed)) {
      throw new IllegalArgumentException("'exit-codes' must be a list of numbers");
    }
    Set<Integer> codes = new HashSet<>();
    for (Object code : listed) {
      codes.add(JsonObject.of("exit-codes", code).intValue("exit-codes", 0));
    }
    int retries = json.intValue("retries", 0);
    Duration interval = Duration.ofMillis(json.longValue("interval-ms", 0));
    return codes.isEmpty()
        ? RetryPolicy.always(retries, interval)
        : RetryPolicy.onExitCodes(codes, retries, interval);
  }
}
