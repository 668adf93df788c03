package dev.heddle.runtime;

import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.JsonObject;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.Fields;
import org.jspecify.annotations.Nullable;

/** An authenticated HTTP request, with its body read. */
public final class Call {
  private final Request request;
  private final Map<String, String> pathValues;
  private final Fields query;
  private final byte[] body;
  private final @Nullable AttemptId attempt;
  private final boolean unproven;

  Call(
      Request request,
      Map<String, String> pathValues,
      Fields query,
      byte[] body,
      @Nullable AttemptId attempt,
      boolean unproven) {
    this.request = request;
    this.unproven = unproven;
    this.pathValues = pathValues;
    this.query = query;
    this.body = body;
    this.attempt = attempt;
  }

  /** The decoded part of the path that the route's {@code {name}} matched. */
  public String path(String name) {
    return Objects.requireNonNull(pathValues.get(name), name);
  }

  /** A query parameter. Several of one name are joined by commas. */
  public String query(String name, String absent) {
    return query.get(name) == null ? absent : String.join(",", query.getValuesOrEmpty(name));
  }

  public long query(String name, long absent) {
    try {
      return Long.parseLong(query(name, Long.toString(absent)));
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException("the parameter '" + name + "' must be a whole number", e);
    }
  }

  /** The query as it came, still escaped; empty if there is none. */
  public String queryText() {
    return Objects.toString(request.getHttpURI().getQuery(), "");
  }

  /** A header's first value, or empty. */
  public String header(String name) {
    return Objects.toString(request.getHeaders().get(name), "");
  }

  /** Whether it came without a credential, and was let in because user names are trusted. */
  public boolean isUnproven() {
    return unproven;
  }

  /** The JSON body, as read by {@code reader}. */
  public <T> T body(Function<JsonObject, T> reader) {
    return reader.apply(Json.parse(body));
  }

  /** The body as it came. */
  public byte[] bytes() {
    return body;
  }

  /** Whose credential came with the call; null for the cluster's operator. */
  public @Nullable AttemptId attempt() {
    return attempt;
  }

  /** The server's threads, on which to build a late reply so that an agent's thread does not. */
  public Executor executor() {
    return request.getContext();
  }

  /** Throws unless the caller is the operator or that attempt. */
  public void requireAccessTo(AttemptId owner) {
    if (attempt != null && !attempt.equals(owner)) {
      throw new HeddleException(
          Kind.FORBIDDEN, attempt + " may not touch the containers of " + owner);
    }
  }
}
