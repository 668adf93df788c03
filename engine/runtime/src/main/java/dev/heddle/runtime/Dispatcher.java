package dev.heddle.runtime;

import dev.heddle.config.Printable;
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
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.ByteBufferPool;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.Fields;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a request through the gatekeeper to its route, and turns failures into answers. */
final class Dispatcher extends Handler.Abstract {
  private static final Logger log = LoggerFactory.getLogger(Dispatcher.class);

  private final List<Route> routes;
  private final @Nullable Function<String, Reply> otherwise;
  private final Admission admission;
  private final IntConsumer observer;
  private final @Nullable Function<Call, CompletionStage<?>> guard;
  private final BodyBudget bodies = new BodyBudget();

  Dispatcher(Router router, Gatekeeper gatekeeper, int callsPerSecond) {
    this.routes = router.routes();
    this.otherwise = router.otherwise();
    this.guard = router.guard();
    this.observer = router.observer();
    this.admission = new Admission(gatekeeper, guard != null, callsPerSecond);
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    // The idle timeout is for silent clients, and not for a handler that takes its time.
    request.addIdleTimeoutListener(timeout -> false);
    AuditedCall audit = new AuditedCall(request);
    CompletionStage<Reply> reply;
    try {
      reply = dispatch(request, audit);
    } catch (RuntimeException e) {
      reply = CompletableFuture.failedFuture(e);
    }
    var unused =
        reply
            .exceptionally(failure -> Reply.error(audit.failed(explain(request, failure))))
            .thenApply(audit::answered)
            .thenApply(this::observed)
            .thenCompose(answer -> afterBody(request, answer))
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

  private Reply observed(Reply reply) {
    observer.accept(reply.status);
    return reply;
  }

  private CompletionStage<Reply> dispatch(Request request, AuditedCall audit) {
    String path = String.valueOf(request.getHttpURI().getCanonicalPath());
    List<String> segments = Router.segments(path);
    Set<String> allowed = new TreeSet<>();
    for (Route route : routes) {
      Map<String, String> values = route.match(segments, path.endsWith("/"));
      if (values != null && route.method().equals(request.getMethod())) {
        return serve(request, route, values, audit);
      }
      if (values != null) {
        allowed.add(route.method());
      }
    }
    if (otherwise != null) {
      return CompletableFuture.completedFuture(
          otherwise.apply(request.getHttpURI().getPathQuery()));
    }
    Identity identity = admission.identify(request, null);
    if (allowed.isEmpty()) {
      throw new HeddleException(Kind.NOT_FOUND, "there is no route " + Printable.quote(path));
    }
    String methods = String.join(", ", allowed);
    if (request.getMethod().equals("OPTIONS")) {
      Reply reply =
          identity.proof() == Identity.Proof.NAME ? HadoopSignIn.answer(request) : Reply.empty(200);
      return CompletableFuture.completedFuture(reply.withHeader("Allow", methods));
    }
    HeddleException error = new HeddleException(Kind.INVALID, "this route takes only " + methods);
    return CompletableFuture.completedFuture(
        Reply.error(error).withStatus(405).withHeader("Allow", methods));
  }

  private CompletionStage<Reply> serve(
      Request request, Route route, Map<String, String> values, AuditedCall audit) {
    Identity identity = admission.identify(request, route);
    audit.identified(identity, route);
    admission.admit(identity, route);
    Reply tooFast = admission.throttle(request, identity);
    if (tooFast != null) {
      return CompletableFuture.completedFuture(tooFast);
    }
    Fields query = Request.extractQueryParameters(request);
    return body(request, identity)
        .thenCompose(
            body -> {
              Call call = new Call(request, values, query, body, identity, route, audit.notes);
              audit.began(call);
              return guarded(call, route);
            });
  }

  /**
   * A refusal may come before the body has been read. That is then dropped as it arrives, or else a
   * client that is still writing would not learn why, and its next call would meet a closed
   * connection.
   */
  private static CompletableFuture<Reply> afterBody(Request request, Reply reply) {
    long length = request.getLength();
    boolean chunked = request.getHeaders().contains(HttpHeader.TRANSFER_ENCODING);
    if (reply.status < 300 || (length <= 0 && !chunked)) {
      return CompletableFuture.completedFuture(reply);
    }
    if (chunked || length > HttpService.MAX_BODY_BYTES) {
      return CompletableFuture.completedFuture(reply.withHeader("Connection", "close"));
    }
    Callback.Completable dropped = new Callback.Completable();
    Content.Source.consumeAll(request, dropped);
    return dropped.handle((done, failure) -> reply);
  }

  private CompletableFuture<byte[]> body(Request request, Identity identity) {
    long claimed = request.getLength();
    boolean chunked = request.getHeaders().contains(HttpHeader.TRANSFER_ENCODING);
    if (claimed <= 0 && !chunked) {
      return BodyReader.read(request);
    }
    if (identity.proof() == Identity.Proof.NONE) {
      throw new HeddleException(Kind.INVALID, "this route takes no body");
    }
    if (identity.proof() == Identity.Proof.SECRET) {
      return BodyReader.read(request);
    }
    long bytes =
        chunked ? HttpService.MAX_BODY_BYTES : Math.min(claimed, HttpService.MAX_BODY_BYTES);
    Object account = Admission.account(request, identity);
    bodies.take(account, bytes);
    return BodyReader.read(request).whenComplete((body, failure) -> bodies.release(account, bytes));
  }

  private CompletionStage<Reply> guarded(Call call, Route route) {
    if (guard == null || route.access() == Access.PUBLIC) {
      return route.handler().apply(call);
    }
    CompletableFuture<?> consent = guard.apply(call).toCompletableFuture();
    return consent.isDone()
        ? consent.thenCompose(given -> route.handler().apply(call))
        : consent.thenComposeAsync(given -> route.handler().apply(call), call.executor());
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
    if (reply.outlet != null) {
      reply.outlet.open(response, callback);
    } else if (reply.stream == null) {
      response.write(true, ByteBuffer.wrap(reply.body), callback);
    } else {
      ByteBufferPool.Sized buffers =
          new ByteBufferPool.Sized(ByteBufferPool.NON_POOLING, false, 64 << 10);
      Content.copy(Content.Source.from(buffers, reply.stream), response, callback);
    }
  }
}
