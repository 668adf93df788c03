/** Internal. What the two sides of the shuffle agree on: files, frames and proofs. */
@NullMarked
package dev.heddle.shuffle.format;

import org.jspecify.annotations.NullMarked;
