package dev.heddle.simulator;

import dev.heddle.config.Config;
import dev.heddle.config.LoadedPolicy;
import dev.heddle.config.SchedulerSettings;
import dev.heddle.config.Setting;
import dev.heddle.core.ResourceType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The sizes that a replay's containers may have, for each resource of a {@link Size}. */
final class ContainerSizes {
  private static final String GPU = "yarn.io/gpu";

  private final List<ResourceType> types = new ArrayList<>();
  private final List<String> maximumKeys = new ArrayList<>();

  ContainerSizes(Config config, LoadedPolicy policy, List<Node> nodes, List<String> notes) {
    var resources =
        config.folder().isPresent()
            ? policy.resources()
            : dev.heddle.config.ResourceType.all(fittedTo(nodes, config));
    for (var type : resources) {
      boolean gpu = type.name().equals(GPU) || type.name().equals("gpu");
      if (types.size() < 2 || (gpu && types.size() < Size.RESOURCES)) {
        types.add(new ResourceType(type.name(), type.minimum(), type.increment(), type.maximum()));
        maximumKeys.add(type.maximumKey());
      } else {
        notes.add("The resource " + type.name() + " is left out, because the trace has none.");
      }
    }
    if (types.size() < Size.RESOURCES) {
      types.add(new ResourceType(GPU, 0, 1, Long.MAX_VALUE));
      maximumKeys.add("yarn.resource-types." + GPU + ".maximum-allocation");
      if (config.folder().isPresent() && nodes.stream().anyMatch(node -> node.size().gpus() > 0)) {
        notes.add("GPUs are counted, although yarn.resource-types does not list " + GPU + ".");
      }
    }
  }

  /** Without a configuration, the trace's sizes stand as they are. */
  private static Config fittedTo(List<Node> nodes, Config config) {
    Size largest = nodes.stream().map(Node::size).reduce(new Size(1, 1, 0), Size::max);
    Map<Setting<Integer>, Long> fitted =
        Map.of(
            SchedulerSettings.MINIMUM_MB,
            1L,
            SchedulerSettings.MAXIMUM_MB,
            largest.memoryMb(),
            SchedulerSettings.MAXIMUM_VCORES,
            largest.vcores());
    Map<String, String> overrides = new HashMap<>();
    fitted.forEach(
        (setting, value) -> {
          if (!config.isSet(setting)) {
            overrides.put(setting.key(), value.toString());
          }
        });
    return config.with(overrides);
  }

  List<ResourceType> types() {
    return types;
  }

  /** Names the maximum that a size is above, if there is one. */
  @Nullable String exceededMaximum(Size size) {
    for (int resource = 0; resource < Size.RESOURCES; resource++) {
      if (size.get(resource) > types.get(resource).maximum()) {
        return maximumKeys.get(resource) + ", " + types.get(resource).maximum();
      }
    }
    return null;
  }

  /** What the scheduler grants for a size that is above no maximum. */
  Size roundUp(Size size) {
    return Size.of(resource -> types.get(resource).normalize(size.get(resource)));
  }
}
