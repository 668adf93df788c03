package dev.heddle.resourcemanager;

import static dev.heddle.runtime.Router.Access.PUBLIC;

import dev.heddle.config.Printable;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.runtime.Call;
import dev.heddle.runtime.Reply;
import dev.heddle.runtime.Router;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The console's one page, its scripts, and the addresses that lead to it. They hold nothing of the
 * cluster, so they are open to all, and can tell a visitor how to sign in.
 */
final class ConsolePages {
  /** With Trusted Types and no policy, the browser refuses to parse any text as markup. */
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
          + "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
          + "require-trusted-types-for 'script'; trusted-types 'none'";

  private static final Pattern ASSET = Pattern.compile("[a-z-]+\\.(js|css|svg)");
  private static final Map<String, String> TYPES =
      Map.of("js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");
  private static final Pattern YARN_APPLICATION =
      Pattern.compile("[a-z]+/(?:application|appattempt|container(?:_e[0-9]+)?)(_[0-9]+_[0-9]+).*");
  private static final Map<String, String> YARN_PAGES =
      Map.of("apps", "apps", "nodes", "nodes", "scheduler", "queues");

  private ConsolePages() {}

  /** After the console's other routes, for the page is at every address that those leave. */
  static Router addTo(Router router) {
    return router
        .add("GET", "/", PUBLIC, call -> redirect(""))
        .add("GET", "/cluster/{*}", PUBLIC, call -> redirect(fromYarn(call.path("*"))))
        .add("GET", WebConsole.ROOT + "assets/{file}", PUBLIC, ConsolePages::asset)
        .add("GET", WebConsole.ROOT + "{*}", PUBLIC, call -> page());
  }

  private static Reply page() {
    return Reply.of("text/html; charset=utf-8", read("index.html"))
        .withHeader("Content-Security-Policy", POLICY)
        // A proxied page has this origin. Without a handle on this window, it cannot use that.
        .withHeader("Cross-Origin-Opener-Policy", "same-origin");
  }

  private static Reply asset(Call call) {
    Matcher name = ASSET.matcher(call.path("file"));
    if (!name.matches()) {
      throw notFound(call.path("file"));
    }
    return Reply.of(TYPES.get(name.group(1)) + "; charset=utf-8", read(name.group()));
  }

  private static String fromYarn(String path) {
    Matcher application = YARN_APPLICATION.matcher(path);
    return application.matches()
        ? "apps/application" + application.group(1)
        : YARN_PAGES.getOrDefault(path.split("/", 2)[0], "");
  }

  private static Reply redirect(String page) {
    return Reply.empty(302).withHeader("Location", WebConsole.ROOT + page);
  }

  private static byte[] read(String name) {
    try (InputStream in = ConsolePages.class.getResourceAsStream("console/" + name)) {
      if (in == null) {
        throw notFound(name);
      }
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static HeddleException notFound(String name) {
    return new HeddleException(Kind.NOT_FOUND, "the console has no file " + Printable.quote(name));
  }
}
