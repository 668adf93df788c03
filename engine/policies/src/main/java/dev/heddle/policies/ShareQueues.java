package dev.heddle.policies;

import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.policy.QueueSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reads the share policy's queue tree from the capacity scheduler's keys. */
final class ShareQueues {
  /** One queue. The shares are fractions of the whole cluster. */
  record Share(double guaranteed, double maximum, boolean fairOrder) {}

  private static final String PREFIX = "yarn.scheduler.capacity.";
  private static final int MAX_DEPTH = 64;
  private static final int MAX_QUEUES = 100_000;

  /** Files that split 100 three ways rarely add up exactly. */
  private static final double SUM_TOLERANCE = 0.05;

  final QueueSpec root;

  /** By queue index. */
  final List<Share> shares = new ArrayList<>();

  private final PluginSettings settings;

  ShareQueues(PluginSettings settings) {
    this.settings = settings;
    root = read("root", "root", 0, 1, 1);
  }

  private QueueSpec read(String name, String path, int depth, double guaranteed, double maximum) {
    List<String> names = childNames(path, depth);
    shares.add(new Share(guaranteed, maximum, names.isEmpty() && fairOrder(path)));
    List<QueueSpec> children = new ArrayList<>();
    double sum = 0;
    for (String child : names) {
      String childPath = path + "." + child;
      double percent = capacity(childPath, names.size() == 1);
      sum += percent;
      children.add(
          read(
              child,
              childPath,
              depth + 1,
              guaranteed * percent / 100,
              maximum * maximumCapacity(childPath) / 100));
    }
    if (!names.isEmpty() && Math.abs(sum - 100) > SUM_TOLERANCE && (sum > 0 || guaranteed > 0)) {
      throw new InvalidSettingException(
          PREFIX + path + ".queues",
          "the capacities of %s add up to %s, not 100"
              .formatted(String.join(", ", names), (float) sum));
    }
    return children.isEmpty() ? QueueSpec.leaf(name) : QueueSpec.parent(name, children);
  }

  private List<String> childNames(String path, int depth) {
    String key = PREFIX + path + ".queues";
    List<String> names =
        Arrays.stream(settings.get(key).orElse("").split(",", -1))
            .map(String::strip)
            .filter(name -> !name.isEmpty())
            .distinct()
            .toList();
    for (String name : names) {
      if (name.contains(".")) {
        throw new InvalidSettingException(key, "the queue name '" + name + "' has a dot in it");
      }
    }
    if (!names.isEmpty() && (depth == MAX_DEPTH || shares.size() + names.size() >= MAX_QUEUES)) {
      throw new InvalidSettingException(
          key, "the limit is %d queues, nested %d deep".formatted(MAX_QUEUES, MAX_DEPTH));
    }
    return names.isEmpty() && depth == 0 ? List.of("default") : names;
  }

  private double capacity(String path, boolean onlyChild) {
    return Values.number(settings, PREFIX + path + ".capacity", 0, 100).orElse(onlyChild ? 100 : 0);
  }

  private double maximumCapacity(String path) {
    double percent =
        Values.number(settings, PREFIX + path + ".maximum-capacity", -1, 100).orElse(-1);
    return percent < 0 ? 100 : percent;
  }

  private boolean fairOrder(String path) {
    String key = PREFIX + path + ".ordering-policy";
    String order = settings.get(key).orElse("fifo");
    if (!order.equals("fifo") && !order.equals("fair")) {
      throw new InvalidSettingException(key, "'" + order + "' is neither fifo nor fair");
    }
    return order.equals("fair");
  }
}
