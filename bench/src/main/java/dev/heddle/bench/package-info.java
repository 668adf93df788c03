/** Internal. The entry point of {@code bench/run}. */
@NullMarked
package dev.heddle.bench;

import org.jspecify.annotations.NullMarked;
