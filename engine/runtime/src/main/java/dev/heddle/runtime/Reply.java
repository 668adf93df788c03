package dev.heddle.runtime;

import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.internal.ErrorJson;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.JsonObject;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The answer to an HTTP call. */
public final class Reply {
  final int status;
  final Map<String, String> headers;
  final byte[] body;

  /** If there is one, it stands in for the body. */
  final @Nullable InputStream stream;

  /** So does this. */
  final @Nullable Outlet outlet;

  private Reply(int status, Map<String, String> headers, byte[] body) {
    this(status, headers, body, null, null);
  }

  private Reply(
      int status,
      Map<String, String> headers,
      byte[] body,
      @Nullable InputStream stream,
      @Nullable Outlet outlet) {
    this.outlet = outlet;
    this.stream = stream;
    this.status = status;
    this.headers = headers;
    this.body = body;
  }

  public static Reply json(JsonObject body) {
    return of("application/json", Json.bytes(body));
  }

  public static Reply of(String contentType, byte[] body) {
    return new Reply(200, Map.of("Content-Type", contentType), body);
  }

  /** For a body that may be large. It is read as the client takes it, and must not block. */
  public static Reply of(String contentType, InputStream body) {
    return new Reply(200, Map.of("Content-Type", contentType), new byte[0], body, null);
  }

  /** For a body that goes on until the outlet is closed. */
  public static Reply of(String contentType, Outlet body) {
    return new Reply(200, Map.of("Content-Type", contentType), new byte[0], null, body);
  }

  public static Reply empty(int status) {
    return new Reply(status, Map.of(), new byte[0]);
  }

  static Reply error(HeddleException error) {
    Reply reply = json(ErrorJson.write(error)).withStatus(ErrorJson.status(error.kind()));
    return error.kind() == HeddleException.Kind.UNAUTHORIZED
        ? reply.withHeader("WWW-Authenticate", "Bearer")
        : reply;
  }

  public Reply withStatus(int status) {
    return new Reply(status, headers, body, stream, outlet);
  }

  public Reply withHeader(String name, String value) {
    Map<String, String> more = new LinkedHashMap<>(headers);
    more.put(name, value);
    return new Reply(status, more, body, stream, outlet);
  }
}
