package dev.heddle.protocol.internal;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/**
 * HMAC-SHA256 on a {@link MessageDigest}. {@code javax.crypto.Mac} loads several security providers
 * and the JCE policy on first use, which a short-lived command would feel.
 */
final class Hmac {
  private static final int BLOCK = 64;
  static final int LENGTH = 32;
  private static final byte INNER_PAD = 0x36;
  private static final byte OUTER_PAD = 0x5c;

  private Hmac() {}

  static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }

  static byte[] of(byte[] key, String message) {
    byte[] bytes = message.getBytes(StandardCharsets.UTF_8);
    return of(key, bytes, 0, bytes.length);
  }

  static byte[] of(byte[] key, byte[] message, int offset, int length) {
    MessageDigest digest = sha256();
    byte[] shortKey = key.length > BLOCK ? digest.digest(key) : key;
    digest.update(padded(shortKey, INNER_PAD));
    digest.update(message, offset, length);
    byte[] inner = digest.digest();
    digest.update(padded(shortKey, OUTER_PAD));
    return digest.digest(inner);
  }

  private static byte[] padded(byte[] key, byte pad) {
    byte[] block = new byte[BLOCK];
    for (int i = 0; i < BLOCK; i++) {
      block[i] = (byte) (i < key.length ? key[i] ^ pad : pad);
    }
    return block;
  }
}
