/** Internal: where a job's input and output lie. */
@NullMarked
package dev.heddle.mapreduce.fs;

import org.jspecify.annotations.NullMarked;
