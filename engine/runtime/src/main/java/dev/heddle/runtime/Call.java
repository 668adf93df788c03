package dev.heddle.runtime;

import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.Subject;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.Fields;
import org.jspecify.annotations.Nullable;

/** An authenticated HTTP request, with its body read. */
public final class Call {
  /** Hadoop's name for a caller who gives none. */
  private static final String ANONYMOUS = "dr.who";

  private final Request request;
  private final Map<String, String> pathValues;
  private final Fields query;
  private final byte[] body;
  private final Identity identity;
  private final Router.Route route;
  private final Map<String, Object> audit;

  Call(
      Request request,
      Map<String, String> pathValues,
      Fields query,
      byte[] body,
      Identity identity,
      Router.Route route,
      Map<String, Object> audit) {
    this.request = request;
    this.identity = identity;
    this.route = route;
    this.pathValues = pathValues;
    this.query = query;
    this.body = body;
    this.audit = audit;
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
    return identity.proof() == Identity.Proof.NAME;
  }

  public Identity identity() {
    return identity;
  }

  /** The token's user; or else the one in {@code user.name}, which is then taken on trust. */
  public String user() {
    Subject.User token = identity.token();
    return token != null
        ? token.name()
        : query(
            "user.name",
            isUnproven()
                ? HadoopSignIn.user(header("Cookie"), ANONYMOUS)
                : System.getProperty("user.name"));
  }

  public Router.Access access() {
    return route.access();
  }

  /** Whether the route changes nothing. */
  public boolean reads() {
    return route.reads();
  }

  public boolean hasPath(String name) {
    return pathValues.containsKey(name);
  }

  /** As this server is reached: "http" or "https". */
  public String scheme() {
    return Gatekeeper.scheme(request);
  }

  /** Adds to the call's line in the audit log. */
  public void note(String name, Object value) {
    audit.put(name, value);
  }

  String cookieName() {
    return Gatekeeper.cookieName(request);
  }

  /** The JSON body, as read by {@code reader}. */
  public <T> T body(Function<JsonObject, T> reader) {
    return reader.apply(Json.parse(body));
  }

  /** The body as it came. */
  public byte[] bytes() {
    return body;
  }

  /** Whose credential came with the call; null unless it is an attempt's. */
  public @Nullable AttemptId attempt() {
    return identity.attempt();
  }

  /** The server's threads, on which to build a late reply so that an agent's thread does not. */
  public Executor executor() {
    return request.getContext();
  }

  /** Throws if the caller is another attempt. Users are the guard's business. */
  public void requireAccessTo(AttemptId owner) {
    AttemptId attempt = attempt();
    if (attempt != null && !attempt.equals(owner)) {
      throw new HeddleException(
          Kind.FORBIDDEN, attempt + " may not touch the containers of " + owner);
    }
  }
}
