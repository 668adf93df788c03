package dev.heddle.transport;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.stream.Collectors;

/** Socket addresses, as Aeron and people write them. */
final class Addresses {
  private Addresses() {}

  /** As the user gave it, with no look-up. */
  static String describe(InetSocketAddress address) {
    String host = address.getHostString();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
  }

  static String describe(List<InetSocketAddress> addresses) {
    return addresses.stream().map(Addresses::describe).collect(Collectors.joining(" or "));
  }

  /** Looks the name up afresh. */
  static InetSocketAddress resolve(InetSocketAddress address) throws UnknownHostException {
    try {
      return new InetSocketAddress(
          InetAddress.getByName(address.getHostString()), address.getPort());
    } catch (UnknownHostException e) {
      if (address.isUnresolved()) {
        throw new UnknownHostException("unknown host " + address.getHostString());
      }
      return address;
    }
  }

  /** Numeric, so that the driver never waits for a name. */
  static String udpChannel(InetAddress address, int port) {
    String host = address.getHostAddress();
    return "aeron:udp?endpoint="
        + (address instanceof Inet6Address ? "[" + host + "]" : host)
        + ":"
        + port;
  }

  /** The local address that leads to a remote one. Sends nothing. */
  static InetAddress localAddressTowards(InetSocketAddress remote) throws IOException {
    if (remote.getAddress().isLoopbackAddress()) {
      return remote.getAddress();
    }
    try (DatagramSocket socket = new DatagramSocket(null)) {
      socket.connect(remote);
      return socket.getLocalAddress();
    }
  }

  static TransportException cannotListen(
      String protocol, InetSocketAddress address, Exception cause) {
    return new TransportException(
        "cannot listen on %s port %d of %s: %s; free it or configure another address"
            .formatted(protocol, address.getPort(), address.getHostString(), cause.getMessage()),
        cause);
  }
}
