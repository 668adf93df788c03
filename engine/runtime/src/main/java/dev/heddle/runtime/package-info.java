/** Internal: what both daemons share, namely HTTP serving, authentication and threads. */
@NullMarked
package dev.heddle.runtime;

import org.jspecify.annotations.NullMarked;
