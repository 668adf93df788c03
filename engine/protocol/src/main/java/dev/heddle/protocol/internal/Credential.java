package dev.heddle.protocol.internal;

import dev.heddle.protocol.AttemptId;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * Proof of being the cluster's operator or one attempt's ApplicationMaster. Its text, {@code
 * heddle1.<key id>.<cluster | attempt id>.<proof>}, is an HTTP bearer token.
 */
public final class Credential {
  private static final String VERSION = "heddle1";
  private static final String CLUSTER = "cluster";

  private final int keyId;
  private final @Nullable AttemptId attempt;
  private final byte[] proof;

  Credential(int keyId, @Nullable AttemptId attempt, byte[] proof) {
    this.keyId = keyId;
    this.attempt = attempt;
    this.proof = proof;
  }

  /** Reads {@link #text}, or throws {@link IllegalArgumentException} without repeating it. */
  public static Credential parse(String text) {
    String[] parts = text.strip().split("\\.", 4);
    if (!parts[0].equals(VERSION) && parts[0].matches("heddle[0-9]{1,4}")) {
      throw new IllegalArgumentException("the credential is from a newer release of Heddle");
    }
    if (parts.length != 4 || !parts[0].equals(VERSION)) {
      throw malformed();
    }
    try {
      return new Credential(
          Integer.parseInt(parts[1]),
          parts[2].equals(CLUSTER) ? null : AttemptId.parse(parts[2]),
          Base64.getUrlDecoder().decode(parts[3]));
    } catch (IllegalArgumentException e) {
      throw malformed();
    }
  }

  private static IllegalArgumentException malformed() {
    return new IllegalArgumentException("the credential is malformed");
  }

  public int keyId() {
    return keyId;
  }

  /** Whose it is; null for the cluster's own. */
  public @Nullable AttemptId attempt() {
    return attempt;
  }

  /** Authenticates the batches between an attempt's ApplicationMaster and the ResourceManager. */
  public byte[] linkKey() {
    return Hmac.of(proof, "heddle1/attempt-link");
  }

  /** The whole credential, which is a secret. */
  public String text() {
    return this + "." + Base64.getUrlEncoder().withoutPadding().encodeToString(proof);
  }

  /** Leaves out the proof, so it is safe in a log. */
  @Override
  public String toString() {
    return VERSION + "." + keyId + "." + (attempt == null ? CLUSTER : attempt);
  }
}
