package dev.heddle.shuffle.fetch;

import dev.heddle.shuffle.format.Values;
import dev.heddle.spi.PluginSettings;

/**
 * A job's settings for fetching.
 *
 * @param retryMillis how long a service may fail, the time that it hung included, before its
 *     outputs are given up
 */
public record FetchSettings(int fetchers, int connectMillis, int readMillis, int retryMillis) {
  private static final String PREFIX = "mapreduce.reduce.shuffle.";
  private static final int MAX = Integer.MAX_VALUE;

  public static FetchSettings read(PluginSettings settings) {

    int read = timeout(settings, "read", 60_000);
    return new FetchSettings(
        Values.integer(settings, PREFIX + "parallelcopies", 5, 1, 1024),
        timeout(settings, "connect", read),
        read,
        Values.integer(
            settings, PREFIX + "fetch.retry.timeout-ms", Math.min(30_000, read), 0, MAX));
  }

  /** As in Hadoop, 0 is for ever. */
  private static int timeout(PluginSettings settings, String what, int unset) {
    int millis = Values.integer(settings, PREFIX + what + ".timeout", unset, 0, MAX);
    return millis == 0 ? MAX : millis;
  }
}
