package dev.heddle.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Containers' files and logs, and the services that outlive containers. */
public final class FileSettings {
  static final SettingGroup GROUP = new SettingGroup("Files, logs and auxiliary services");

  public static final Setting<Integer> CACHE_MB =
      GROUP.declare(
          "yarn.nodemanager.localizer.cache.target-size-mb",
          ValueType.integer(0),
          "10240",
          "The size above which a node drops the cached files that no container is using.");

  public static final Setting<Integer> MAX_RESOURCE_MB =
      GROUP.declare(
          "heddle.nodemanager.localizer.max-resource-mb",
          ValueType.integer(1),
          "20480",
          "The largest file that a node fetches, and the most that one archive may expand to.");

  public static final Setting<Integer> FETCH_THREADS =
      GROUP.declare(
          "yarn.nodemanager.localizer.fetch.thread-count",
          ValueType.integer(1),
          "4",
          "How many files a node fetches at once for each application.");

  public static final Setting<Duration> FETCH_TIMEOUT =
      GROUP.declare(
          "heddle.nodemanager.localizer.timeout-ms",
          ValueType.millis(1),
          "60000",
          "How long a server may stay silent before a fetch from it fails.");

  public static final Setting<Path> RM_FILES_DIR =
      GROUP.declare(
          "heddle.resourcemanager.files-dir",
          ValueType.path(),
          "${hadoop.tmp.dir}/rm-files",
          "Where the ResourceManager keeps staged files and gathered logs.");

  public static final Setting<Integer> STAGING_MB =
      GROUP.declare(
          "heddle.resourcemanager.staging.max-mb",
          ValueType.integer(0),
          "20480",
          "The most that the ResourceManager holds of the files that clients upload for their applications.");

  public static final Setting<Integer> LOG_FILE_MB =
      GROUP.declare(
          "heddle.nodemanager.log.max-file-mb",
          ValueType.integer(0),
          "512",
          "The most that is kept of one log file: its start and its end; 0 for no limit.");

  public static final Setting<Boolean> GATHER_LOGS =
      GROUP.declare(
          "yarn.log-aggregation-enable",
          ValueType.flag(),
          "true",
          "Whether nodes send an application's logs to the ResourceManager when it ends.");

  public static final Setting<Long> GATHERED_RETAIN_SECONDS =
      GROUP.declare(
          "yarn.log-aggregation.retain-seconds",
          ValueType.longInteger(-1),
          "604800",
          "How long gathered logs are kept; -1 for as long as there is room.");

  public static final Setting<Integer> GATHERED_MB =
      GROUP.declare(
          "heddle.resourcemanager.gathered-logs.max-mb",
          ValueType.integer(1),
          "20480",
          "The room for gathered logs. The oldest go first, and one application may take a quarter.");

  public static final Setting<List<String>> AUX_SERVICES =
      GROUP.declare(
          "yarn.nodemanager.aux-services",
          new ValueType<>("name", FileSettings::serviceName).list(),
          "",
          "The auxiliary services to load. `yarn.nodemanager.aux-services.NAME.class` may name each one's class.");

  public static final Setting<Duration> AUX_SERVICE_TIMEOUT =
      GROUP.declare(
          "heddle.nodemanager.aux-services.timeout-ms",
          ValueType.millis(1),
          "20000",
          "How long an auxiliary service may take over one call, its start included.");

  private FileSettings() {}

  /** The key that may name an auxiliary service's class. */
  public static String serviceClassKey(String service) {
    return AUX_SERVICES.key() + "." + service + ".class";
  }

  /** The name becomes part of a variable's and of a folder's. */
  private static String serviceName(String text) {
    if (!text.matches("[A-Za-z_][A-Za-z0-9_]{0,99}")) {
      throw new IllegalArgumentException(
          "must be names of letters, digits and underscores that start with no digit, such as"
              + " mapreduce_shuffle");
    }
    return text;
  }
}
