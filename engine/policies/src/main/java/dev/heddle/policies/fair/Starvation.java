package dev.heddle.policies.fair;

import java.time.Duration;

/**
 * How long a queue bears being short before containers are taken for it.
 *
 * @param threshold the fraction of its fair share below which it is short
 */
record Starvation(Duration minShareTimeout, Duration fairShareTimeout, double threshold) {
  /** A child's rules: these, except where it sets its own. */
  Starvation overriddenBy(Fields fields) {
    return new Starvation(
        fields.seconds("minSharePreemptionTimeout").orElse(minShareTimeout),
        fields.seconds("fairSharePreemptionTimeout").orElse(fairShareTimeout),
        fields.fraction("fairSharePreemptionThreshold").orElse(threshold));
  }
}
