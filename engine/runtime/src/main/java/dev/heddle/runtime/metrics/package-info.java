/** Internal: the daemons' counters, and the routes that show their metrics and health. */
@NullMarked
package dev.heddle.runtime.metrics;

import org.jspecify.annotations.NullMarked;
