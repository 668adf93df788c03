package dev.heddle.sort;

import java.nio.file.Path;

/**
 * A sorted run on disk: records by partition and key, each with its {@link Header}. Only the
 * collector that wrote it ever reads it, so what describes it stays in memory.
 */
record SpillFile(Path path, long bytes, long checksum, int largestRecord) {}
