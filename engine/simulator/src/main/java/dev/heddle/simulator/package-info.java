/**
 * The production scheduler under simulated time. Start at {@link dev.heddle.simulator.Replay}.
 * Internal: it may change in any release.
 */
@NullMarked
package dev.heddle.simulator;

import org.jspecify.annotations.NullMarked;
