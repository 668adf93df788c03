/** Internal: whole jobs on real daemons, Hadoop's and Heddle's. */
@NullMarked
package dev.heddle.bench.jobs;

import org.jspecify.annotations.NullMarked;
