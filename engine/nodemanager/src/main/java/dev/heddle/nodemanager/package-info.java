/**
 * Internal: the daemon that runs one machine's containers.
 *
 * <p>{@code NodeAgent}'s thread owns the link and the table of containers, and never waits for a
 * process. Launcher threads prepare and spawn, the {@code Monitor} measures, the {@code Reaper}
 * ends process trees, the {@code NodeWatch} checks the machine, and the {@code Janitor} deletes;
 * each reports back through the agent's {@code Mailbox}.
 */
@NullMarked
package dev.heddle.nodemanager;

import org.jspecify.annotations.NullMarked;
