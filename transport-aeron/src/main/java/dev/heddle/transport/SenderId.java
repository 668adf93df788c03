package dev.heddle.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.protocol.internal.SipHash;
import java.nio.ByteBuffer;

/** Who is at the far end of a link: a node or an application attempt, in 128 bits. */
public record SenderId(Kind kind, long high, long low) {
  /** Decides which messages a sender may send and receive. The ordinal is on the wire. */
  public enum Kind {
    NODE,
    MASTER
  }

  /** The id of the node that serves HTTP at this host, spelled just so, and port. */
  public static SenderId node(String host, int httpPort) {
    ByteBuffer hash = ByteBuffer.wrap(SipHash.sha256((host + ":" + httpPort).getBytes(UTF_8)));
    return new SenderId(Kind.NODE, hash.getLong(), hash.getLong());
  }

  /** The id of an attempt's ApplicationMaster. */
  public static SenderId master(long clusterTimestamp, int application, int attempt) {
    return new SenderId(
        Kind.MASTER, clusterTimestamp, (long) application << 32 | Integer.toUnsignedLong(attempt));
  }

  /** A master's cluster timestamp. */
  public long clusterTimestamp() {
    return high;
  }

  /** A master's application number. */
  public int application() {
    return (int) (low >>> 32);
  }

  /** A master's attempt number. */
  public int attempt() {
    return (int) low;
  }

  @Override
  public String toString() {
    return kind == Kind.NODE
        ? "node %016x%016x".formatted(high, low)
        : "appattempt_%d_%04d_%06d".formatted(high, application(), attempt());
  }
}
