/** Internal. The node's side. Only this package uses Netty. */
@NullMarked
package dev.heddle.shuffle.serve;

import org.jspecify.annotations.NullMarked;
