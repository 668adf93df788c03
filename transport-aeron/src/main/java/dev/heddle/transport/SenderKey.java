package dev.heddle.transport;

import java.util.function.IntFunction;
import java.util.function.IntSupplier;

/** A sender's id, and the key with which it proves it. */
public final class SenderKey {
  final SenderId sender;
  final IntSupplier keyId;
  final IntFunction<byte[]> keyOf;

  /** The hub's {@link KeyResolver} must give the same key for this sender and key id. */
  public SenderKey(SenderId sender, int keyId, byte[] key) {
    this(sender, () -> keyId, always(key.clone()));
  }

  /** A key that rolls. The link asks for the id in each cycle, and moves on without a break. */
  public SenderKey(SenderId sender, IntSupplier keyId, IntFunction<byte[]> keyOf) {
    this.sender = sender;
    this.keyId = keyId;
    this.keyOf = keyOf;
  }

  private static IntFunction<byte[]> always(byte[] key) {
    return id -> key;
  }
}
