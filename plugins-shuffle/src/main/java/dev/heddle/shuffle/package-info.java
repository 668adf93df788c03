/** Internal. The pull shuffle, which uses nothing of Heddle but the SPI. */
@NullMarked
package dev.heddle.shuffle;

import org.jspecify.annotations.NullMarked;
