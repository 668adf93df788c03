package dev.heddle.shuffle.serve;

import dev.heddle.shuffle.format.Values;
import dev.heddle.spi.PluginSettings;
import org.jspecify.annotations.Nullable;

/**
 * A node's settings for its shuffle server.
 *
 * @param port 0 for a free one
 */
public record ServerSettings(
    int port,
    int threads,
    int maxConnections,
    int cachedFiles,
    long cachedIndexBytes,
    @Nullable ShuffleTls tls) {
  static final String MAX_CONNECTIONS = "heddle.shuffle.max-connections";

  /** Stock reducers take no notice of the cluster's HTTP policy, so nor may their server. */
  public static ServerSettings read(PluginSettings settings, String portKey, Layout layout) {
    boolean tls =
        Values.asksForTls(settings)
            || (layout == Layout.HEDDLE
                && settings.get("yarn.http.policy").orElse("").equalsIgnoreCase("HTTPS_ONLY"));
    int threads = Values.integer(settings, "heddle.shuffle.threads", 0, 0, 1024);
    return new ServerSettings(
        Values.integer(settings, portKey, 0, 0, 65_535),
        // More than the cores, as a thread waits while the disk reads.
        threads > 0 ? threads : Math.min(32, 2 * Runtime.getRuntime().availableProcessors()),
        Values.integer(settings, MAX_CONNECTIONS, 1024, 1, 1_000_000),
        Values.integer(settings, "heddle.shuffle.cache.files", 2048, 0, 1_000_000),
        (long) Values.integer(settings, "heddle.shuffle.cache.index-mb", 32, 0, 1_000_000) << 20,
        tls ? new ShuffleTls(settings) : null);
  }
}
