/** Internal. The capacity policy, which reads Hadoop's {@code capacity-scheduler.xml}. */
@NullMarked
package dev.heddle.policies.capacity;

import org.jspecify.annotations.NullMarked;
