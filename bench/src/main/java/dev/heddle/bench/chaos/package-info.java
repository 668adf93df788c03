/** Internal: faults in a real cluster, and a check of what it did under them. */
@NullMarked
package dev.heddle.bench.chaos;

import org.jspecify.annotations.NullMarked;
