/** Shuffles, which carry sorted map output to the reducers. */
@NullMarked
package dev.heddle.spi.shuffle;

import org.jspecify.annotations.NullMarked;
