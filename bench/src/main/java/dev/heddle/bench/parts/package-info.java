/** Internal: JMH suites for single parts of Heddle, and for the plugins that stand in for them. */
@NullMarked
package dev.heddle.bench.parts;

import org.jspecify.annotations.NullMarked;
