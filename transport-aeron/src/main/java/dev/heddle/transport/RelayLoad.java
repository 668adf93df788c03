package dev.heddle.transport;

/**
 * What a relay carries.
 *
 * @param framesForwarded towards the hub, since it started
 */
public record RelayLoad(int connections, long framesForwarded) {}
