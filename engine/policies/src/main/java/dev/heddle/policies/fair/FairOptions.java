package dev.heddle.policies.fair;

import static dev.heddle.policies.fair.FairProvider.PREFIX;

import dev.heddle.policies.AccessList;
import dev.heddle.policies.Placement;
import dev.heddle.policies.Values;
import dev.heddle.spi.PluginSettings;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The settings that are outside the allocation file.
 *
 * @param busyThreshold the fraction of the cluster in use above which there is preemption
 */
record FairOptions(
    List<String> resources,
    Placement placement,
    Optional<Duration> preemptionGrace,
    double busyThreshold,
    int maxPriority,
    boolean guardsAdministration) {
  private static final int MAX = Integer.MAX_VALUE;

  static FairOptions read(PluginSettings settings) {
    boolean preempts = Values.flag(settings, PREFIX + "preemption", false);
    return new FairOptions(
        FairProvider.resourceNames(settings),
        placement(settings),
        preempts
            ? Optional.of(millis(number(settings, "waitTimeBeforeKill", 15_000)))
            : Optional.empty(),
        preempts ? number(settings, "preemption.cluster-utilization-threshold", 0.8) : 0,
        (int) Values.number(settings, "yarn.cluster.max-application-priority", 0, MAX).orElse(0),
        AccessList.areEnforced(settings));
  }

  /** A threshold is a fraction of the nodes passed over, and each node reports once a heartbeat. */
  private static Placement placement(PluginSettings settings) {
    double host;
    double rack;
    if (Values.flag(settings, PREFIX + "continuous-scheduling-enabled", false)) {
      host = number(settings, "locality-delay-node-ms", -1);
      rack = number(settings, "locality-delay-rack-ms", -1);
    } else {
      long heartbeat = Placement.heartbeat(settings).toMillis();
      host = Math.min(1, number(settings, "locality.threshold.node", -1)) * heartbeat;
      rack = Math.min(1, number(settings, "locality.threshold.rack", -1)) * heartbeat;
    }
    // Hadoop waits only when both are set.
    return host < 0 || rack < 0
        ? Placement.read(settings, Duration.ZERO, Duration.ZERO)
        : Placement.read(settings, millis(host), millis(rack));
  }

  private static double number(PluginSettings settings, String name, double otherwise) {
    return Values.number(settings, PREFIX + name, -MAX, MAX).orElse(otherwise);
  }

  private static Duration millis(double millis) {
    return Duration.ofMillis(Math.max(0, Math.round(millis)));
  }
}
