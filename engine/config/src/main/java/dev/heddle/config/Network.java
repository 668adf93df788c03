package dev.heddle.config;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The addresses that share their first bits with one. */
public record Network(InetAddress base, int bits) {
  private static final Pattern FORM =
      Pattern.compile(
          "((?:(?:25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])(?:\\.(?=[0-9])|(?=/|$))){4}"
              + "|[0-9A-Fa-f]{0,4}:[0-9A-Fa-f:.]{1,44})(?:/([0-9]{1,3}))?");

  /** Takes only literal addresses, so nothing is looked up. */
  static Network parse(String text) {
    Matcher form = FORM.matcher(text);
    try {
      if (form.matches()) {
        String address = form.group(1);
        InetAddress base =
            InetAddress.getByName(address.contains(":") ? "[" + address + "]" : address);
        int length = base.getAddress().length * Byte.SIZE;
        int bits = form.group(2) == null ? length : Integer.parseInt(form.group(2));
        if (bits <= length) {
          return new Network(base, bits);
        }
      }
    } catch (UnknownHostException e) {
      // As below.
    }
    throw new IllegalArgumentException("must be IP addresses or networks, such as 10.1.0.0/16");
  }

  /** Whether the address is in one of the networks, or the list is empty. */
  public static boolean admit(List<Network> networks, InetAddress address) {
    return networks.isEmpty() || networks.stream().anyMatch(network -> network.contains(address));
  }

  private boolean contains(InetAddress address) {
    byte[] own = base.getAddress();
    byte[] other = address.getAddress();
    BigInteger difference = new BigInteger(1, own).xor(new BigInteger(1, other));
    return own.length == other.length && difference.bitLength() <= own.length * Byte.SIZE - bits;
  }
}
