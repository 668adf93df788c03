package dev.heddle.transport;

/** A sender's id, and the key with which it proves it. */
public final class SenderKey {
  final SenderId sender;
  final int keyId;
  final byte[] key;

  /** The hub's {@link KeyResolver} must give the same key for this sender and key id. */
  public SenderKey(SenderId sender, int keyId, byte[] key) {
    this.sender = sender;
    this.keyId = keyId;
    this.key = key.clone();
  }
}
