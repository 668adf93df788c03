/** Internal. Heddle's collector beside Hadoop's {@code MapOutputBuffer}. */
@NullMarked
package dev.heddle.bench.sort;

import org.jspecify.annotations.NullMarked;
