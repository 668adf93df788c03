package dev.heddle.config;

/** The built-in shuffle services. As plugins, they read these keys for themselves. */
public final class ShuffleSettings {
  /** The service that Heddle's own MapReduce needs on each node. */
  public static final String SERVICE = "heddle_shuffle";

  static final SettingGroup GROUP = new SettingGroup("The shuffle services");

  static {
    declare(
        "heddle.shuffle.port",
        0,
        "0",
        "The port of `heddle_shuffle`. With 0 the node picks a free one, and keeps it over restarts.");
    declare("mapreduce.shuffle.port", 0, "0", "The same for `mapreduce_shuffle`.");
    declare(
        "heddle.shuffle.threads",
        0,
        "0",
        "The threads that send map output. 0 gives twice the cores, up to 32.");
    declare(
        "heddle.shuffle.max-connections",
        1,
        "1024",
        "The most reducers served at once, each with 128 KiB. One job may have three quarters; the rest wait.");
    declare("heddle.shuffle.cache.files", 0, "2048", "The most map outputs that are kept open.");
    declare("heddle.shuffle.cache.index-mb", 0, "32", "The room for their indexes.");
  }

  private ShuffleSettings() {}

  private static void declare(String key, int least, String unset, String description) {
    GROUP.declare(key, ValueType.integer(least), unset, description);
  }
}
