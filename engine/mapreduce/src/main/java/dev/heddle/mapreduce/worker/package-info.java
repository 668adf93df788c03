/** Internal: the process in a container that runs one task after another. */
@NullMarked
package dev.heddle.mapreduce.worker;

import org.jspecify.annotations.NullMarked;
