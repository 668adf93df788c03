package dev.heddle.runtime;

import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.Subject;
import dev.heddle.runtime.Router.Access;

/**
 * Trades a user's token for a cookie. A browser sends a host's cookies to all its ports, those of
 * applications too, so the cookie is a weaker credential that can start no work.
 */
public final class SignIn {
  public static final String PATH = "/sign-in";

  private final ClusterKeys keys;
  private final String landing;

  /**
   * @param landing the path at which a user who has signed in or out arrives
   */
  public SignIn(ClusterKeys keys, String landing) {
    this.keys = keys;
    this.landing = landing;
  }

  public Router addTo(Router router) {
    return router
        .add("GET", PATH, Access.PUBLIC, this::signIn)
        .audited(true)
        .add("POST", "/sign-out", Access.USERS, call -> setCookie(call, "", 0))
        .openToPages();
  }

  private Reply signIn(Call call) {
    // Otherwise a page could sign its visitor in as somebody else.
    if (Gatekeeper.isOtherSite(call.header("Sec-Fetch-Site"))
        || !call.header("Referer").isEmpty()) {
      throw new HeddleException(
          Kind.FORBIDDEN, "a page cannot sign you in; paste the link into the address bar");
    }
    String text = call.query("token", "");
    if (text.isEmpty()) {
      throw new HeddleException(
          Kind.UNAUTHORIZED, "open the link that 'heddle token --link' prints");
    }
    Credential token = Gatekeeper.verify(keys, text, false);
    if (!(token.subject() instanceof Subject.User user)) {
      throw new HeddleException(Kind.FORBIDDEN, "signing in takes a token from 'heddle token'");
    }
    call.note("user", user.name());
    // Under the token's own key, so that retiring that ends both.
    Credential cookie =
        keys.issue(token.keyId(), new Subject.User(user.name(), user.expiry(), true));
    return setCookie(call, cookie.text(), user.expiry() - System.currentTimeMillis() / 1000);
  }

  private Reply setCookie(Call call, String value, long seconds) {
    String cookie =
        "%s=%s; Path=/; Max-Age=%d; HttpOnly; SameSite=Strict%s"
            .formatted(
                call.cookieName(), value, seconds, call.scheme().equals("https") ? "; Secure" : "");
    return Reply.empty(303)
        .withHeader("Location", landing)
        .withHeader("Referrer-Policy", "no-referrer")
        .withHeader("Set-Cookie", cookie);
  }
}
