package dev.heddle.protocol.internal;

import dev.heddle.protocol.AttemptId;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Proof of being a {@link Subject}. Its text, {@code heddle1.<key id>.<subject>.<proof>} and then
 * its {@link Trust}, is an HTTP bearer token.
 */
public final class Credential {
  private static final String VERSION = "heddle1";
  private static final int PROOF_BYTES = Hmac.LENGTH;

  private static final class Parts {
    final int keyId;
    final Subject subject;
    final byte[] proof;
    final Trust trust;

    Parts(int keyId, Subject subject, byte[] proof, Trust trust) {
      this.keyId = keyId;
      this.subject = subject;
      this.proof = proof;
      this.trust = trust;
    }
  }

  private final Supplier<Parts> parts;

  private Credential(Supplier<Parts> parts) {
    this.parts = parts;
  }

  static Credential of(int keyId, Subject subject, byte[] proof, Trust trust) {
    Parts fixed = new Parts(keyId, subject, proof, trust);
    return new Credential(() -> fixed);
  }

  /** One that is always the latest, for a holder that outlives a roll of the keys. */
  public static Credential following(Supplier<Credential> latest) {
    return new Credential(() -> latest.get().parts.get());
  }

  /** Reads {@link #text}, or throws {@link IllegalArgumentException} without repeating it. */
  public static Credential parse(String text) {
    String[] parts = text.strip().split("\\.", 5);
    if (!parts[0].equals(VERSION) && parts[0].matches("heddle[0-9]{1,4}")) {
      throw new IllegalArgumentException("the credential is from a newer release of Heddle");
    }
    if (parts.length < 4 || !parts[0].equals(VERSION)) {
      throw malformed();
    }
    try {
      return of(
          Integer.parseInt(parts[1]),
          Subject.parse(parts[2]),
          Base64.getUrlDecoder().decode(parts[3]),
          parts.length == 4 ? Trust.PLAIN : Trust.parse(parts[4]));
    } catch (IllegalArgumentException e) {
      throw malformed();
    }
  }

  private static IllegalArgumentException malformed() {
    return new IllegalArgumentException("the credential is malformed");
  }

  /** As it is at this moment, and stays. */
  public Credential now() {
    Parts present = parts.get();
    return new Credential(() -> present);
  }

  public int keyId() {
    return parts.get().keyId;
  }

  public Subject subject() {
    return parts.get().subject;
  }

  /** The servers to which it may be sent. */
  public Trust trust() {
    return parts.get().trust;
  }

  /** The same proof, for other servers. */
  public Credential over(Trust trust) {
    Parts own = parts.get();
    return of(own.keyId, own.subject, own.proof, trust);
  }

  /** Whose it is; null unless it is an attempt's. */
  public @Nullable AttemptId attempt() {
    return subject() instanceof Subject.Attempt attempt ? attempt.id() : null;
  }

  /** Authenticates the batches between an attempt's ApplicationMaster and the ResourceManager. */
  public byte[] linkKey() {
    return Hmac.of(parts.get().proof, "heddle1/attempt-link");
  }

  /** The proof of this subject's next credential, such that only this one's holder can read it. */
  public byte[] seal(Credential next) {
    Parts sealed = next.parts.get();
    return mask(sealed.keyId, sealed.proof);
  }

  /** The credential that {@link #seal} was given. */
  public Credential unseal(int keyId, byte[] sealed) {
    Parts own = parts.get();
    return of(keyId, own.subject, mask(keyId, sealed), own.trust);
  }

  /** The whole credential, which is a secret. */
  public String text() {
    Parts own = parts.get();
    String proof = Base64.getUrlEncoder().withoutPadding().encodeToString(own.proof);
    return name(own) + "." + proof + (own.trust.isTls() ? "." + own.trust.text() : "");
  }

  /** Leaves out the proof, so it is safe in a log. */
  @Override
  public String toString() {
    return name(parts.get());
  }

  boolean hasProofOf(Credential other) {
    return MessageDigest.isEqual(parts.get().proof, other.parts.get().proof);
  }

  /** Each pad hides only one value, since a subject has one proof for each key id. */
  private byte[] mask(int keyId, byte[] bytes) {
    if (bytes.length != PROOF_BYTES) {
      throw malformed();
    }
    byte[] pad = Hmac.of(parts.get().proof, "heddle1/renewal/" + keyId);
    for (int i = 0; i < PROOF_BYTES; i++) {
      pad[i] ^= bytes[i];
    }
    return pad;
  }

  private static String name(Parts parts) {
    return VERSION + "." + parts.keyId + "." + parts.subject.text();
  }
}
