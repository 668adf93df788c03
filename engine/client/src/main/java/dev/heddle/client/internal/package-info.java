/** Internal, and free to change: what the client shares with the command line. */
@NullMarked
package dev.heddle.client.internal;

import org.jspecify.annotations.NullMarked;
