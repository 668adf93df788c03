package dev.heddle.config;

import java.net.InetSocketAddress;

/** A host and a port, as configured. Port 0 asks for any free one. */
public record Address(String host, int port) {
  private static final int MAX_PORT = 65535;

  /**
   * Reads {@code host}, {@code host:port} or {@code [v6]:port}.
   *
   * @throws IllegalArgumentException with a phrase that says what is wrong with the text
   */
  static Address parse(String text, int defaultPort) {
    int colon = text.lastIndexOf(':');
    if (colon < 0 || text.endsWith("]")) {
      return new Address(parseHost(text), defaultPort);
    }
    String port = text.substring(colon + 1);
    if (text.contains("/") || !port.matches("[0-9]{1,5}") || Integer.parseInt(port) > MAX_PORT) {
      throw new IllegalArgumentException("must be host:port, with a port from 0 to " + MAX_PORT);
    }
    return new Address(parseHost(text.substring(0, colon)), Integer.parseInt(port));
  }

  static String parseHost(String text) {
    String host =
        text.startsWith("[") && text.endsWith("]") ? text.substring(1, text.length() - 1) : text;
    boolean v6 = host.indexOf(':') != host.lastIndexOf(':');
    if (!host.matches(v6 ? "[0-9A-Fa-f:.]+(%[\\w.-]+)?" : "[\\w.-]+")) {
      throw new IllegalArgumentException("does not give a host name or an IP address");
    }
    return host;
  }

  /** Looks the host up. The result is unresolved if that fails. */
  public InetSocketAddress resolve() {
    return new InetSocketAddress(host, port);
  }

  /** The form that a URL or a setting takes. */
  @Override
  public String toString() {
    return (host.indexOf(':') < 0 ? host : "[" + host + "]") + ":" + port;
  }
}
