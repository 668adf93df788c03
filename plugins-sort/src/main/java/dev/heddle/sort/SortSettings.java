package dev.heddle.sort;

import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.PluginSettings;
import java.util.Optional;

/** The job's settings that the collectors honour, under Hadoop's names. */
record SortSettings(double spillShare, int mergeFactor, int minSpillsToCombine, int maxSpills) {
  static final String SPILL_SHARE = "mapreduce.map.sort.spill.percent";
  static final String MERGE_FACTOR = "mapreduce.task.io.sort.factor";
  static final String MIN_SPILLS_TO_COMBINE = "mapreduce.map.combine.minspills";
  static final String MAX_SPILLS = "mapreduce.task.spill.files.count.limit";

  static SortSettings read(PluginSettings settings) {
    int maxSpills = whole(settings, MAX_SPILLS, -1, -1);
    return new SortSettings(
        settings.get(SPILL_SHARE).map(SortSettings::share).orElse(0.8),
        whole(settings, MERGE_FACTOR, 2, Budget.MAX_FAN_IN),
        whole(settings, MIN_SPILLS_TO_COMBINE, 0, 3),
        maxSpills < 0 ? Integer.MAX_VALUE : maxSpills);
  }

  private static double share(String text) {
    double share;
    try {
      share = Double.parseDouble(text);
    } catch (NumberFormatException e) {
      share = Double.NaN;
    }
    if (share > 0 && share <= 1) {
      return share;
    }
    throw new InvalidSettingException(
        SPILL_SHARE, "\"" + text + "\" is not a fraction above 0 and at most 1, such as 0.8");
  }

  private static int whole(PluginSettings settings, String key, int least, int otherwise) {
    Optional<String> text = settings.get(key);
    int value;
    try {
      value = text.map(Integer::parseInt).orElse(otherwise);
    } catch (NumberFormatException e) {
      value = Integer.MIN_VALUE;
    }
    if (value >= least) {
      return value;
    }
    throw new InvalidSettingException(
        key,
        "\"%s\" is not a whole number from %d to %d"
            .formatted(text.orElseThrow(), least, Integer.MAX_VALUE));
  }
}
