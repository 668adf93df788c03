/** Internal. The scheduler's state machine; start at {@link dev.heddle.core.Scheduler}. */
@NullMarked
package dev.heddle.core;

import org.jspecify.annotations.NullMarked;
