/** Internal. The built-in collectors, which use nothing of Heddle but the SPI. */
@NullMarked
package dev.heddle.sort;

import org.jspecify.annotations.NullMarked;
