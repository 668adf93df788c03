package dev.heddle.transport;

import org.jspecify.annotations.Nullable;

/** The key with which a sender signs, and the one before it until the hub has followed. */
final class RollingKey {
  private final SenderKey source;
  private int id;
  private byte[] key;
  private int previousId;
  private byte @Nullable [] previous;

  RollingKey(SenderKey source) {
    this.source = source;
    id = source.keyId.getAsInt();
    key = source.keyOf.apply(id);
  }

  int id() {
    return id;
  }

  byte[] key() {
    return key;
  }

  /** Takes up a new key, if there is one. */
  void follow() {
    int latest = source.keyId.getAsInt();
    if (latest != id) {
      previousId = id;
      previous = key;
      id = latest;
      key = source.keyOf.apply(latest);
    }
  }

  boolean hasSigned(Frame frame, Hmac hmac) {
    if (previous != null && frame.keyId() == previousId) {
      return frame.isSignedWith(hmac, previous);
    }
    boolean signed = frame.isSignedWith(hmac, key);
    if (signed) {
      previous = null;
    }
    return signed;
  }
}
