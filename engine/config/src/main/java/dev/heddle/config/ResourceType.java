package dev.heddle.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A countable resource, and the sizes in which a container may have it.
 *
 * @param increment at least 1
 * @param maximum {@link Long#MAX_VALUE} if there is no limit
 * @param maximumKey the setting that would lift the maximum
 */
public record ResourceType(
    String name, long minimum, long increment, long maximum, String maximumKey) {
  public static final String MEMORY = "memory-mb";
  public static final String VCORES = "vcores";

  /** With memory and vcores, as many as the scheduler and a container's token hold. */
  private static final int MOST_OTHERS = 62;

  /**
   * The cluster's resources: memory in MB, vcores, then those of {@code yarn.resource-types}. A
   * scheduler takes {@link LoadedPolicy#resources} instead, which has the policy's increments.
   */
  public static List<ResourceType> all(Config config) {
    return all(config, resource -> OptionalLong.empty());
  }

  /** The unit in which that resource is counted, such as {@code Mi}; empty for none. */
  public static String units(Config config, String name) {
    return switch (name) {
      case MEMORY -> "Mi";
      case VCORES -> "";
      default -> config.get(SchedulerSettings.TYPE_UNITS.of(name));
    };
  }

  static List<ResourceType> all(Config config, IntFunction<OptionalLong> defaultIncrement) {
    List<ResourceType> types = new ArrayList<>();
    types.add(
        builtIn(
            config,
            MEMORY,
            "Mi",
            SchedulerSettings.MINIMUM_MB,
            SchedulerSettings.INCREMENT_MB,
            SchedulerSettings.MAXIMUM_MB));
    types.add(
        builtIn(
            config,
            VCORES,
            "",
            SchedulerSettings.MINIMUM_VCORES,
            SchedulerSettings.INCREMENT_VCORES,
            SchedulerSettings.MAXIMUM_VCORES));
    for (String name : otherNames(config)) {
      String units = config.get(SchedulerSettings.TYPE_UNITS.of(name));
      String maximumKey = SchedulerSettings.TYPE_MAXIMUM.of(name).key();
      types.add(
          refine(
              config,
              new ResourceType(name, 0, 0, Long.MAX_VALUE, maximumKey),
              units,
              SchedulerSettings.TYPE_MINIMUM.of(name).key()));
    }
    return IntStream.range(0, types.size())
        .mapToObj(i -> types.get(i).orIncrement(defaultIncrement.apply(i)))
        .toList();
  }

  private ResourceType orIncrement(OptionalLong fallback) {
    long step = increment > 0 ? increment : Math.max(1, fallback.orElse(minimum));
    return new ResourceType(name, minimum, step, maximum, maximumKey);
  }

  static List<String> otherNames(Config config) {
    List<String> names = config.get(SchedulerSettings.RESOURCE_TYPES);
    String key = SchedulerSettings.RESOURCE_TYPES.key();
    if (names.size() > MOST_OTHERS) {
      throw config.invalid(
          key, "lists " + names.size() + " resources, and the limit is " + MOST_OTHERS);
    }
    for (String name : names) {
      if (List.of("memory", MEMORY, VCORES).contains(name)) {
        throw config.invalid(key, name + " is always there, and must not be listed");
      }
      if (!name.matches("([\\w.-]{1,200}/)?[A-Za-z][\\w.-]{0,200}")) {
        throw config.invalid(
            key, Printable.quote(name) + " is not a name such as fpga or yarn.io/gpu");
      }
    }
    return names;
  }

  private static ResourceType builtIn(
      Config config,
      String name,
      String units,
      Setting<Integer> minimum,
      Setting<Optional<Integer>> increment,
      Setting<Integer> maximum) {
    ResourceType plain =
        new ResourceType(
            name,
            config.get(minimum),
            config.get(increment).orElse(0),
            config.get(maximum),
            maximum.key());
    return refine(config, plain, units, minimum.key());
  }

  /** Applies the {@code yarn.resource-types.<name>} keys. An increment of 0 is one not yet set. */
  private static ResourceType refine(
      Config config, ResourceType plain, String units, String plainMinimumKey) {
    Setting<Optional<Quantity>> least = SchedulerSettings.TYPE_MINIMUM.of(plain.name);
    Setting<Optional<Quantity>> most = SchedulerSettings.TYPE_MAXIMUM.of(plain.name);
    Setting<Optional<Quantity>> step = SchedulerSettings.TYPE_INCREMENT.of(plain.name);
    long minimum = config.get(least).map(amount -> amount.in(units)).orElse(plain.minimum);
    long maximum = config.get(most).map(amount -> amount.in(units)).orElse(plain.maximum);
    long increment = config.get(step).map(amount -> amount.in(units)).orElse(plain.increment);
    String maximumKey = config.isSet(most) ? most.key() : plain.maximumKey;
    if (minimum > maximum) {
      String minimumKey = config.isSet(least) ? least.key() : plainMinimumKey;
      throw config.isSet(minimumKey)
          ? config.invalid(
              minimumKey, minimum + " is above the maximum, " + maximum + " (" + maximumKey + ")")
          : config.invalid(
              maximumKey, maximum + " is below the minimum, " + minimum + " (" + minimumKey + ")");
    }
    return new ResourceType(plain.name, minimum, increment, maximum, maximumKey);
  }
}
