package dev.heddle.policies;

import dev.heddle.spi.PluginSettings;
import java.time.Duration;

/** How long an ask holds out for the hosts that it names, and then for their racks. */
record LocalityWait(Duration hosts, Duration racks) {
  private static final long DEFAULT_MILLIS = 1_000;
  private static final long MAX_MILLIS = Duration.ofDays(1).toMillis();

  static LocalityWait read(PluginSettings settings) {
    return new LocalityWait(
        millis(settings, "heddle.scheduler.host-wait-ms"),
        millis(settings, "heddle.scheduler.rack-wait-ms"));
  }

  private static Duration millis(PluginSettings settings, String key) {
    return Duration.ofMillis(
        Math.round(Numbers.read(settings, key, 0, MAX_MILLIS).orElse(DEFAULT_MILLIS)));
  }
}
