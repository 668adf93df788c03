package dev.heddle.runtime;

import dev.heddle.config.SecuritySettings;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.runtime.Identity.Proof;
import dev.heddle.runtime.Router.Access;
import dev.heddle.runtime.Router.Route;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** Lets a caller through to a route, or says why not, before the request's body is read. */
final class Admission {
  private final Gatekeeper gatekeeper;
  private final boolean takesTokens;
  private final int callsPerSecond;
  private final RateLimit rate;

  Admission(Gatekeeper gatekeeper, boolean takesTokens, int callsPerSecond) {
    this.gatekeeper = gatekeeper;
    this.takesTokens = takesTokens;
    this.callsPerSecond = callsPerSecond;
    this.rate = new RateLimit(callsPerSecond, System::nanoTime);
  }

  /** The route is null if there is none, which only a known caller may learn. */
  Identity identify(Request request, @Nullable Route route) {
    if (route != null && route.access() == Access.PUBLIC) {
      return Identity.NOBODY;
    }
    Identity identity = gatekeeper.identify(request);
    if (identity.proof() == Proof.NONE) {
      throw Gatekeeper.credentialNeeded();
    }
    return identity;
  }

  void admit(Identity identity, Route route) {
    Proof proof = identity.proof();
    if (!route.access().opensTo(proof) || (identity.token() != null && !takesTokens)) {
      throw switch (proof) {
        case ATTEMPT -> forbidden("an attempt's credential does not open this route");
        case TOKEN, COOKIE -> forbidden("a user's token does not open this route");
        case MONITOR -> forbidden("a token for metrics opens no other route");
        default -> Gatekeeper.credentialNeeded();
      };
    }
    if (proof == Proof.COOKIE && !route.reads() && !route.isOpenToPages()) {
      throw forbidden("a browser's cookie does not open this route; it takes the token itself");
    }
  }

  /**
   * Null unless the caller is too fast. The nodes share the cluster's credential, so it is free.
   */
  @Nullable Reply throttle(Request request, Identity identity) {
    if (identity.proof() == Proof.SECRET || rate.admit(account(request, identity))) {
      return null;
    }
    String message =
        "this caller is past its limit of %d calls a second (%s); try again shortly"
            .formatted(callsPerSecond, SecuritySettings.REQUEST_RATE);
    return Reply.error(new HeddleException(Kind.UNAVAILABLE, message))
        .withStatus(429)
        .withHeader("Retry-After", "1");
  }

  /** What a caller's limits are counted under. */
  static Object account(Request request, Identity identity) {
    if (identity.token() != null) {
      return identity.token().name();
    }
    return identity.attempt() != null ? identity.attempt() : Gatekeeper.address(request);
  }

  private static HeddleException forbidden(String message) {
    return new HeddleException(Kind.FORBIDDEN, message);
  }
}
