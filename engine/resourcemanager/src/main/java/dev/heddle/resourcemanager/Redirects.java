package dev.heddle.resourcemanager;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Says where a proxied page may send a browser. After a redirect a content security policy checks
 * only the host and port, so one to this server's other routes would reach them with the visitor's
 * rights. Whatever a browser might read otherwise than this does is refused.
 */
final class Redirects {
  private static final Pattern DOTS = Pattern.compile("(?i)/(\\.|%2e){1,2}([/;]|$)");
  private static final Pattern URL =
      Pattern.compile("(?i)(https?)://([a-z0-9._-]+|\\[[0-9a-f:]+])(?::([0-9]{1,5}))?([/?#].*)?");

  /** A name, or four plain numbers: a browser takes other numeric forms for addresses too. */
  private static final Pattern PLAIN_HOST =
      Pattern.compile("(?i)(.*\\.)?[a-z][^.]*|((0|[1-9][0-9]{0,2})\\.){3}(0|[1-9][0-9]{0,2})");

  private Redirects() {}

  /**
   * @param origin this server as the browser knows it, such as {@code http://host:8088}
   * @param base the application's own path, with no slash at its end
   */
  static boolean isSafe(String location, String origin, String base) {
    if (location.chars().anyMatch(c -> c <= ' ' || c == '\\')) {
      return false;
    }
    if (location.startsWith("/")) {
      return isUnder(location, base);
    }
    Matcher target = URL.matcher(location);
    Matcher own = URL.matcher(origin);
    if (!target.matches() || !own.matches()) {
      return false;
    }
    boolean elsewhere =
        port(target) != port(own)
            || (!target.group(2).equalsIgnoreCase(own.group(2))
                && PLAIN_HOST.matcher(target.group(2)).matches());
    return elsewhere || isUnder(Objects.toString(target.group(4), ""), base);
  }

  private static boolean isUnder(String file, String base) {
    String path = file.split("[?#]", 2)[0];
    return (path + "/").startsWith(base + "/") && !DOTS.matcher(path).find();
  }

  private static int port(Matcher url) {
    if (url.group(3) != null) {
      return Integer.parseInt(url.group(3));
    }
    return url.group(1).equalsIgnoreCase("https") ? 443 : 80;
  }
}
