/** Internal: the connection between the master and a worker. */
@NullMarked
package dev.heddle.mapreduce.link;

import org.jspecify.annotations.NullMarked;
