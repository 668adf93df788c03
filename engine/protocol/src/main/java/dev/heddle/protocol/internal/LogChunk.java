package dev.heddle.protocol.internal;

/**
 * The bytes that follow a {@link LogCursor}.
 *
 * @param next where to go on reading
 * @param cut how many bytes just before {@code data} are gone, because the file outgrew its limit
 */
@SuppressWarnings("ArrayRecordComponent") // Chunks are large, read once and never compared.
public record LogChunk(LogCursor next, long cut, byte[] data, State state) {
  /** Nothing more for now, or for ever. */
  public static LogChunk empty(LogCursor cursor, State state) {
    return new LogChunk(cursor, 0, new byte[0], state);
  }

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
