package dev.heddle.transport;

/**
 * Whether a sender reaches the hub.
 *
 * @param detail one line for a user, which names the address and the cause
 */
public record LinkStatus(State state, String detail) {
  /** A link keeps trying in every state. */
  public enum State {
    /** Nothing is known yet. */
    CONNECTING,
    CONNECTED,
    /** The relay or the hub does not answer. */
    UNREACHABLE,
    /** The hub has no key for this sender, or a different one. */
    KEY_REFUSED,
    /** The two ends speak different versions of the wire format. */
    VERSION_MISMATCH
  }

  public boolean isConnected() {
    return state == State.CONNECTED;
  }
}
