package dev.heddle.shuffle.format;

import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.PluginSettings;

/** Reads the shuffle's settings. */
public final class Values {
  private static final String TLS = "mapreduce.shuffle.ssl.enabled";

  private Values() {}

  public static int integer(PluginSettings settings, String key, int unset, int least, int most) {
    String text = settings.get(key).orElse("");
    if (text.isEmpty()) {
      return unset;
    }
    if (text.matches("[+-]?[0-9]{1,18}")) {
      long value = Long.parseLong(text);
      if (value >= least && value <= most) {
        return (int) value;
      }
    }
    throw new InvalidSettingException(key, "must be a whole number from " + least + " to " + most);
  }

  public static boolean flag(PluginSettings settings, String key) {
    String text = settings.get(key).orElse("");
    if (!text.isEmpty() && !text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
      throw new InvalidSettingException(key, "must be true or false");
    }
    return text.equalsIgnoreCase("true");
  }

  public static boolean asksForTls(PluginSettings settings) {
    return flag(settings, TLS);
  }

  /** A stock job tells its reducers only a port, and no certificate by which to know the server. */
  public static void refuseTls(PluginSettings settings) {
    if (flag(settings, TLS)) {
      throw new InvalidSettingException(
          TLS,
          "Heddle's consumer does not encrypt for stock jobs; unset this, or use Hadoop's consumer");
    }
  }
}
