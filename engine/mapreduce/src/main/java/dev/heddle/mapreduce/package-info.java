/** Internal: plans a MapReduce job from a user's request and settings. */
@NullMarked
package dev.heddle.mapreduce;

import org.jspecify.annotations.NullMarked;
