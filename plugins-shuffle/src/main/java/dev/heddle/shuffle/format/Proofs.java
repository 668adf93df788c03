package dev.heddle.shuffle.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** How each side shows that it knows a job's secret, without sending it. */
public final class Proofs {
  private static final SecureRandom RANDOM = new SecureRandom();

  private Proofs() {}

  public static byte[] nonce() {
    byte[] nonce = new byte[Wire.NONCE_BYTES];
    RANDOM.nextBytes(nonce);
    return nonce;
  }

  public static byte[] ofConsumer(
      byte[] secret, String application, byte[] consumerNonce, byte[] serviceNonce) {
    return hmac(
        "HmacSHA256",
        secret,
        consumerNonce,
        serviceNonce,
        ("consumer " + application).getBytes(UTF_8));
  }

  public static byte[] ofService(
      byte[] secret, String application, byte[] consumerNonce, byte[] serviceNonce) {
    return hmac(
        "HmacSHA256",
        secret,
        consumerNonce,
        serviceNonce,
        ("service " + application).getBytes(UTF_8));
  }

  /** The hash in the headers of Hadoop's own shuffle. */
  public static String ofHadoop(byte[] secret, String text) {
    return Base64.getEncoder().encodeToString(hmac("HmacSHA1", secret, text.getBytes(UTF_8)));
  }

  private static byte[] hmac(String algorithm, byte[] secret, byte[]... parts) {
    try {
      Mac mac = Mac.getInstance(algorithm);
      mac.init(new SecretKeySpec(secret, algorithm));
      for (byte[] part : parts) {
        mac.update(part);
      }
      return mac.doFinal();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JDK has " + algorithm, e);
    }
  }
}
