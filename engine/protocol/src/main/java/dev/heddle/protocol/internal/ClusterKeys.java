package dev.heddle.protocol.internal;

import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Optional;

/**
 * Every key of a cluster, each derived from its secret, a purpose and a key id. A cluster without a
 * secret derives them from the empty one, so that both kinds run the same code.
 */
public final class ClusterKeys {
  /** The key id in use until keys roll. */
  public static final int FIRST_KEY_ID = 1;

  private static final int MIN_SECRET_LENGTH = 16;
  private static final int MAX_FILE_BYTES = 4096;

  private final byte[] secret;

  private ClusterKeys(byte[] secret) {
    this.secret = secret;
  }

  /** The keys for that secret, which is empty when the cluster has none. */
  public static ClusterKeys of(byte[] secret) {
    return new ClusterKeys(secret.clone());
  }

  /**
   * The keys for the secret in that file, or for none. White space round the secret and a byte
   * order mark do not count, so a copy made in an editor gives the same keys.
   */
  public static ClusterKeys read(Optional<Path> secretFile) {
    if (secretFile.isEmpty()) {
      return withoutSecret();
    }
    String name = "the cluster secret file " + secretFile.get();
    byte[] bytes;
    try (InputStream in = new FileInputStream(secretFile.get().toFile())) {
      bytes = in.readNBytes(MAX_FILE_BYTES + 1);
    } catch (IOException e) {
      throw new HeddleException(
          Kind.INVALID, "cannot read the cluster secret file " + e.getMessage(), e);
    }
    String secret = text(bytes).strip();
    if (secret.length() < MIN_SECRET_LENGTH || bytes.length > MAX_FILE_BYTES) {
      throw new HeddleException(
          Kind.INVALID,
          name
              + " must hold "
              + MIN_SECRET_LENGTH
              + " to "
              + MAX_FILE_BYTES
              + " characters; make one with: openssl rand -hex 32");
    }
    return new ClusterKeys(secret.getBytes(StandardCharsets.UTF_8));
  }

  /** Latin-1 keeps every byte, so a binary secret loses nothing. */
  private static String text(byte[] bytes) {
    String text = new String(bytes, StandardCharsets.ISO_8859_1);
    if (text.startsWith("\377\376") || text.startsWith("\376\377")) {
      return new String(bytes, StandardCharsets.UTF_16);
    }
    return text.startsWith("\357\273\277") ? text.substring(3) : text;
  }

  public static ClusterKeys withoutSecret() {
    return of(new byte[0]);
  }

  public boolean hasSecret() {
    return secret.length > 0;
  }

  /** Authenticates the batches between any NodeManager and the ResourceManager. */
  public byte[] nodeLinkKey(int keyId) {
    return derive("node-link", keyId, "");
  }

  public byte[] containerTokenKey(int keyId) {
    return derive("container-token", keyId, "");
  }

  /** Signs the tokens of that kind which Hadoop's clients carry. */
  public byte[] hadoopTokenKey(int keyId, String kind) {
    return derive("hadoop-token", keyId, kind);
  }

  /** Opens every HTTP route but the one that starts containers. */
  public Credential clusterCredential(int keyId) {
    return new Credential(keyId, null, derive("cluster-credential", keyId, ""));
  }

  /** Opens that attempt's own containers, and yields its {@link Credential#linkKey}. */
  public Credential attemptCredential(int keyId, AttemptId attempt) {
    return new Credential(keyId, attempt, derive("attempt-credential", keyId, attempt.toString()));
  }

  /** Whether the credential comes from this cluster's secret. */
  public boolean issued(Credential credential) {
    AttemptId attempt = credential.attempt();
    Credential expected =
        attempt == null
            ? clusterCredential(credential.keyId())
            : attemptCredential(credential.keyId(), attempt);
    return MessageDigest.isEqual(
        expected.text().getBytes(StandardCharsets.UTF_8),
        credential.text().getBytes(StandardCharsets.UTF_8));
  }

  private byte[] derive(String purpose, int keyId, String subject) {
    return Hmac.of(secret, "heddle1/" + purpose + "/" + keyId + "/" + subject);
  }
}
