/** Internal: a job's ApplicationMaster. */
@NullMarked
package dev.heddle.mapreduce.master;

import org.jspecify.annotations.NullMarked;
