/** Internal: the built-in jobs, and the interface that they implement. */
@NullMarked
package dev.heddle.mapreduce.programs;

import org.jspecify.annotations.NullMarked;
