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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks and reads container tokens, and keeps their attempts' keys. One thread uses a reader. */
public final class TokenReader {
  private record Header(int keyId, AttemptId attempt, String user) {}

  private final ClusterKeys keys;
  private final Map<Header, SipHash> attemptKeys = new HashMap<>();

  public TokenReader(ClusterKeys keys) {
    this.keys = keys;
  }

  /** As {@link ContainerToken#ofStarted}. */
  public ContainerToken ofStarted(byte[] token) {
    return read(token, true);
  }

  ContainerToken read(byte[] token, boolean started) {
    int tagStart = token.length - SipHash.TAG_BYTES;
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
      Header header = new Header(keyId, attempt, user);
      SipHash known = attemptKeys.get(header);
      SipHash attemptKey =
          known != null ? known : TokenSigner.attemptKey(keys, keyId, token, in.position());
      if (!attemptKey.hasSigned(token, in.position(), tagStart)) {
        throw new HeddleException(
            Kind.FORBIDDEN,
            "the container token's signature is wrong: it was altered, or made with another cluster secret");
      }
      if (known == null) {
        attemptKeys.put(header, attemptKey);
      }
      return readBody(in, attempt, user);
    } catch (BufferUnderflowException | IllegalArgumentException e) {
      throw malformed();
    }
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
