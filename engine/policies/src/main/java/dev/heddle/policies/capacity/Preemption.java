package dev.heddle.policies.capacity;

import dev.heddle.policies.Values;
import java.time.Duration;
import java.util.List;

/**
 * The preemption settings.
 *
 * @param patience how long a starved queue waits before containers are taken for it
 * @param deadZone the fraction by which a queue may pass its guarantee and lose nothing
 * @param balances whether a queue that has its guarantee may take more of what is spare
 */
record Preemption(
    boolean enabled, Duration patience, Duration grace, double deadZone, boolean balances) {
  private static final String MONITOR = "yarn.resourcemanager.scheduler.monitor.";
  private static final String PREFIX = "yarn.resourcemanager.monitor.capacity.preemption.";
  private static final long MAX_MILLIS = Duration.ofDays(3650).toMillis();

  static Preemption read(Source source) {
    Keys monitor = new Keys(source, List.of(MONITOR));
    Keys keys = new Keys(source, List.of(PREFIX));
    List<String> policies = monitor.list("policies");
    boolean listed = policies.isEmpty();
    for (String policy : policies) {
      if (policy.endsWith("ProportionalCapacityPreemptionPolicy")) {
        listed = true;
      } else {
        monitor.warn("policies", Values.quote(policy) + " has no effect");
      }
    }
    boolean observes = keys.flag("observe_only", false);
    return new Preemption(
        monitor.flag("enable", false) && listed && !observes,
        Duration.ofMillis((long) keys.number("monitoring_interval", 0, MAX_MILLIS, 3_000).value()),
        Duration.ofMillis(
            (long) keys.number("max_wait_before_kill", 0, MAX_MILLIS, 15_000).value()),
        keys.number("max_ignored_over_capacity", 0, 1_000_000, 0.1).value(),
        keys.flag("preemption-to-balance-queue-after-satisfied.enabled", false));
  }
}
