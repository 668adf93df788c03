package dev.heddle.protocol.internal;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.NodeId;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * What a container token says: enough to rebuild the grant. {@link TokenSigner} has the format.
 *
 * @param amounts the size in the cluster's order of resource types, without trailing zeros
 * @param master whether the container is for the ApplicationMaster
 * @param expiry the last moment to start it, in epoch milliseconds by the ResourceManager's clock
 */
public record ContainerToken(
    ContainerId containerId,
    NodeId nodeId,
    String user,
    int priority,
    long requestId,
    List<Long> amounts,
    boolean master,
    long expiry) {

  /**
   * Checks the signature and reads the token, or throws. Node and expiry are left to the caller.
   */
  public static ContainerToken verify(byte[] token, ClusterKeys keys) {
    return read(token, keys, false);
  }

  /**
   * Reads a token that a node checked when it started the container, and has kept since. Its key
   * may have been retired meanwhile, and the signature then goes unchecked.
   */
  public static ContainerToken ofStarted(byte[] token, ClusterKeys keys) {
    return read(token, keys, true);
  }

  private static ContainerToken read(byte[] token, ClusterKeys keys, boolean started) {
    int tagStart = token.length - TokenSigner.TAG_LENGTH;
    if (tagStart <= 0 || token.length > TokenSigner.MAX_LENGTH) {
      throw malformed();
    }
    try {
      ByteBuffer in = ByteBuffer.wrap(token, 0, tagStart);
      long version = number(in);
      if (version != TokenSigner.VERSION) {
        throw new HeddleException(
            Kind.INVALID,
            "the container token has version "
                + version
                + ", and this release reads only version "
                + TokenSigner.VERSION);
      }
      int keyId = (int) number(in);
      AttemptId attempt =
          new AttemptId(new ApplicationId(number(in), (int) number(in)), (int) number(in));
      String user = text(in);

      if (!keys.accepts(keyId)) {
        if (started) {
          return readBody(in, attempt, user);
        }
        throw new HeddleException(
            Kind.FORBIDDEN,
            "the container token's key "
                + keyId
                + " has been retired, or has not reached this node");
      }
      byte[] attemptKey = Hmac.of(keys.containerTokenKey(keyId), token, 0, in.position());
      byte[] tag =
          Arrays.copyOf(
              Hmac.of(attemptKey, token, in.position(), in.remaining()), TokenSigner.TAG_LENGTH);
      if (!MessageDigest.isEqual(tag, Arrays.copyOfRange(token, tagStart, token.length))) {
        throw new HeddleException(
            Kind.FORBIDDEN,
            "the container token's signature is wrong: it was altered, or made with another cluster secret");
      }
      return readBody(in, attempt, user);
    } catch (BufferUnderflowException | IllegalArgumentException e) {
      throw malformed();
    }
  }

  /** The amount of the resource type at that index. */
  public long amount(int index) {
    return index < amounts.size() ? amounts.get(index) : 0;
  }

  private static ContainerToken readBody(ByteBuffer in, AttemptId attempt, String user) {
    ContainerId id = ContainerId.of(attempt, (int) number(in), number(in));
    long expiry = number(in);
    boolean master = (number(in) & 1) != 0;
    int priority = (int) number(in);
    long requestId = number(in);
    List<Long> amounts = new ArrayList<>();
    for (long count = number(in); count > 0; count--) {
      amounts.add(number(in));
    }
    NodeId node = new NodeId(text(in), (int) number(in));
    return new ContainerToken(
        id, node, user, priority, requestId, List.copyOf(amounts), master, expiry);
  }

  private static long number(ByteBuffer in) {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      byte next = in.get();
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw malformed();
  }

  private static String text(ByteBuffer in) {
    long length = number(in);
    if (length < 0 || length > in.remaining()) {
      throw malformed();
    }
    byte[] utf8 = new byte[(int) length];
    in.get(utf8);
    return new String(utf8, StandardCharsets.UTF_8);
  }

  private static HeddleException malformed() {
    return new HeddleException(Kind.INVALID, "the container token is malformed or cut short");
  }
}
