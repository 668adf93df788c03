/** Internal. Sorted runs: how they are written, held within a budget and merged. */
@NullMarked
package dev.heddle.shuffle.merge;

import org.jspecify.annotations.NullMarked;
