/** Internal. One closed-loop workload, run on Heddle's core and on Hadoop's two schedulers. */
@NullMarked
package dev.heddle.bench.scheduler;

import org.jspecify.annotations.NullMarked;
