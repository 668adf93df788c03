/**
 * Internal, but for the two class names that Hadoop's settings give. The shuffle for stock jobs.
 */
@NullMarked
package dev.heddle.shuffle.hadoop;

import org.jspecify.annotations.NullMarked;
