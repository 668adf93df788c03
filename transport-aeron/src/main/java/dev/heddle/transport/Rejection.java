package dev.heddle.transport;

/** Why input was discarded. Each end counts these, and logs each kind at most every ten seconds. */
public enum Rejection {
  /** A frame was truncated, or its header made no sense. */
  MALFORMED_FRAME,
  /** A signed message did not fit the schema. */
  MALFORMED_MESSAGE,
  /** A frame was in another version of the wire format. */
  WRONG_VERSION,
  /** There is no key for the sender and key id. */
  UNKNOWN_KEY,
  /** The signature was wrong. */
  BAD_SIGNATURE,
  /** A frame was no newer than one seen before. */
  REPLAYED,
  /** A frame belonged to an incarnation that has ended. */
  STALE_EPOCH,
  /** A connection was past a limit. */
  OVER_LIMIT
}
