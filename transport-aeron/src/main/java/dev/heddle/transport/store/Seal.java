package dev.heddle.transport.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** AES-256-GCM under a key derived for one purpose. A sealed text is nonce, cipher text and tag. */
final class Seal {
  static final int TAG_BYTES = 16;
  private static final int NONCE_BYTES = 12;
  static final int OVERHEAD = NONCE_BYTES + TAG_BYTES;

  private final List<SecretKeySpec> keys;
  private final Cipher cipher;

  /** Counts on from a random start. */
  private final ByteBuffer nonce = ByteBuffer.wrap(random(NONCE_BYTES));

  Seal(byte[] storeKey, String purpose) {
    this(List.of(storeKey), purpose);
  }

  /** Seals with the first key, and opens with any. */
  Seal(List<byte[]> storeKeys, String purpose) {
    keys = storeKeys.stream().map(key -> new SecretKeySpec(derive(key, purpose), "AES")).toList();
    try {
      cipher = Cipher.getInstance("AES/GCM/NoPadding");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  static byte[] random(int length) {
    byte[] bytes = new byte[length];
    new SecureRandom().nextBytes(bytes);
    return bytes;
  }

  static byte[] derive(byte[] storeKey, String purpose) {
    return hmac(storeKey).doFinal(("heddle store " + purpose).getBytes(UTF_8));
  }

  static Mac hmac(byte[] key) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Given as the next text's context, it makes a chain from which no link can be taken. */
  static byte[] tagOf(byte[] sealed) {
    return Arrays.copyOfRange(sealed, sealed.length - TAG_BYTES, sealed.length);
  }

  /**
   * @param context is not included, but opening takes the same
   */
  byte[] seal(byte[] context, byte[] plain, int length) {
    nonce.putLong(0, nonce.getLong(0) + 1);
    byte[] sealed = Arrays.copyOf(nonce.array(), length + OVERHEAD);
    try {
      start(Cipher.ENCRYPT_MODE, keys.get(0), sealed, context)
          .doFinal(plain, 0, length, sealed, NONCE_BYTES);
      return sealed;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Null unless one of the keys sealed it in this context. */
  byte @Nullable [] open(byte[] context, byte[] sealed) {
    for (int i = 0; i < keys.size() && sealed.length >= OVERHEAD; i++) {
      try {
        return start(Cipher.DECRYPT_MODE, keys.get(i), sealed, context)
            .doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES);
      } catch (GeneralSecurityException e) {
        // The next key may fit.
      }
    }
    return null;
  }

  private Cipher start(int mode, SecretKeySpec key, byte[] sealed, byte[] context)
      throws GeneralSecurityException {
    cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, sealed, 0, NONCE_BYTES));
    cipher.updateAAD(context);
    return cipher;
  }
}
