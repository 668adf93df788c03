package dev.heddle.transport;

import dev.heddle.protocol.internal.SipHash;
import org.jspecify.annotations.Nullable;

/** The key with which a sender signs, and the one before it until the hub has followed. */
final class RollingKey {
  private final SenderKey source;
  private int id;
  private SipHash key;
  private int previousId;
  private @Nullable SipHash previous;

  RollingKey(SenderKey source) {
    this.source = source;
    id = source.keyId.getAsInt();
    key = SipHash.of(source.keyOf.apply(id));
  }

  int id() {
    return id;
  }

  SipHash key() {
    return key;
  }

  /** Takes up a new key, if there is one. */
  void follow() {
    int latest = source.keyId.getAsInt();
    if (latest != id) {
      previousId = id;
      previous = key;
      id = latest;
      key = SipHash.of(source.keyOf.apply(latest));
    }
  }

  boolean hasSigned(Frame frame) {
    if (previous != null && frame.keyId() == previousId) {
      return frame.isSignedWith(previous);
    }
    boolean signed = frame.isSignedWith(key);
    if (signed) {
      previous = null;
    }
    return signed;
  }
}
