/** Internal. Fetches one partition from the nodes, with retries. */
@NullMarked
package dev.heddle.shuffle.fetch;

import org.jspecify.annotations.NullMarked;
