/** What every kind of plugin shares. */
@NullMarked
package dev.heddle.spi;

import org.jspecify.annotations.NullMarked;
