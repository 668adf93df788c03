package dev.heddle.runtime;

import dev.heddle.config.Printable;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.ErrorJson;
import dev.heddle.runtime.Router.Access;
import dev.heddle.runtime.Router.Route;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.Fields;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a request through the gatekeeper to its route, and turns failures into answers. */
final class Dispatcher extends Handler.Abstract {
  private static final Logger log = LoggerFactory.getLogger(Dispatcher.class);

  private final List<Route> routes;
  private final Gatekeeper gatekeeper;
  private final boolean trustsUserNames;

  Dispatcher(Router router, Gatekeeper gatekeeper) {
    this.routes = router.routes();
    this.gatekeeper = gatekeeper;
    this.trustsUserNames = router.trustsUserNames();
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    // The idle timeout is for silent clients, and not for a handler that takes its time.
    request.addIdleTimeoutListener(timeout -> false);
    CompletionStage<Reply> reply;
    try {
      reply = dispatch(request);
    } catch (RuntimeException e) {
      reply = CompletableFuture.failedFuture(e);
    }
    var unused =
        reply
            .exceptionally(failure -> Reply.error(explain(request, failure)))
            .thenAccept(answer -> send(answer, response, callback))
            .exceptionally(
                failure -> {
                  callback.failed(failure);
                  return null;
                });
    return true;
  }

  /** Gives the errors that Jetty finds by itself, such as a malformed URI, the same shape. */
  static boolean handleJettyError(Request request, Response response, Callback callback) {
    int status = response.getStatus();
    Object detail = request.getAttribute(ErrorHandler.ERROR_MESSAGE);
    String message =
        detail == null || status >= 500 ? HttpStatus.getMessage(status) : detail.toString();
    send(
        Reply.error(new HeddleException(ErrorJson.kind(status), message)).withStatus(status),
        response,
        callback);
    return true;
  }

  private CompletionStage<Reply> dispatch(Request request) {
    boolean unproven = trustsUserNames && gatekeeper.admitUnproven(request);
    AttemptId attempt = unproven ? null : gatekeeper.admit(request);
    String path = String.valueOf(request.getHttpURI().getCanonicalPath());
    List<String> segments = Router.segments(path);
    Set<String> allowed = new TreeSet<>();
    for (Route route : routes) {
      Map<String, String> values = route.match(segments, path.endsWith("/"));
      if (values == null) {
        continue;
      }
      if (!route.method().equals(request.getMethod())) {
        allowed.add(route.method());
        continue;
      }
      if (attempt != null && route.access() != Access.ATTEMPTS) {
        throw new HeddleException(
            Kind.FORBIDDEN, "an attempt's credential does not open this route");
      }
      if (unproven && route.access() != Access.USERS) {
        throw Gatekeeper.credentialNeeded();
      }
      Fields query = Request.extractQueryParameters(request);
      return BodyReader.read(request)
          .thenCompose(
              body ->
                  route.handler().apply(new Call(request, values, query, body, attempt, unproven)));
    }
    if (allowed.isEmpty()) {
      throw new HeddleException(Kind.NOT_FOUND, "there is no route " + Printable.quote(path));
    }
    String methods = String.join(", ", allowed);
    HeddleException error = new HeddleException(Kind.INVALID, "this route takes only " + methods);
    return CompletableFuture.completedFuture(
        Reply.error(error).withStatus(405).withHeader("Allow", methods));
  }

  private static HeddleException explain(Request request, Throwable failure) {
    Throwable cause =
        failure instanceof CompletionException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    if (cause instanceof HeddleException refusal) {
      return refusal;
    }
    if (cause instanceof IllegalArgumentException || cause instanceof HttpException) {
      return new HeddleException(Kind.INVALID, String.valueOf(cause.getMessage()));
    }
    log.error(
        "{} {} failed",
        request.getMethod(),
        Printable.quote(request.getHttpURI().getPath()),
        cause);
    return new HeddleException(Kind.INTERNAL, "the daemon failed on this call; its log says why");
  }

  private static void send(Reply reply, Response response, Callback callback) {
    response.setStatus(reply.status);
    response.getHeaders().put("X-Content-Type-Options", "nosniff");
    response.getHeaders().put("Cache-Control", "no-store");
    // So that a proxied page cannot open an answer in a window, and act as this origin from there.
    response.getHeaders().put("Content-Security-Policy", "sandbox");
    reply.headers.forEach(response.getHeaders()::put);
    response.write(true, ByteBuffer.wrap(reply.body), callback);
  }
}
