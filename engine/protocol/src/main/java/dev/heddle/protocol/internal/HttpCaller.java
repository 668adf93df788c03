package dev.heddle.protocol.internal;

import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Calls one daemon's JSON routes, from any thread. Every failure is a {@link HeddleException}. It
 * uses {@link HttpURLConnection}, which keeps connections alive and, unlike {@code java.net.http},
 * sets up no TLS or threads before the first call.
 */
public final class HttpCaller {
  /** Marks the answer of a ResourceManager that is not active, and so has done nothing. */
  public static final String STANDBY_HEADER = "X-Heddle-Standby";

  private static final int CONNECT_TIMEOUT_MS = 5_000;
  private static final int MAX_ANSWER_BYTES = 256 << 20;
  private static final Pattern LOCATION = Pattern.compile("https?://([^/@]+)/");

  private final String role;
  private final String address;
  private final @Nullable Credential credential;
  private final Duration timeout;
  private final @Nullable Search search;

  /** How a caller of ResourceManagers looks for the active one. */
  private record Search(Failover failover, Duration patience, boolean knownToRun) {}

  /**
   * Makes a caller that waits 30 seconds for an answer.
   *
   * @param role what messages call the peer, as in "NodeManager"
   * @param address its {@code host:port}
   */
  public HttpCaller(String role, String address, @Nullable Credential credential) {
    this(role, address, credential, Duration.ofSeconds(30), null);
  }

  private HttpCaller(
      String role,
      String address,
      @Nullable Credential credential,
      Duration timeout,
      @Nullable Search search) {
    this.role = role;
    this.address = address;
    this.credential = credential;
    this.timeout = timeout;
    this.search = search;
  }

  /**
   * Makes a caller of whichever ResourceManager is active. A call may arrive more than once, which
   * each of its routes allows.
   *
   * @param addresses each one's {@code host:port}, between commas
   * @param patience how long a call waits out a restart or an election
   */
  public static HttpCaller ofResourceManagers(
      String addresses, @Nullable Credential credential, Duration patience) {
    Search search = new Search(new Failover(addresses), patience, false);
    return new HttpCaller("ResourceManager", addresses, credential, Duration.ofSeconds(30), search);
  }

  /** For a cluster that is known to run, so that even a first call waits for it. */
  public HttpCaller waitingUpTo(Duration patience) {
    Failover failover = search == null ? new Failover(address) : search.failover;
    return new HttpCaller(role, address, credential, timeout, new Search(failover, patience, true));
  }

  public HttpCaller withTimeout(Duration timeout) {
    return new HttpCaller(role, address, credential, timeout, search);
  }

  /** Makes text safe as one segment of a path or one value of a query. */
  public static String escape(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
  }

  public <T> T get(String path, Function<JsonObject, T> reader) {
    return call("GET", path, null, reader);
  }

  public <T> T post(String path, JsonObject body, Function<JsonObject, T> reader) {
    return call("POST", path, body, reader);
  }

  public <T> T put(String path, JsonObject body, Function<JsonObject, T> reader) {
    return call("PUT", path, body, reader);
  }

  byte[] getBytes(String path) {
    return exchange("GET", path, null, "");
  }

  void putBytes(String path, byte[] body) {
    exchange("PUT", path, body, "application/octet-stream");
  }

  private <T> T call(
      String method, String path, @Nullable JsonObject body, Function<JsonObject, T> reader) {
    byte[] answer =
        exchange(method, path, body == null ? null : Json.bytes(body), "application/json");
    try {
      return reader.apply(answer.length == 0 ? new JsonObject() : Json.parse(answer));
    } catch (IllegalArgumentException e) {
      throw new HeddleException(
          Kind.INTERNAL,
          peer(address) + " sent an answer that is not Heddle's: " + e.getMessage(),
          e);
    }
  }

  private String peer(String at) {
    return "the " + role + " at " + at;
  }

  private byte[] exchange(String method, String path, byte @Nullable [] body, String type) {
    Failover.Attempt attempt = at -> exchange(at, method, path, body, type);
    try {
      return search == null
          ? attempt.at(address)
          : search.failover.call(attempt, search.patience, search.knownToRun);
    } catch (Failover.Miss miss) {
      throw miss.failure;
    }
  }

  private byte[] exchange(
      String at, String method, String path, byte @Nullable [] body, String type)
      throws Failover.Miss {
    String peer = peer(at);
    HttpURLConnection connection;
    int status;
    byte[] answer;
    boolean sent = false;
    try {
      connection = open(at, method, path);
      if (body != null) {
        connection.setRequestProperty("Content-Type", type);
        connection.setDoOutput(true);
        try (OutputStream out = connection.getOutputStream()) {
          out.write(body);
        }
        sent = true;
      }
      status = connection.getResponseCode();
      try (InputStream in =
          status >= 400 ? connection.getErrorStream() : connection.getInputStream()) {
        answer = in == null ? new byte[0] : in.readNBytes(MAX_ANSWER_BYTES + 1);
      }
      if (answer.length < Math.min(connection.getContentLengthLong(), MAX_ANSWER_BYTES)) {
        throw new IOException("its answer was cut short");
      }
    } catch (IOException e) {
      // The JDK sends a request again if its connection breaks, so a refused second connection
      // does not show that the first delivered nothing.
      Throwable cause = sent ? new IOException("the request may have arrived", e) : e;
      String message = "cannot reach " + peer + ": " + reason(e);
      throw new Failover.Miss(new HeddleException(Kind.UNREACHABLE, message, cause), false, null);
    }
    if (answer.length > MAX_ANSWER_BYTES) {
      throw new HeddleException(Kind.TOO_LARGE, peer + " sent an answer of over 256 MiB");
    }
    if (status / 100 != 2) {
      HeddleException refusal = refusal(peer, status, answer);
      if (connection.getHeaderField(STANDBY_HEADER) == null) {
        throw refusal;
      }
      Matcher leader = LOCATION.matcher(String.valueOf(connection.getHeaderField("Location")));
      throw new Failover.Miss(refusal, true, leader.lookingAt() ? leader.group(1) : null);
    }
    return answer;
  }

  private HttpURLConnection open(String at, String method, String path) throws IOException {
    Trust trust = credential == null ? Trust.PLAIN : credential.trust();
    HttpURLConnection connection;
    try {
      connection =
          (HttpURLConnection)
              URI.create(trust.scheme() + "://" + at + path).toURL().openConnection(Proxy.NO_PROXY);
    } catch (IllegalArgumentException e) {
      throw new HeddleException(Kind.INVALID, "cannot call " + peer(at) + ": " + e.getMessage(), e);
    }
    trust.apply(connection);
    connection.setRequestMethod(method);
    connection.setConnectTimeout((int) Math.min(CONNECT_TIMEOUT_MS, timeout.toMillis()));
    connection.setReadTimeout(Math.toIntExact(timeout.toMillis()));
    connection.setInstanceFollowRedirects(false);
    connection.setRequestProperty("Accept", "application/json");
    if (credential != null) {
      connection.setRequestProperty("Authorization", "Bearer " + credential.text());
    }
    return connection;
  }

  private static HeddleException refusal(String peer, int status, byte[] answer) {
    try {
      return ErrorJson.read(Json.parse(answer));
    } catch (IllegalArgumentException e) {
      return new HeddleException(
          ErrorJson.kind(status),
          peer
              + " answered with HTTP status "
              + status
              + "; is that the address of a Heddle daemon?");
    }
  }

  private static String reason(IOException e) {
    if (e instanceof UnknownHostException) {
      return "the host name is unknown";
    }
    return e instanceof SocketTimeoutException
        ? "it did not answer in time"
        : String.valueOf(e.getMessage());
  }
}
