/** Internal: HDFS, as the input and output of Heddle's MapReduce. */
@NullMarked
package dev.heddle.hadoop.jobs;

import org.jspecify.annotations.NullMarked;
