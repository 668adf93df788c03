package dev.heddle.policies.capacity;

import dev.heddle.policies.Values;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The settings that hold for the whole cluster, or for every queue that does not set its own. */
final class Defaults {
  /** With no configuration: several jobs at once on one machine, and room for their tasks. */
  private static final double UNCONFIGURED_MASTER_SHARE = 0.5;

  final boolean countsVcores;
  final boolean allowsMixedCapacities;
  final Dial masterShare;
  final Dial userPercent;
  final Dial userFactor;
  final Dial clusterApplications;
  final Dial queueApplications;
  final Dial runningApplications;
  final int creationDepth;
  final int highestPriority;
  private final Dial userRunningApplications;
  private final Map<String, Dial> runningApplicationsByUser = new HashMap<>();

  Defaults(Source source) {
    Keys keys = source.global();
    boolean configured = source.configured;
    countsVcores = countsVcores(keys);
    allowsMixedCapacities = !keys.flag("legacy-queue-mode.enabled", true);
    masterShare =
        masterShare(
            keys,
            "",
            new Dial(keys.key(Queue.MASTER_SHARE), configured ? 0.1 : UNCONFIGURED_MASTER_SHARE));
    userPercent = keys.number("minimum-user-limit-percent", 0, 100, 100);
    userFactor = keys.count("user-limit-factor", 1);
    clusterApplications = keys.count("maximum-applications", configured ? 10_000 : -1);
    queueApplications = keys.count("global-queue-max-application", -1);
    runningApplications = keys.count("max-parallel-apps", -1);
    creationDepth = (int) keys.number(Creation.DEPTH, 0, QueueTree.MAX_DEPTH, 2).value();
    userRunningApplications = keys.count("user.max-parallel-apps", -1);
    for (String user : keys.namesBetween("user.", ".max-parallel-apps")) {
      runningApplicationsByUser.put(user, keys.count("user." + user + ".max-parallel-apps", -1));
    }
    highestPriority =
        new Keys(source, List.of("")).count(Priorities.HIGHEST, configured ? 0 : -1).limit();
  }

  Dial runningApplications(String user) {
    return runningApplicationsByUser.getOrDefault(user, userRunningApplications);
  }

  /** The key is named as a percentage, but holds a fraction. */
  static Dial masterShare(Keys keys, String labelPrefix, Dial otherwise) {
    String property = labelPrefix + Queue.MASTER_SHARE;
    Dial share = keys.number(property, 0, Integer.MAX_VALUE, otherwise);
    if (share.value() > 1 && keys.has(property)) {
      keys.warn(
          property,
          "is a fraction, so " + Dial.format(share.value()) + " sets no limit; half would be 0.5");
    }
    return share;
  }

  private static boolean countsVcores(Keys keys) {
    String name = keys.text("resource-calculator");
    return switch (name.substring(name.lastIndexOf('.') + 1)) {
      case "" -> !keys.source().configured;
      case "DefaultResourceCalculator" -> false;
      case "DominantResourceCalculator" -> true;
      default -> {
        keys.refuse(
            "resource-calculator",
            Values.quote(name)
                + " must be DefaultResourceCalculator or DominantResourceCalculator");
        yield false;
      }
    };
  }
}
