package dev.heddle.core;

/**
 * A container that an earlier scheduler granted. Its sequence must be one that no grant will get.
 */
@SuppressWarnings("ArrayRecordComponent") // It is only passed in, like every other vector.
public record Survivor(
    int attempt, long sequence, int priority, long requestId, long[] size, boolean master) {}
