/** Internal: Hadoop's protocols for the ResourceManager. */
@NullMarked
package dev.heddle.hadoop.rm;

import org.jspecify.annotations.NullMarked;
