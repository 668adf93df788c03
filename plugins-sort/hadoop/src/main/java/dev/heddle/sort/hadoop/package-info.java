/** Internal, but for the name {@link HeddleCollector}, which jobs' settings give. */
@NullMarked
package dev.heddle.sort.hadoop;

import org.jspecify.annotations.NullMarked;
