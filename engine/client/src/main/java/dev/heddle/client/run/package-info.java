/** Internal, and free to change: the ApplicationMaster behind {@code heddle run}. */
@NullMarked
package dev.heddle.client.run;

import org.jspecify.annotations.NullMarked;
