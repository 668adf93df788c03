package dev.heddle.protocol.internal;

import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Every key of a cluster, each derived from a purpose and one secret of its {@link KeyRing}. A
 * cluster without a secret derives them from the empty one, so that both kinds run the same code.
 * Thread-safe.
 *
 * <p>What is derived for an id that is not in the ring is random, so it matches nothing.
 */
public final class ClusterKeys {
  /** The id of a plain secret. */
  public static final int FIRST_KEY_ID = 1;

  private static final long STALE_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final @Nullable Path file;
  private final Trust trust;
  private volatile KeyRing ring;
  private volatile int signingId;
  private volatile long refreshedAt = System.nanoTime();

  private ClusterKeys(KeyRing ring, @Nullable Path file, Trust trust) {
    this.ring = ring;
    this.file = file;
    this.trust = trust;
    signingId = ring.signing(Instant.now()).id();
  }

  /** The keys for that secret, which is empty when the cluster has none. */
  public static ClusterKeys of(byte[] secret) {
    return new ClusterKeys(KeyRing.of(secret), null, Trust.PLAIN);
  }

  /** The keys in that file, or those for no secret. */
  public static ClusterKeys read(Optional<Path> secretFile) {
    return secretFile
        .map(file -> new ClusterKeys(KeyRing.read(file), file, Trust.PLAIN))
        .orElseGet(ClusterKeys::withoutSecret);
  }

  public static ClusterKeys withoutSecret() {
    return of(new byte[0]);
  }

  /** The same keys, whose credentials are sent only to the servers that {@code trust} accepts. */
  public ClusterKeys over(Trust trust) {
    return new ClusterKeys(ring, file, trust);
  }

  public boolean hasSecret() {
    return ring.keys().get(0).secret.length > 0;
  }

  /** The id with which to sign now. */
  public int signingId() {
    return signingId;
  }

  public boolean accepts(int keyId) {
    return ring.find(keyId) != null;
  }

  /** The ids that are accepted. */
  public List<Integer> ids() {
    return ring.keys().stream().map(KeyRing.Key::id).toList();
  }

  /**
   * Reads the file again, and moves to a key whose time has come.
   *
   * @throws HeddleException if the file cannot be used; the keys read before then stay
   */
  public synchronized void refresh() {
    refreshedAt = System.nanoTime();
    try {
      if (file != null) {
        KeyRing next = KeyRing.read(file);
        requireSameSecrets(next);
        ring = next;
      }
    } finally {
      signingId = ring.signing(Instant.now()).id();
    }
  }

  /** Authenticates the batches between any NodeManager and the ResourceManager. */
  public byte[] nodeLinkKey(int keyId) {
    return derive("node-link", keyId, "");
  }

  /** Seal the ResourceManagers' state. The one to use comes first, then all that are accepted. */
  public List<byte[]> storeKeys() {
    int signing = signingId;
    return ids().stream()
        .sorted(Comparator.comparing(id -> id != signing))
        .map(id -> derive("store", id, ""))
        .toList();
  }

  public byte[] containerTokenKey(int keyId) {
    return derive("container-token", keyId, "");
  }

  /** Signs the tokens of that kind which Hadoop's clients carry. */
  public byte[] hadoopTokenKey(int keyId, String kind) {
    return derive("hadoop-token", keyId, kind);
  }

  /** Opens every HTTP route but the one that starts containers. It follows the signing key. */
  public Credential clusterCredential() {
    return Credential.following(
        () -> {
          refreshIfStale();
          // The old key may be retired as soon as the new one signs, and so before a refresh.
          return clusterCredential(ring.signing(Instant.now()).id());
        });
  }

  public Credential clusterCredential(int keyId) {
    return issue(keyId, Subject.CLUSTER);
  }

  /** Opens that attempt's own containers, and yields its {@link Credential#linkKey}. */
  public Credential attemptCredential(AttemptId attempt) {
    return attemptCredential(signingId, attempt);
  }

  public Credential attemptCredential(int keyId, AttemptId attempt) {
    return issue(keyId, new Subject.Attempt(attempt));
  }

  /** Makes its bearer that user until the expiry, to the second. */
  public Credential userToken(String user, Instant expiry) {
    return issue(signingId, new Subject.User(user, expiry.getEpochSecond(), false));
  }

  public Credential issue(int keyId, Subject subject) {
    String name = subject.equals(Subject.CLUSTER) ? "" : subject.text();
    return Credential.of(keyId, subject, derive(subject.purpose(), keyId, name), trust);
  }

  /** Whether the credential comes from one of this cluster's keys. It may have expired. */
  public boolean issued(Credential credential) {
    Credential shown = credential.now();
    return accepts(shown.keyId()) && issue(shown.keyId(), shown.subject()).hasProofOf(shown);
  }

  /** For a client that runs for long. Daemons refresh more often by themselves. */
  private void refreshIfStale() {
    try {
      if (file != null && System.nanoTime() - refreshedAt > STALE_NANOS) {
        refresh();
      }
    } catch (HeddleException e) {
      // The keys that it has may still be good, and the daemon says if they are not.
    }
  }

  /** Taking another secret under the same id would cut off everything that holds the first. */
  private void requireSameSecrets(KeyRing next) {
    for (KeyRing.Key key : next.keys()) {
      KeyRing.Key known = ring.find(key.id());
      if (known != null && !MessageDigest.isEqual(known.secret, key.secret)) {
        throw new HeddleException(
            Kind.CONFLICT,
            "key %d in %s has another secret now, which takes a restart; 'heddle key roll' changes it without one"
                .formatted(key.id(), file));
      }
    }
  }

  private byte[] derive(String purpose, int keyId, String subject) {
    KeyRing.Key key = ring.find(keyId);
    return key == null
        ? KeyRing.randomSecret()
        : Hmac.of(key.secret, "heddle1/" + purpose + "/" + keyId + "/" + subject);
  }
}
