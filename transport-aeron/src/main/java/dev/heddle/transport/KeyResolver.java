package dev.heddle.transport;

import org.jspecify.annotations.Nullable;

/** Finds senders' keys. Called on the hub's thread as a link starts, not for each message. */
@FunctionalInterface
public interface KeyResolver {
  /** Returns the key, which must not change afterwards, or null to refuse the sender. */
  byte @Nullable [] keyOf(SenderId sender, int keyId);

  /** False once a key is retired, which silences the links that use it. Asked for each frame. */
  default boolean accepts(int keyId) {
    return true;
  }
}
