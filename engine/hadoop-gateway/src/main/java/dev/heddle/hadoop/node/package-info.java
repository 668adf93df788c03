/** Internal: the node's half of the Hadoop gateway. */
@NullMarked
package dev.heddle.hadoop.node;

import org.jspecify.annotations.NullMarked;
