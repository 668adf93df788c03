package dev.heddle.protocol.internal;

import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.NodeId;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.IntSupplier;

/**
 * Signs container tokens without allocating. One thread at a time signs for an owner.
 *
 * <pre>
 * header  version, key id, cluster timestamp, application, attempt, user
 * body    epoch, sequence, expiry, master flag, priority, request id,
 *         number of amounts, amounts, host, port
 * tag     SipHash-2-4 of the body, under the first half of HMAC(container-token key, header)
 * </pre>
 *
 * Numbers are unsigned LEB128, and texts are a length and UTF-8. The header is the same for all of
 * an attempt's tokens, so it is hashed once, into the attempt's key.
 */
public final class TokenSigner {
  /** The most resource types that a token carries. */
  public static final int MAX_AMOUNTS = 64;

  /** The longest user name, in bytes of UTF-8. */
  public static final int MAX_USER_BYTES = 255;

  /** Room for any token. A typical one takes 60 to 80 bytes. */
  public static final int MAX_LENGTH = 1280;

  static final int VERSION = 1;
  static final int SEQUENCE_BITS = 40;

  private final ClusterKeys keys;
  private final IntSupplier keyId;

  /** The part of a token that one attempt's containers share. Make it once per attempt. */
  public static final class Owner {
    private final AttemptId attempt;
    private final String user;
    private int keyId;
    private byte[] header;
    private SipHash key;

    private Owner(AttemptId attempt, String user, ClusterKeys keys, int keyId) {
      this.attempt = attempt;
      this.user = user;
      useKey(keys, keyId);
    }

    private void useKey(ClusterKeys keys, int id) {
      byte[] bytes = new byte[MAX_USER_BYTES + 32];
      int at = putNumber(bytes, 0, VERSION);
      at = putNumber(bytes, at, Integer.toUnsignedLong(id));
      at = putNumber(bytes, at, attempt.applicationId().clusterTimestamp());
      at = putNumber(bytes, at, attempt.applicationId().id());
      at = putNumber(bytes, at, attempt.attempt());
      at = putText(bytes, at, user);
      keyId = id;
      header = Arrays.copyOf(bytes, at);
      key = attemptKey(keys, id, bytes, at);
    }
  }

  /** Signs with whichever key is the cluster's at the time. */
  public TokenSigner(ClusterKeys keys) {
    this(keys, keys::signingId);
  }

  public TokenSigner(ClusterKeys keys, int keyId) {
    this(keys, () -> keyId);
  }

  private TokenSigner(ClusterKeys keys, IntSupplier keyId) {
    this.keys = keys;
    this.keyId = keyId;
  }

  /** Prepares for an attempt's tokens. Any thread may call this. */
  public Owner owner(AttemptId attempt, String user) {
    if (user.getBytes(StandardCharsets.UTF_8).length > MAX_USER_BYTES) {
      throw new IllegalArgumentException("a user's name has at most " + MAX_USER_BYTES + " bytes");
    }
    return new Owner(attempt, user, keys, keyId.getAsInt());
  }

  /** A node's id as {@link #sign} takes it. Make it once per node. */
  public static byte[] encode(NodeId node) {
    byte[] bytes = new byte[node.host().length() + 8];
    return Arrays.copyOf(bytes, putNumber(bytes, putText(bytes, 0, node.host()), node.port()));
  }

  /**
   * Writes a token at {@code offset} of {@code out} and returns its length.
   *
   * @param containerId as {@link dev.heddle.protocol.ContainerId#id}
   * @param amounts the container's size in the cluster's order of types: memory, vcores, the rest
   * @param master whether the container is for the ApplicationMaster
   * @param expiry the last moment to start it, in epoch milliseconds by the ResourceManager's clock
   */
  public int sign(
      Owner owner,
      byte[] node,
      long containerId,
      int priority,
      long requestId,
      long[] amounts,
      boolean master,
      long expiry,
      byte[] out,
      int offset) {
    int count = amounts.length;
    while (count > 0 && amounts[count - 1] == 0) {
      count--;
    }
    if (count > MAX_AMOUNTS) {
      throw new IllegalArgumentException(
          "a token holds at most " + MAX_AMOUNTS + " resource types");
    }
    int id = keyId.getAsInt();
    if (owner.keyId != id) {
      owner.useKey(keys, id);
    }
    System.arraycopy(owner.header, 0, out, offset, owner.header.length);
    int body = offset + owner.header.length;
    int end = putNumber(out, body, containerId >>> SEQUENCE_BITS);
    end = putNumber(out, end, containerId & ((1L << SEQUENCE_BITS) - 1));
    end = putNumber(out, end, expiry);
    out[end++] = (byte) (master ? 1 : 0);
    end = putNumber(out, end, Integer.toUnsignedLong(priority));
    end = putNumber(out, end, requestId);
    out[end++] = (byte) count;
    for (int i = 0; i < count; i++) {
      end = putNumber(out, end, amounts[i]);
    }
    System.arraycopy(node, 0, out, end, node.length);
    end += node.length;
    owner.key.sign(out, body, end);
    return end + SipHash.TAG_BYTES - offset;
  }

  /** Signs one token the slow way, for callers off the hot path. */
  public byte[] sign(ContainerToken token) {
    byte[] out = new byte[MAX_LENGTH];
    long[] amounts = token.amounts().stream().mapToLong(Long::longValue).toArray();
    int length =
        sign(
            owner(token.containerId().attemptId(), token.user()),
            encode(token.nodeId()),
            token.containerId().id(),
            token.priority(),
            token.requestId(),
            amounts,
            token.master(),
            token.expiry(),
            out,
            0);
    return Arrays.copyOf(out, length);
  }

  static SipHash attemptKey(ClusterKeys keys, int keyId, byte[] token, int headerLength) {
    return new SipHash(Hmac.of(keys.containerTokenKey(keyId), token, 0, headerLength));
  }

  private static int putNumber(byte[] bytes, int at, long value) {
    while ((value & ~0x7fL) != 0) {
      bytes[at++] = (byte) (value | 0x80);
      value >>>= 7;
    }
    bytes[at] = (byte) value;
    return at + 1;
  }

  private static int putText(byte[] bytes, int at, String text) {
    byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
    int start = putNumber(bytes, at, utf8.length);
    System.arraycopy(utf8, 0, bytes, start, utf8.length);
    return start + utf8.length;
  }
}
