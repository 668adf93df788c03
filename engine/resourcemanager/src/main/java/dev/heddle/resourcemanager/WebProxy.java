package dev.heddle.resourcemanager;

import dev.heddle.config.Printable;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.AttemptReport;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.runtime.Call;
import dev.heddle.runtime.Halt;
import dev.heddle.runtime.Identity;
import dev.heddle.runtime.Reply;
import dev.heddle.runtime.Router;
import dev.heddle.runtime.Router.Access;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Shows an ApplicationMaster's pages under {@code /proxy/<id>/}. A master names any URL that it
 * likes, so only its own node is reached, and its scripts are kept from this origin's other routes.
 */
final class WebProxy implements AutoCloseable {
  static final int MAX_PAGE_BYTES = 32 << 20;

  private static final int THREADS = 64;
  private static final int CALLS_PER_APPLICATION = 16;
  private static final int WAITING_CALLS = 256;
  private static final int TIMEOUT_MILLIS = 30_000;
  private static final String VIA = "1.1 heddle-proxy";
  private static final List<String> REQUEST_HEADERS =
      List.of("Accept", "Accept-Language", "Content-Type");
  private static final List<String> REPLY_HEADERS =
      List.of("Content-Type", "Content-Disposition", "Content-Encoding");

  private final ClusterService service;
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          30,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(WAITING_CALLS),
          Halt.threads("rm-proxy"));
  private final Map<ApplicationId, Integer> calls = new ConcurrentHashMap<>();

  WebProxy(ClusterService service) {
    this.service = service;
    threads.allowCoreThreadTimeOut(true);
  }

  Router addTo(Router router) {
    // Where Hadoop's filter in a master sends a call that it does not take to be the proxy's.
    router.add(
        "GET",
        "/proxy/redirect/{app}/{*}",
        Access.USERS,
        call ->
            redirect(
                "/proxy/"
                    + RestRoutes.id(call)
                    + "/"
                    + call.path("*")
                    + (call.queryText().isEmpty() ? "" : "?" + call.queryText())));
    for (String method : List.of("GET", "PUT", "POST")) {
      router
          .addAsync(method, "/proxy/{app}/{*}", Access.USERS, call -> forward(method, call))
          .openToPages();
    }
    return router;
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private CompletionStage<Reply> forward(String method, Call call) {
    if (call.header("Via").contains(VIA)) {
      throw new HeddleException(Kind.INVALID, "the tracking URL leads back to the proxy");
    }
    ApplicationId id = RestRoutes.id(call);
    ApplicationReport report = service.application(id);
    URI tracking = parse(report.trackingUrl());
    if (tracking == null || report.state() != ApplicationState.RUNNING) {
      boolean hasHistory =
          tracking != null
              && report.state().isFinal()
              && isSafe(String.valueOf(tracking), call, id);
      return CompletableFuture.completedFuture(
          redirect(hasHistory ? String.valueOf(tracking) : WebConsole.ROOT + "apps/" + id));
    }
    List<AttemptReport> attempts = service.attempts(id);
    NodeId node = attempts.get(attempts.size() - 1).masterNode();
    if (node == null) {
      throw elsewhere(tracking, "its ApplicationMaster runs outside the cluster");
    }
    return inTurn(
        id,
        () -> {
          try {
            return fetch(method, call, id, tracking, node);
          } catch (IOException e) {
            throw new HeddleException(
                Kind.UNREACHABLE,
                "the pages of " + id + " at " + tracking + " cannot be read: " + e,
                e);
          }
        });
  }

  /** One master that stalls cannot take every thread. */
  private CompletableFuture<Reply> inTurn(ApplicationId id, Supplier<Reply> work) {
    Runnable leave =
        () -> calls.computeIfPresent(id, (key, count) -> count == 1 ? null : count - 1);
    try {
      if (calls.merge(id, 1, Integer::sum) > CALLS_PER_APPLICATION) {
        throw new RejectedExecutionException();
      }
      return CompletableFuture.supplyAsync(work, threads)
          .whenComplete((reply, failure) -> leave.run());
    } catch (RejectedExecutionException e) {
      leave.run();
      throw new HeddleException(
          Kind.UNAVAILABLE, "too many pages of " + id + " are being fetched; try again", e);
    }
  }

  private static Reply fetch(String method, Call call, ApplicationId id, URI tracking, NodeId node)
      throws IOException {
    String rest = call.path("*");
    String path =
        rest.isEmpty()
            ? tracking.getRawPath()
            : tracking.getRawPath().replaceFirst("/$", "") + "/" + rest;
    String query =
        call.queryText().isEmpty() && rest.isEmpty()
            ? Objects.toString(tracking.getRawQuery(), "")
            : call.queryText();
    // By the address that was checked, which a second look-up could change.
    URL url =
        new URL(
            tracking.getScheme(),
            addressOn(node, tracking).getHostAddress(),
            tracking.getPort(),
            (path.isEmpty() ? "/" : path) + (query.isEmpty() ? "" : "?" + query));
    HttpURLConnection http = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
    try {
      http.setRequestMethod(method);
      http.setInstanceFollowRedirects(false);
      http.setConnectTimeout(TIMEOUT_MILLIS);
      http.setReadTimeout(TIMEOUT_MILLIS);
      http.setRequestProperty("Via", VIA);
      http.setRequestProperty("Cookie", "proxy-user=" + HttpCaller.escape(RestRoutes.user(call)));
      for (String name : REQUEST_HEADERS) {
        if (!call.header(name).isEmpty()) {
          http.setRequestProperty(name, call.header(name));
        }
      }
      if (!method.equals("GET")) {
        http.setDoOutput(true);
        http.getOutputStream().write(call.bytes());
      }
      return confine(answer(http, call, id, tracking, url), call, id);
    } finally {
      http.disconnect();
    }
  }

  private static Reply answer(
      HttpURLConnection http, Call call, ApplicationId id, URI tracking, URL url)
      throws IOException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(TIMEOUT_MILLIS);
    int status = http.getResponseCode();
    if (status < 200 || status > 599) {
      throw new IOException("the answer is not HTTP");
    }
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    try (InputStream in = status < 400 ? http.getInputStream() : http.getErrorStream()) {
      byte[] piece = new byte[64 << 10];
      for (int count; in != null && (count = in.read(piece)) >= 0; ) {
        body.write(piece, 0, count);
        if (body.size() > MAX_PAGE_BYTES || System.nanoTime() - deadline > 0) {
          throw new IOException(
              "a page may take "
                  + (MAX_PAGE_BYTES >> 20)
                  + " MiB and "
                  + TIMEOUT_MILLIS / 1000
                  + " s");
        }
      }
    }
    Reply reply = Reply.of("application/octet-stream", body.toByteArray()).withStatus(status);
    for (String name : REPLY_HEADERS) {
      String value = http.getHeaderField(name);
      reply = value == null ? reply : reply.withHeader(name, value);
    }
    String location = http.getHeaderField("Location");
    if (location == null) {
      return reply;
    }
    if (location.contains("/proxy/redirect/")) {
      throw new HeddleException(
          Kind.UNREACHABLE,
          "the ApplicationMaster did not recognise this proxy; its yarn.resourcemanager.webapp.address must name this ResourceManager");
    }
    String next = throughProxy(location, id, tracking, url);
    if (!isSafe(next, call, id)) {
      throw new IOException("it redirects to " + Printable.quote(next) + ", which is not its own");
    }
    return reply.withHeader("Location", next);
  }

  private static boolean isSafe(String location, Call call, ApplicationId id) {
    return Redirects.isSafe(location, call.scheme() + "://" + call.header("Host"), "/proxy/" + id);
  }

  /** A redirect within the master's own pages stays under the proxy. */
  private static String throughProxy(String location, ApplicationId id, URI tracking, URL url)
      throws IOException {
    URL target = new URL(url, location);
    boolean own =
        target.getPort() == url.getPort()
            && (target.getHost().equals(url.getHost())
                || target.getHost().equalsIgnoreCase(tracking.getHost()));
    if (!own) {
      return location;
    }
    String base = "/proxy/" + id;
    String root = tracking.getRawPath().replaceFirst("/$", "");
    String file = target.getFile();
    if (file.startsWith(base)) {
      return file;
    }
    return base + (file.startsWith(root + "/") ? file.substring(root.length()) : file);
  }

  /**
   * The page has the console's origin, so it must get no handle on the console's window. It can
   * open none, and the console's opener policy cuts any that it is given. Browsers keep that policy
   * only where they send Sec-Fetch headers, over TLS and to loopback. Elsewhere, a visitor who has
   * signed in gets the page without its scripts.
   */
  private static Reply confine(Reply page, Call call, ApplicationId id) {
    String host = call.header("Host");
    String own = host.matches("[A-Za-z0-9.:-]+") ? host + "/proxy/" + id + "/" : "'none'";
    boolean scripts =
        call.identity().proof() != Identity.Proof.COOKIE
            || !call.header("Sec-Fetch-Mode").isEmpty();
    return page.withHeader(
        "Content-Security-Policy",
        "connect-src %s; form-action %s; frame-src 'none'; object-src 'none'; worker-src 'none'; frame-ancestors 'none'; sandbox allow-same-origin allow-forms allow-modals allow-downloads%s"
            .formatted(own, own, scripts ? " allow-scripts" : ""));
  }

  private static InetAddress addressOn(NodeId node, URI tracking) throws IOException {
    List<InetAddress> ofNode = List.of(InetAddress.getAllByName(node.host()));
    for (InetAddress address : InetAddress.getAllByName(tracking.getHost())) {
      if (ofNode.contains(address) || (isThisMachine(address) && isThisMachine(ofNode.get(0)))) {
        return address;
      }
    }
    throw elsewhere(tracking, "that is not on its ApplicationMaster's node, " + node.host());
  }

  private static boolean isThisMachine(InetAddress address) throws IOException {
    return address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
  }

  private static HeddleException elsewhere(URI tracking, String why) {
    return new HeddleException(
        Kind.FORBIDDEN,
        "the application's pages are at " + tracking + ", which the proxy does not reach: " + why);
  }

  /** Null unless it is a web address. Hadoop's masters may leave out the scheme. */
  private static @Nullable URI parse(String url) {
    try {
      URI uri = new URI(url.contains("://") ? url : "http://" + url);
      boolean web = "http".equals(uri.getScheme()) || "https".equals(uri.getScheme());
      return web && uri.getHost() != null && !url.equals("N/A") ? uri : null;
    } catch (URISyntaxException e) {
      return null;
    }
  }

  private static Reply redirect(String location) {
    return Reply.empty(302).withHeader("Location", location);
  }
}
