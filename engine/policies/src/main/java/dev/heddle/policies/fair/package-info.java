/** Internal. The fair policy, which reads Hadoop's {@code fair-scheduler.xml}. */
@NullMarked
package dev.heddle.policies.fair;

import org.jspecify.annotations.NullMarked;
