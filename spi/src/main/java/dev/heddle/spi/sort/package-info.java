/** Map-output collectors, which partition, sort and combine. Records are ranges of byte arrays. */
@NullMarked
package dev.heddle.spi.sort;

import org.jspecify.annotations.NullMarked;
