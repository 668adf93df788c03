package dev.heddle.transport;

import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;

/** HMAC-SHA256 that, unlike {@code javax.crypto.Mac}, allocates nothing, even to change keys. */
final class Hmac {
  private static final int BLOCK_BYTES = 64;

  private final MessageDigest digest = sha256();
  private final byte[] pad = new byte[BLOCK_BYTES];
  private final byte[] result = new byte[32];

  static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }

  /** Returns the MAC, in an array that the next call overwrites. */
  byte[] of(byte[] key, byte[] data, int offset, int length) {
    int keyLength = key.length;
    if (keyLength > BLOCK_BYTES) {
      digest.update(key);
      finishInto(pad);
      keyLength = result.length;
    } else {
      System.arraycopy(key, 0, pad, 0, keyLength);
    }
    Arrays.fill(pad, keyLength, BLOCK_BYTES, (byte) 0);
    startWithPad(0x36);
    digest.update(data, offset, length);
    finishInto(result);
    startWithPad(0x36 ^ 0x5c);
    digest.update(result);
    finishInto(result);
    return result;
  }

  private void startWithPad(int mask) {
    for (int i = 0; i < BLOCK_BYTES; i++) {
      pad[i] = (byte) (pad[i] ^ mask);
    }
    digest.update(pad);
  }

  private void finishInto(byte[] target) {
    try {
      digest.digest(target, 0, result.length);
    } catch (DigestException e) {
      throw new IllegalStateException(e);
    }
  }
}
