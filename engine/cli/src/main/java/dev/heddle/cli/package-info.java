/**
 * Internal: the {@code heddle} command. Its options and outputs are public; its classes are not.
 */
@NullMarked
package dev.heddle.cli;

import org.jspecify.annotations.NullMarked;
