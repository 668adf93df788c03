package dev.heddle.config;

import java.time.Duration;
import java.util.Optional;

/** The settings of {@code heddle mr}. Collectors and shuffles read further ones of their own. */
public final class JobSettings {
  static final SettingGroup GROUP = new SettingGroup("MapReduce jobs");

  /** The settings that maps and reducers each have. */
  public record PhaseKeys(
      Setting<Optional<Integer>> memoryMb,
      Setting<Integer> vcores,
      Setting<String> javaOptions,
      Setting<Integer> attempts,
      Setting<Integer> runningLimit) {}

  public static final Setting<String> COLLECTOR =
      GROUP.declare(
          "heddle.mapreduce.collector",
          ValueType.text(),
          "radix",
          "The name of the collector that sorts the maps' output.");

  public static final Setting<String> SHUFFLE =
      GROUP.declare(
          "heddle.mapreduce.shuffle",
          ValueType.text(),
          "pull",
          "The name of the shuffle that carries it to the reducers.");

  public static final Setting<String> NAME =
      GROUP.declare(
          "mapreduce.job.name",
          ValueType.text(),
          "",
          "The application's name; if unset, the command's.");

  public static final Setting<String> QUEUE =
      GROUP.declare(
          "mapreduce.job.queuename",
          ValueType.text(),
          "",
          "The queue; if unset, where the cluster's rules put the job.");

  public static final Setting<Optional<Integer>> REDUCERS =
      GROUP.declare(
          "mapreduce.job.reduces",
          ValueType.integer(0).optional(),
          "",
          "The number of reducers; if unset, one for each 128 MiB of input, up to four for each of the cluster's vcores.");

  public static final Setting<Optional<Integer>> MAP_COUNT =
      GROUP.declare(
          "mapreduce.job.maps",
          ValueType.integer(1).optional(),
          "",
          "The number of `teragen`'s maps. Other jobs have one for each split.");

  public static final Setting<Optional<Long>> SPLIT_BYTES =
      GROUP.declare(
          "mapreduce.input.fileinputformat.split.maxsize",
          ValueType.longInteger(1).optional(),
          "",
          "The bytes of input for each map; if unset, an even share for each worker, from 8 to 128 MiB.");

  public static final Setting<Optional<Integer>> SORT_MB =
      GROUP.declare(
          "mapreduce.task.io.sort.mb",
          ValueType.integer(1).optional(),
          "",
          "The collector's memory; if unset, 1.75 times a split, but from 32 to a third of the heap's size or 1024.");

  public static final Setting<Duration> TASK_TIMEOUT =
      GROUP.declare(
          "mapreduce.task.timeout",
          ValueType.millis(0),
          "600000",
          "How long a task may read and write nothing before it fails; 0 for no limit.");

  public static final PhaseKeys MAPS = phase("map", "map");
  public static final PhaseKeys REDUCES = phase("reduce", "reducer");

  public static final Setting<String> TASK_OPTIONS =
      GROUP.declare(
          "mapred.child.java.opts",
          ValueType.text(),
          "",
          "JVM options for maps and reducers that have none of their own.");

  public static final Setting<Integer> MASTER_MB =
      GROUP.declare(
          "yarn.app.mapreduce.am.resource.mb",
          ValueType.integer(1),
          "512",
          "The memory of the ApplicationMaster's container.");

  public static final Setting<String> MASTER_OPTIONS =
      GROUP.declare("yarn.app.mapreduce.am.command-opts", ValueType.text(), "", "Its JVM options.");

  public static final Setting<Optional<Integer>> MASTER_ATTEMPTS =
      GROUP.declare(
          "mapreduce.am.max-attempts",
          ValueType.integer(1).optional(),
          "",
          "How often it may be tried; if unset, as often as the cluster allows.");

  private JobSettings() {}

  /** Whether the key is one of these. */
  public static boolean declares(String key) {
    return GROUP.settings.stream().anyMatch(setting -> setting.key().equals(key));
  }

  /** The key under which a setting that was typed with an old name is kept. */
  public static String currentName(String typed) {
    return PropertyTable.currentName(typed.strip());
  }

  private static PhaseKeys phase(String word, String task) {
    String prefix = "mapreduce." + word;
    return new PhaseKeys(
        GROUP.declare(
            prefix + ".memory.mb",
            ValueType.detectable(),
            "-1",
            "The memory of a " + task + "'s container; -1 for 1024."),
        GROUP.declare(prefix + ".cpu.vcores", ValueType.integer(0), "1", "Its vcores."),
        GROUP.declare(
            prefix + ".java.opts",
            ValueType.text(),
            "",
            "Its JVM options. Without `-Xmx`, the heap is 80% of the container."),
        GROUP.declare(
            prefix + ".maxattempts",
            ValueType.integer(1),
            "4",
            "How often a " + task + " may fail before the job does."),
        GROUP.declare(
            "mapreduce.job.running." + word + ".limit",
            ValueType.integer(-1),
            "0",
            "How many "
                + task
                + "s may run at once; 0 for as many as the cluster has vcores for."));
  }
}
