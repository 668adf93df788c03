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
import org.jspecify.annotations.Nullable;

/**
 * Calls one daemon's JSON routes, from any thread. Every failure is a {@link HeddleException}. It
 * uses {@link HttpURLConnection}, which keeps connections alive and, unlike {@code java.net.http},
 * sets up no TLS or threads before the first call.
 */
public final class HttpCaller {
  private static final int CONNECT_TIMEOUT_MS = 5_000;
  private static final int MAX_ANSWER_BYTES = 256 << 20;

  private final String peer;
  private final String address;
  private final @Nullable Credential credential;
  private final Duration timeout;

  /**
   * Makes a caller that waits 30 seconds for an answer.
   *
   * @param role what messages call the peer, as in "ResourceManager"
   * @param address its {@code host:port}
   */
  public HttpCaller(String role, String address, @Nullable Credential credential) {
    this("the " + role + " at " + address, address, credential, Duration.ofSeconds(30));
  }

  private HttpCaller(
      String peer, String address, @Nullable Credential credential, Duration timeout) {
    this.peer = peer;
    this.address = address;
    this.credential = credential;
    this.timeout = timeout;
  }

  public HttpCaller withTimeout(Duration timeout) {
    return new HttpCaller(peer, address, credential, timeout);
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
          Kind.INTERNAL, peer + " sent an answer that is not Heddle's: " + e.getMessage(), e);
    }
  }

  private byte[] exchange(String method, String path, byte @Nullable [] body, String type) {
    int status;
    byte[] answer;
    boolean sent = false;
    try {
      HttpURLConnection connection = open(method, path);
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
    } catch (IOException e) {
      // The JDK sends a request again if its connection breaks, so a refused second connection
      // does not show that the first delivered nothing.
      Throwable cause = sent ? new IOException("the request may have arrived", e) : e;
      throw new HeddleException(Kind.UNREACHABLE, "cannot reach " + peer + ": " + reason(e), cause);
    }
    if (answer.length > MAX_ANSWER_BYTES) {
      throw new HeddleException(Kind.TOO_LARGE, peer + " sent an answer of over 256 MiB");
    }
    if (status / 100 != 2) {
      throw refusal(status, answer);
    }
    return answer;
  }

  private HttpURLConnection open(String method, String path) throws IOException {
    Trust trust = credential == null ? Trust.PLAIN : credential.trust();
    HttpURLConnection connection;
    try {
      connection =
          (HttpURLConnection)
              URI.create(trust.scheme() + "://" + address + path)
                  .toURL()
                  .openConnection(Proxy.NO_PROXY);
    } catch (IllegalArgumentException e) {
      throw new HeddleException(Kind.INVALID, "cannot call " + peer + ": " + e.getMessage(), e);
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

  private HeddleException refusal(int status, byte[] answer) {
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
