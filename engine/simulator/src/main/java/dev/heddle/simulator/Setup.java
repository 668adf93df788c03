package dev.heddle.simulator;

import dev.heddle.config.Config;
import dev.heddle.config.LoadedPolicy;
import dev.heddle.config.SchedulerSettings;
import dev.heddle.config.Setting;
import dev.heddle.core.ContainerView;
import dev.heddle.core.ResourceType;
import dev.heddle.spi.policy.Policy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A configuration made ready for a replay: its policy, and its resources as a {@link Size}. */
final class Setup {
  static final String GPU = "yarn.io/gpu";
  private static final int ABSENT = -1;

  private final Config config;
  private final @Nullable String policyName;
  private final LoadedPolicy loaded;
  private final List<ResourceType> types;
  private final int gpuType;

  Setup(Config given, @Nullable String wantedPolicy, boolean gpus, List<String> notes) {
    Map<String, String> overrides = given.folder().isPresent() ? new HashMap<>() : unlimited(given);
    List<String> others = new ArrayList<>(given.get(SchedulerSettings.RESOURCE_TYPES));
    if (gpus && others.stream().noneMatch(Setup::isGpu)) {
      others.add(GPU);
      overrides.put(SchedulerSettings.RESOURCE_TYPES.key(), String.join(",", others));
      if (given.folder().isPresent()) {
        notes.add(GPU + " is added to yarn.resource-types, because the trace has GPUs.");
      }
    }
    config = given.with(overrides);
    policyName = wantedPolicy == null && hasOnlyAFairFile(given) ? "fair" : wantedPolicy;
    if (wantedPolicy == null && policyName != null) {
      notes.add("No policy is set, and there is only a fair-scheduler.xml, so the policy is fair.");
    }
    loaded = load();
    types =
        loaded.resources().stream()
            .map(t -> new ResourceType(t.name(), t.minimum(), t.increment(), t.maximum()))
            .toList();
    List<String> names = types.stream().map(ResourceType::name).toList();
    gpuType = names.stream().filter(Setup::isGpu).findFirst().map(names::indexOf).orElse(ABSENT);
    for (String name : others) {
      if (names.indexOf(name) != gpuType) {
        notes.add("No node has the resource " + name + ", and no job asks for it.");
      }
    }
  }

  /** Without a configuration, the trace's sizes stand as they are, and only the nodes limit it. */
  private static Map<String, String> unlimited(Config config) {
    String most = String.valueOf(Integer.MAX_VALUE);
    Map<String, String> overrides = new HashMap<>();
    Map.<Setting<?>, String>of(
            SchedulerSettings.MINIMUM_MB,
            "1",
            SchedulerSettings.INCREMENT_MB,
            "1",
            SchedulerSettings.MAXIMUM_MB,
            most,
            SchedulerSettings.MAXIMUM_VCORES,
            most)
        .forEach(
            (setting, value) -> {
              if (!config.isSet(setting)) {
                overrides.put(setting.key(), value);
              }
            });
    overrides.put(
        "yarn.scheduler.capacity.resource-calculator",
        "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator");
    overrides.put("yarn.scheduler.capacity.maximum-applications", String.valueOf(JobList.MAX_JOBS));
    return overrides;
  }

  private static boolean hasOnlyAFairFile(Config config) {
    Path folder = config.folder().orElse(null);
    return folder != null
        && !config.isSet(SchedulerSettings.POLICY)
        && Files.exists(folder.resolve("fair-scheduler.xml"))
        && !Files.exists(folder.resolve("capacity-scheduler.xml"));
  }

  private static boolean isGpu(String name) {
    return name.equals(GPU) || name.equals("gpu");
  }

  private LoadedPolicy load() {
    return policyName == null ? LoadedPolicy.from(config) : LoadedPolicy.named(policyName, config);
  }

  /** A policy has state, so each scheduler needs its own. */
  Policy newPolicy() {
    return load().policy();
  }

  String policyName() {
    return loaded.name();
  }

  boolean hasFolder() {
    return config.folder().isPresent();
  }

  List<String> warnings() {
    List<String> warnings = new ArrayList<>(loaded.warnings());
    if (hasFolder()) {
      warnings.addAll(config.warnings());
    }
    return warnings;
  }

  List<ResourceType> types() {
    return types;
  }

  /** Whether the policy keeps nodes from being overcommitted in one of a size's resources. */
  boolean counts(int resource) {
    int type = typeOf(resource);
    return type == 0 || (type != ABSENT && loaded.policy().counts(type));
  }

  String nameOf(int resource) {
    return typeOf(resource) == ABSENT ? GPU : types.get(typeOf(resource)).name();
  }

  long[] vector(Size size) {
    long[] vector = new long[types.size()];
    for (int resource = 0; resource < Size.RESOURCES; resource++) {
      if (typeOf(resource) != ABSENT) {
        vector[typeOf(resource)] = size.get(resource);
      }
    }
    return vector;
  }

  Size sizeOf(ContainerView container) {
    return new Size(
        container.resource(0),
        container.resource(1),
        gpuType == ABSENT ? 0 : container.resource(gpuType));
  }

  Size sizeOf(List<Long> vector) {
    return Size.of(resource -> typeOf(resource) == ABSENT ? 0 : vector.get(typeOf(resource)));
  }

  /** What the scheduler grants for a size, or the most that it would. */
  Size roundUp(Size size) {
    return Size.of(
        resource -> {
          if (typeOf(resource) == ABSENT) {
            return 0;
          }
          ResourceType type = types.get(typeOf(resource));
          return type.normalize(Math.min(size.get(resource), type.maximum()));
        });
  }

  private int typeOf(int resource) {
    return resource < 2 ? resource : gpuType;
  }
}
