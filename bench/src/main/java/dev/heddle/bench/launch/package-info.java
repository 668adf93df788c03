/** Internal: what a NodeManager adds to starting a process, and costs while containers idle. */
@NullMarked
package dev.heddle.bench.launch;

import org.jspecify.annotations.NullMarked;
