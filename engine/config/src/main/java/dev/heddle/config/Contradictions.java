package dev.heddle.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds settings that are each valid, but that work against each other. */
final class Contradictions {
  private static final Pattern HEAP = Pattern.compile("-Xmx([0-9]{1,15})([kKmMgGtT]?)(?!\\S)");
  private static final String ANY_TASK_OPTIONS = "mapred.child.java.opts";

  private final Config config;
  private final List<String> found = new ArrayList<>();

  private Contradictions(Config config) {
    this.config = config;
  }

  static List<String> in(Config config) {
    Contradictions contradictions = new Contradictions(config);
    try {
      contradictions.find();
    } catch (ConfigException e) {
      // A value that cannot be read contradicts nothing, and is an error of its own.
    }
    return contradictions.found;
  }

  private void find() {
    String ids = HaSettings.IDS.key();
    HaSettings.wrongCount(config).ifPresent(why -> found.add(config.where(ids) + ids + " " + why));
    List<ResourceType> types = ResourceType.all(config);
    ResourceType memory = types.get(0);
    againstNode(memory, NodeSettings.MEMORY_MB, SchedulerSettings.MINIMUM_MB);
    againstNode(types.get(1), NodeSettings.VCORES, SchedulerSettings.MINIMUM_VCORES);
    for (String task : List.of("mapreduce.map.", "mapreduce.reduce.")) {
      String options = task + "java.opts";
      task(task + "memory.mb", config.isSet(options) ? options : ANY_TASK_OPTIONS, memory);
    }
    task("yarn.app.mapreduce.am.resource.mb", "yarn.app.mapreduce.am.command-opts", memory);
  }

  private void againstNode(
      ResourceType type, Setting<Optional<Integer>> offer, Setting<Integer> minimum) {
    int offered = config.get(offer).orElse(Integer.MAX_VALUE);
    String node = " is above what a node offers, " + offered + " (" + offer + "), so ";
    if (type.minimum() > offered) {
      String key = config.isSet(minimum) ? minimum.key() : offer.key();
      add(key, "the minimum allocation, " + type.minimum() + "," + node + "no container fits");
    } else if (type.maximum() > offered && config.isSet(type.maximumKey())) {
      add(type.maximumKey(), type.maximum() + node + "the largest requests would wait for ever");
    }
  }

  private void task(String sizeKey, String optionsKey, ResourceType memory) {
    String text = config.text(sizeKey).orElse("");
    if (!text.matches("[0-9]{1,15}")) {
      return;
    }
    long size = Long.parseLong(text);
    if (size > memory.maximum()) {
      add(
          sizeKey,
          size
              + " is above the maximum allocation, "
              + memory.maximum()
              + " ("
              + memory.maximumKey()
              + "), and would be refused");
    }
    // The JVM obeys the last one.
    double heapMb = 0;
    for (Matcher heap = HEAP.matcher(config.text(optionsKey).orElse("")); heap.find(); ) {
      String unit = heap.group(2).toLowerCase(Locale.ROOT);
      int power = unit.isEmpty() ? 0 : "kmgt".indexOf(unit) + 1;
      heapMb = (double) Long.parseLong(heap.group(1)) * Math.pow(1024, power - 2);
    }
    if (heapMb > (double) size) {
      add(
          optionsKey,
          "a heap of "
              + (long) Math.ceil(heapMb)
              + " MB is above its container's "
              + size
              + " MB ("
              + sizeKey
              + "); -Xmx"
              + MemoryAdvice.heapFor(size)
              + "m would fit");
    }
  }

  private void add(String key, String problem) {
    found.add(config.where(key) + key + ": " + problem);
  }
}
