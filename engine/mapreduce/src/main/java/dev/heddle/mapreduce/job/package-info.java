/** Internal: what a job's client, master and workers all know. */
@NullMarked
package dev.heddle.mapreduce.job;

import org.jspecify.annotations.NullMarked;
