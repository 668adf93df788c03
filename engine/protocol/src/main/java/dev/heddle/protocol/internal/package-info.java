/** Internal, and free to change: JSON, keys, tokens and HTTP callers. */
@NullMarked
package dev.heddle.protocol.internal;

import org.jspecify.annotations.NullMarked;
