/** Internal: cuts input into splits, and reads and writes records. */
@NullMarked
package dev.heddle.mapreduce.io;

import org.jspecify.annotations.NullMarked;
