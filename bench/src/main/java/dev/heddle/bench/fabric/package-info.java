/** Internal: a load generator that speaks to a real ResourceManager as its nodes and masters. */
@NullMarked
package dev.heddle.bench.fabric;

import org.jspecify.annotations.NullMarked;
