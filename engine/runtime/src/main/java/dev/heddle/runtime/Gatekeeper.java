package dev.heddle.runtime;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Printable;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.Subject;
import dev.heddle.runtime.Identity.Proof;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpCookie;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** Decides who is calling. */
final class Gatekeeper {
  private static final String BEARER = "Bearer ";
  private static final Pattern LOOPBACK =
      Pattern.compile("localhost|127(\\.[0-9]{1,3}){3}|(0:){7}1|::1");

  private final ClusterKeys keys;
  private final boolean onLoopback;
  private final Set<String> ownNames = new HashSet<>();
  private final Predicate<InetAddress> believed;

  /**
   * @param believed the addresses from which a user's name needs no proof
   */
  Gatekeeper(
      ClusterKeys keys,
      List<String> ownNames,
      boolean onLoopback,
      Predicate<InetAddress> believed) {
    this.onLoopback = onLoopback;
    this.keys = keys;
    this.believed = believed;
    ownNames.forEach(name -> this.ownNames.add(name.toLowerCase(Locale.ROOT)));
  }

  static HeddleException credentialNeeded() {
    return unauthorized(
        "this call needs a bearer credential; set HEDDLE_TOKEN to a token from 'heddle token', or point "
            + ClusterSettings.SECRET_FILE.key()
            + " at the cluster's secret");
  }

  static InetAddress address(Request request) {
    // A connection that has closed may no longer know.
    return request.getConnectionMetaData().getRemoteSocketAddress()
            instanceof InetSocketAddress remote
        ? remote.getAddress()
        : new InetSocketAddress(0).getAddress();
  }

  static String scheme(Request request) {
    return request.getConnectionMetaData().isSecure() ? "https" : "http";
  }

  /** Browsers keep cookies by host, and several clusters may share one. */
  static String cookieName(Request request) {
    return "heddle-" + Request.getLocalPort(request);
  }

  /** Throws for a credential that is not good, and for another site's page. */
  Identity identify(Request request) {
    String header = request.getHeaders().get(HttpHeader.AUTHORIZATION);
    if (header != null) {
      if (!keys.hasSecret()) {
        refuseWebPages(request);
      }
      if (!header.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
        throw credentialNeeded();
      }
      return Identity.of(verify(keys, header.substring(BEARER.length()), false).subject());
    }
    if (!keys.hasSecret()) {
      refuseWebPages(request);
      return Identity.OPERATOR;
    }
    for (HttpCookie cookie : Request.getCookies(request)) {
      if (cookie.getName().equals(cookieName(request))) {
        return signedIn(request, cookie.getValue());
      }
    }
    if (believed.test(address(request))) {
      refuseWebPages(request);
      return Identity.BELIEVED;
    }
    return Identity.NOBODY;
  }

  /** Reads a credential that is this cluster's, has not expired, and is a cookie or else not. */
  static Credential verify(ClusterKeys keys, String text, boolean cookie) {
    Credential credential;
    try {
      credential = Credential.parse(text);
    } catch (IllegalArgumentException e) {
      throw unauthorized(String.valueOf(e.getMessage()));
    }
    if (!keys.issued(credential)) {
      throw unauthorized(
          (!keys.hasSecret()
                  ? "the credential was made from a secret, and this cluster has none"
                  : keys.accepts(credential.keyId())
                      ? "the credential was not made from this cluster's secret"
                      : "the credential's key %d has been retired, or has not reached this daemon"
                          .formatted(credential.keyId()))
              + "; check "
              + ClusterSettings.SECRET_FILE.key());
    }
    if (credential.subject() instanceof Subject.User user
        && user.expiry() <= System.currentTimeMillis() / 1000) {
      throw unauthorized(
          "the token of %s expired at %s; get another from 'heddle token'"
              .formatted(Printable.quote(user.name()), Instant.ofEpochSecond(user.expiry())));
    }
    if (cookie != (Identity.of(credential.subject()).proof() == Proof.COOKIE)) {
      throw unauthorized("a browser's cookie and a bearer token cannot stand in for each other");
    }
    return credential;
  }

  private Identity signedIn(Request request, String cookie) {
    refuseOtherOrigins(request);
    // SameSite does not tell one port of a host from another, as Origin does.
    if (!request.getMethod().equals("GET") && !request.getHeaders().contains(HttpHeader.ORIGIN)) {
      throw fromAnotherSite();
    }
    return Identity.of(verify(keys, cookie, true).subject());
  }

  /**
   * A browser lets any page reach loopback: directly, which shows in Origin, or by pointing the
   * page's own name there, which shows in Host.
   */
  private void refuseWebPages(Request request) {
    String host =
        Request.getServerName(request).toLowerCase(Locale.ROOT).replace("[", "").replace("]", "");
    if (onLoopback && !ownNames.contains(host) && !LOOPBACK.matcher(host).matches()) {
      throw new HeddleException(
          Kind.FORBIDDEN,
          "without a credential, the Host header must name this machine's loopback");
    }
    refuseOtherOrigins(request);
  }

  /** Another site may link here, which shows it nothing. */
  private static void refuseOtherOrigins(Request request) {
    String origin = request.getHeaders().get(HttpHeader.ORIGIN);
    String own = scheme(request) + "://" + request.getHeaders().get(HttpHeader.HOST);
    boolean link =
        request.getMethod().equals("GET")
            && "document".equals(request.getHeaders().get("Sec-Fetch-Dest"));
    if ((origin != null && !origin.equalsIgnoreCase(own))
        || (isOtherSite(request.getHeaders().get("Sec-Fetch-Site")) && !link)) {
      throw fromAnotherSite();
    }
  }

  /** Takes the header Sec-Fetch-Site. */
  static boolean isOtherSite(@Nullable String site) {
    return "cross-site".equals(site) || "same-site".equals(site);
  }

  private static HeddleException fromAnotherSite() {
    return new HeddleException(Kind.FORBIDDEN, "calls from other sites' pages are refused");
  }

  private static HeddleException unauthorized(String message) {
    return new HeddleException(Kind.UNAUTHORIZED, message);
  }
}
