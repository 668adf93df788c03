package dev.heddle.config;

import dev.heddle.spi.policy.QueueSpec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * All that can be said of a configuration folder without starting anything.
 *
 * @param scheduler the policy's name; null if none could be loaded
 * @param queues parents first
 */
public record ConfigCheck(
    @Nullable String scheduler,
    List<Queue> queues,
    List<String> warnings,
    List<String> errors,
    List<String> ignored) {

  /** The share is empty if it depends on the cluster's size. */
  public record Queue(String path, boolean leaf, OptionalDouble guaranteedShare) {}

  public static ConfigCheck of(Path folder, Map<String, String> overrides) {
    Mistakes mistakes = new Mistakes();
    Config config;
    try {
      config = Config.load(folder, overrides);
    } catch (ConfigException e) {
      mistakes.add(e);
      return new ConfigCheck(null, List.of(), List.of(), mistakes.messages(), List.of());
    }
    mistakes.attempt(config::check);
    mistakes.attempt(() -> ClusterSettings.checkNodeExpiry(config));
    List<String> warnings = new ArrayList<>();
    List<Queue> queues = new ArrayList<>();
    String scheduler = null;
    try {
      LoadedPolicy policy = policy(folder, config, warnings);
      scheduler = policy.name();
      warnings.addAll(policy.warnings());
      list(policy.policy().queues(), "", queues);
    } catch (ConfigException e) {
      mistakes.add(e);
    }
    List<String> unused = config.ignoredKeys();
    warnings.addAll(config.oddities());
    config.unreadFiles().ifPresent(warnings::add);
    warnings.addAll(NearMisses.among(unused, config));
    warnings.addAll(Contradictions.in(config));
    return new ConfigCheck(
        scheduler,
        queues,
        printable(warnings),
        mistakes.messages(),
        printable(ignored(unused, config)));
  }

  private static LoadedPolicy policy(Path folder, Config config, List<String> warnings) {
    Path fairFile = folder.resolve(SiteFiles.FAIR);
    String selecting = "until " + SchedulerSettings.POLICY + " is fair";
    if (Files.exists(fairFile)
        && !config.isSet(SchedulerSettings.POLICY)
        && !Files.exists(folder.resolve(SiteFiles.CAPACITY))) {
      warnings.add(fairFile + " is checked here, but a cluster will not use it " + selecting);
      return LoadedPolicy.named("fair", config);
    }
    LoadedPolicy policy = LoadedPolicy.from(config);
    if (Files.exists(fairFile) && !policy.name().equals("fair")) {
      warnings.add(fairFile + " has no effect " + selecting);
    }
    return policy;
  }

  private static void list(QueueSpec queue, String above, List<Queue> queues) {
    String path = above + queue.name();
    queues.add(new Queue(path, queue.isLeaf(), queue.guaranteedShare()));
    queue.children().forEach(child -> list(child, path + ".", queues));
  }

  private static List<String> ignored(List<String> unused, Config config) {
    List<String> ignored = new ArrayList<>();
    List<String> others = new ArrayList<>();
    unused.forEach(key -> (IgnoredKeys.isOtherComponents(key) ? others : ignored).add(key));
    ignored.addAll(config.ignoredElements);
    if (!others.isEmpty()) {
      ignored.add(IgnoredKeys.sumUp(others));
    }
    return ignored;
  }

  private static List<String> printable(List<String> lines) {
    return lines.stream().map(Printable::line).distinct().toList();
  }
}
