package dev.heddle.runtime;

import dev.heddle.config.ClusterSettings;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.Credential;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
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

  Gatekeeper(ClusterKeys keys, List<String> ownNames, boolean onLoopback) {
    this.onLoopback = onLoopback;
    this.keys = keys;
    ownNames.forEach(name -> this.ownNames.add(name.toLowerCase(Locale.ROOT)));
  }

  static HeddleException credentialNeeded() {
    return unauthorized(
        "this call needs a bearer credential; point "
            + ClusterSettings.SECRET_FILE.key()
            + " at the cluster's secret");
  }

  /** Whether the call lacks a credential that the cluster would otherwise need. */
  boolean admitUnproven(Request request) {
    boolean unproven = keys.hasSecret() && !request.getHeaders().contains(HttpHeader.AUTHORIZATION);
    if (unproven) {
      refuseWebPages(request);
    }
    return unproven;
  }

  /** Returns the calling attempt, or null for the operator; throws for anyone else. */
  @Nullable AttemptId admit(Request request) {
    String header = request.getHeaders().get(HttpHeader.AUTHORIZATION);
    if (!keys.hasSecret()) {
      refuseWebPages(request);
      if (header == null) {
        return null;
      }
    }
    if (header == null || !header.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
      throw credentialNeeded();
    }
    Credential credential;
    try {
      credential = Credential.parse(header.substring(BEARER.length()));
    } catch (IllegalArgumentException e) {
      throw unauthorized(String.valueOf(e.getMessage()));
    }
    if (!keys.issued(credential)) {
      throw unauthorized(
          (keys.hasSecret()
                  ? "the credential was not made from this cluster's secret"
                  : "the credential was made from a secret, and this cluster has none")
              + "; check "
              + ClusterSettings.SECRET_FILE.key());
    }
    return credential.attempt();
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
    String origin = request.getHeaders().get(HttpHeader.ORIGIN);
    if (origin != null
        && !origin.equalsIgnoreCase("http://" + request.getHeaders().get(HttpHeader.HOST))) {
      throw new HeddleException(Kind.FORBIDDEN, "calls from other sites' pages are refused");
    }
  }

  private static HeddleException unauthorized(String message) {
    return new HeddleException(Kind.UNAUTHORIZED, message);
  }
}
