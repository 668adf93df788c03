package dev.heddle.protocol.internal;

/**
 * The bytes that follow a {@link LogCursor}.
 *
 * @param next where to go on reading
 */
@SuppressWarnings("ArrayRecordComponent") // Chunks are large, read once and never compared.
public record LogChunk(LogCursor next, byte[] data, State state) {
  /** What follows the chunk. */
  public enum State {
    /** There is more, or there may be. */
    OPEN,
    /** The container has ended, and this is the last of the file. */
    ENDED,
    /** The node knows no such container: it has yet to start, or its logs have expired. */
    ABSENT
  }
}
