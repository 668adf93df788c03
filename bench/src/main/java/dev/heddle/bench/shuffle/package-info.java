/** Internal. The shuffle, against raw TCP and against Hadoop's. */
@NullMarked
package dev.heddle.bench.shuffle;

import org.jspecify.annotations.NullMarked;
