/** The benchmark of the console and the list routes. Internal. */
@NullMarked
package dev.heddle.bench.console;

import org.jspecify.annotations.NullMarked;
