package dev.heddle.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.server.Request;

/**
 * Hadoop's HTTP clients give their user's name in an OPTIONS call, and in the real call only the
 * cookie with which that was answered. It proves no more than the name does, so it is not signed.
 */
final class HadoopSignIn {
  private static final Pattern USER = Pattern.compile("(?:^|; ?)hadoop\\.auth=\"?u=([^&;]+)&");

  private HadoopSignIn() {}

  static Reply answer(Request request) {
    String user = Request.extractQueryParameters(request).getValue("user.name");
    if (user == null || user.isEmpty()) {
      return Reply.empty(200);
    }
    return Reply.empty(200)
        .withHeader(
            "Set-Cookie",
            "hadoop.auth=\"u=%1$s&p=%1$s&t=simple&e=%2$s\"; Path=/; HttpOnly"
                .formatted(URLEncoder.encode(user, UTF_8), Long.MAX_VALUE));
  }

  static String user(String cookies, String absent) {
    Matcher user = USER.matcher(cookies);
    return user.find() ? URLDecoder.decode(user.group(1), UTF_8) : absent;
  }
}
