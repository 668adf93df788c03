package dev.heddle.protocol.internal;

import java.net.HttpURLConnection;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/**
 * How a credential travels: in the clear, or over TLS to the servers of certain authorities. It is
 * part of the credential's text, so an ApplicationMaster or a user needs no trust store, and no
 * answer can talk a client out of TLS.
 *
 * @param authorities their certificates' fingerprints; none for those that the JVM trusts
 */
public record Trust(boolean isTls, List<String> authorities) {
  public static final Trust PLAIN = new Trust(false, List.of());
  public static final int MOST_AUTHORITIES = 8;

  private static final String MARK = "tls";
  private static final int FINGERPRINT_BYTES = 16;

  /** TLS, with those authorities, or with the JVM's if there are none. */
  public static Trust in(List<X509Certificate> authorities) {
    return new Trust(true, authorities.stream().map(Trust::fingerprint).toList());
  }

  static Trust parse(String text) {
    if (!text.matches(MARK + "(-[0-9a-f]{32}){0," + MOST_AUTHORITIES + "}")) {
      throw new IllegalArgumentException("not a list of authorities");
    }
    List<String> parts = List.of(text.split("-", -1));
    return new Trust(true, parts.subList(1, parts.size()));
  }

  public String scheme() {
    return isTls ? "https" : "http";
  }

  /** Makes a connection to {@link #scheme} accept only these authorities. */
  public void apply(HttpURLConnection connection) {
    if (!authorities.isEmpty()) {
      PinnedAuthorities.apply(this, connection);
    }
  }

  String text() {
    return MARK + authorities.stream().map(each -> "-" + each).collect(Collectors.joining());
  }

  static String fingerprint(X509Certificate certificate) {
    try {
      byte[] digest = Hmac.sha256().digest(certificate.getEncoded());
      return HexFormat.of().formatHex(digest, 0, FINGERPRINT_BYTES);
    } catch (CertificateException e) {
      throw new IllegalArgumentException("a certificate is malformed", e);
    }
  }
}
