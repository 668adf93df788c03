package dev.heddle.policies.fair;

import java.time.Duration;

/** What the top of an allocation file sets for every queue and user that does not say otherwise. */
record Defaults(
    Sourced<Order> order,
    Sourced<Quota> maximum,
    Sourced<Integer> queueRunning,
    Sourced<Integer> userRunning,
    Sourced<Double> masterShare,
    Starvation starvation) {

  static Defaults read(Fields fields) {
    Duration fairShareTimeout =
        fields
            .seconds("defaultFairSharePreemptionTimeout")
            .or(() -> fields.seconds("fairSharePreemptionTimeout"))
            .orElse(Fields.NEVER);
    return new Defaults(
        fields.order("defaultQueueSchedulingPolicy").orElse(Sourced.byDefault(Order.FAIR)),
        fields
            .quota("queueMaxResourcesDefault", Long.MAX_VALUE)
            .orElse(Sourced.byDefault(Quota.UNLIMITED)),
        fields.count("queueMaxAppsDefault").orElse(Sourced.byDefault(Integer.MAX_VALUE)),
        fields.count("userMaxAppsDefault").orElse(Sourced.byDefault(Integer.MAX_VALUE)),
        fields.share("queueMaxAMShareDefault").orElse(Sourced.byDefault(0.5)),
        new Starvation(
            fields.seconds("defaultMinSharePreemptionTimeout").orElse(Fields.NEVER),
            fairShareTimeout,
            fields.fraction("defaultFairSharePreemptionThreshold").orElse(0.5)));
  }
}
