/** Internal: what the two halves of the Hadoop gateway share. */
@NullMarked
package dev.heddle.hadoop;

import org.jspecify.annotations.NullMarked;
