/**
 * Internal: reliable, ordered, authenticated links to the ResourceManager.
 *
 * <p>The ResourceManager runs a {@link dev.heddle.transport.Hub}, a NodeManager an {@link
 * dev.heddle.transport.Uplink} and an ApplicationMaster a {@link dev.heddle.transport.RelayLink}.
 * To send, wrap an encoder from {@code dev.heddle.transport.wire} round a buffer of your own, with
 * no message header, fill it in, and pass the encoder:
 *
 * <pre>{@code
 * link.send(resyncEncoder.wrap(scratch, 0).reason("the node was lost"));
 * }</pre>
 *
 * <p>Every JVM that uses this package needs {@code
 * --add-opens=java.base/jdk.internal.misc=ALL-UNNAMED}.
 */
@NullMarked
package dev.heddle.transport;

import org.jspecify.annotations.NullMarked;
