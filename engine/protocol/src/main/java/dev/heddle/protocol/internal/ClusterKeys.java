package dev.heddle.protocol.internal;

import dev.heddle.protocol.AttemptId;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;

/**
 * Every key of a cluster, each derived from its secret, a purpose and a key id. A cluster without a
 * secret derives them from the empty one, so that both kinds run the same code.
 */
public final class ClusterKeys {
  /** The key id in use until keys roll. */
  public static final int FIRST_KEY_ID = 1;

  private final byte[] secret;

  private ClusterKeys(byte[] secret) {
    this.secret = secret;
  }

  /** The keys for that secret, which is empty when the cluster has none. */
  public static ClusterKeys of(byte[] secret) {
    return new ClusterKeys(secret.clone());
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
