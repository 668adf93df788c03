/**
 * Heddle's Java API: {@link dev.heddle.client.ClusterClient} for those who submit applications,
 * {@link dev.heddle.client.MasterClient} and {@link dev.heddle.client.NodeClient} for
 * ApplicationMasters.
 *
 * <p>A call that is refused or cannot be made throws {@link dev.heddle.protocol.HeddleException}.
 */
@NullMarked
package dev.heddle.client;

import org.jspecify.annotations.NullMarked;
