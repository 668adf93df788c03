/**
 * Internal: a synced key-value store, replicated by Aeron Cluster over one member or three.
 *
 * <p>Every JVM that opens it needs {@code --add-opens=java.base/java.util.zip=ALL-UNNAMED} beside
 * the transport's own flag.
 */
@NullMarked
package dev.heddle.transport.store;

import org.jspecify.annotations.NullMarked;
