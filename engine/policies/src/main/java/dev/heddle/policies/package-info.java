/** Internal. The built-in policies, which use nothing of Heddle but the SPI. */
@NullMarked
package dev.heddle.policies;

import org.jspecify.annotations.NullMarked;
