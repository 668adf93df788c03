/** Scheduling policies. Start at {@link dev.heddle.spi.policy.PolicyProvider}. */
@NullMarked
package dev.heddle.spi.policy;

import org.jspecify.annotations.NullMarked;
