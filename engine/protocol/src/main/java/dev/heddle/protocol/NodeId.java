package dev.heddle.protocol;

import org.jspecify.annotations.Nullable;

/**
 * Names a node by its NodeManager's HTTP address, as {@code host:port}.
 *
 * @param host a name or an address; an IPv6 address has brackets only in the text form
 */
public record NodeId(String host, int port) implements Comparable<NodeId> {
  public NodeId {
    Checks.that(!host.isEmpty(), "a node's host is empty");
    Checks.atMost("a node's host", host, 255);
    for (int i = 0; i < host.length(); i++) {
      char c = host.charAt(i);
      if (c >= 128 || !(Character.isLetterOrDigit(c) || ".-_:%".indexOf(c) >= 0)) {
        throw new IllegalArgumentException(Checks.quoted(host) + " is not a host name or address");
      }
    }
    Checks.that(port >= 0 && port <= 65535, "a node's port must be from 0 to 65535");
  }

  /** Reads the text form, or throws {@link IllegalArgumentException}. */
  public static NodeId parse(String text) {
    try {
      String id = text.strip();
      int colon = id.lastIndexOf(':');
      String host = id.substring(0, Math.max(0, colon));
      if (host.startsWith("[") && host.endsWith("]")) {
        host = host.substring(1, host.length() - 1);
      }
      return new NodeId(host, Math.toIntExact(IdText.digits(id.substring(colon + 1))));
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw IdText.malformed(text, "a node id", "worker-7.example.com:8042");
    }
  }

  @Override
  public int compareTo(NodeId other) {
    int order = host.compareTo(other.host);
    return order != 0 ? order : Integer.compare(port, other.port);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof NodeId that && compareTo(that) == 0;
  }

  @Override
  public int hashCode() {
    return 31 * host.hashCode() + port;
  }

  @Override
  public String toString() {
    return (host.indexOf(':') >= 0 ? "[" + host + "]" : host) + ":" + port;
  }
}
