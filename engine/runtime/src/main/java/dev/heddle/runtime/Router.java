package dev.heddle.runtime;

import dev.heddle.protocol.HeddleException;
import dev.heddle.runtime.Identity.Proof;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.UnaryOperator;
import org.eclipse.jetty.util.URIUtil;
import org.jspecify.annotations.Nullable;

/**
 * A daemon's routes, tried in the order added. In a path, {@code {name}} matches one segment, and a
 * last {@code {*}} all that remain, still escaped.
 *
 * <p>A handler refuses a call by throwing a {@link HeddleException}, or an {@link
 * IllegalArgumentException} for 400; anything else is logged and answered with 500. Handlers share
 * a few threads, so one that waits for long returns a future.
 */
public final class Router {
  /** Who may call a route. */
  public enum Access {
    /** Anyone, whatever they show. */
    PUBLIC(Proof.values()),
    /** The holder of the cluster's credential, or anyone local if there is no secret. */
    OPERATOR(Proof.SECRET),
    /** Also any attempt, so the handler must use {@link Call#requireAccessTo}. */
    ATTEMPTS(Proof.SECRET, Proof.ATTEMPT),
    /** The operator, and users who have a token, as far as the {@link Router#guard} lets them. */
    TOKENS(Proof.SECRET, Proof.TOKEN, Proof.COOKIE),
    /** The same, and the guard is to let in only administrators. */
    ADMINISTRATORS(Proof.SECRET, Proof.TOKEN, Proof.COOKIE),
    /** The same, and the guard is to let in only the application's owner. */
    OWNERS(Proof.SECRET, Proof.TOKEN),
    /**
     * Like {@link #TOKENS}, and anyone at all if the router {@link Router#trustUserNames trusts
     * names}.
     */
    USERS(Proof.SECRET, Proof.TOKEN, Proof.COOKIE, Proof.NAME),
    /** Like {@link #USERS}, and the holder of a token for metrics. */
    MONITORS(Proof.SECRET, Proof.TOKEN, Proof.COOKIE, Proof.NAME, Proof.MONITOR),
    ATTEMPTS_AND_TOKENS(Proof.SECRET, Proof.ATTEMPT, Proof.TOKEN, Proof.COOKIE),
    ATTEMPTS_AND_USERS(Proof.SECRET, Proof.ATTEMPT, Proof.TOKEN, Proof.COOKIE, Proof.NAME);

    private final int proofs;

    Access(Proof... admitted) {
      proofs = Arrays.stream(admitted).mapToInt(Access::bit).sum();
    }

    boolean opensTo(Proof proof) {
      return (proofs & bit(proof)) != 0;
    }

    @SuppressWarnings("EnumOrdinal") // It never leaves this process.
    private static int bit(Proof proof) {
      return 1 << proof.ordinal();
    }
  }

  record Route(
      String method,
      List<String> segments,
      Access access,
      Function<Call, CompletionStage<Reply>> handler,
      boolean reads,
      boolean isAudited,
      boolean isOpenToPages) {
    @Override
    public String toString() {
      return method + " /" + String.join("/", segments);
    }

    /** The values of the path's names, or null if it is not this route's. */
    @Nullable Map<String, String> match(List<String> path, boolean endsInSlash) {
      boolean open = !segments.isEmpty() && segments.get(segments.size() - 1).equals("{*}");
      int fixed = segments.size() - (open ? 1 : 0);
      if (open ? path.size() < fixed : path.size() != fixed) {
        return null;
      }
      Map<String, String> values = new HashMap<>();
      for (int i = 0; i < fixed; i++) {
        String segment = segments.get(i);
        String given = URIUtil.decodePath(path.get(i));
        if (segment.startsWith("{")) {
          values.put(segment.substring(1, segment.length() - 1), given);
        } else if (!segment.equals(given)) {
          return null;
        }
      }
      if (open) {
        String rest = String.join("/", path.subList(fixed, path.size()));
        values.put(
            "*",
            URIUtil.encodePath(URIUtil.decodePath(rest))
                + (endsInSlash && !rest.isEmpty() ? "/" : ""));
      }
      return values;
    }
  }

  private final List<Route> routes = new ArrayList<>();
  private boolean trustsUserNames;
  private IntConsumer observer = status -> {};
  private @Nullable Function<String, Reply> otherwise;
  private @Nullable Function<Call, CompletionStage<?>> guard;

  /**
   * Opens the {@link Access#USERS} routes to calls without a credential, as Hadoop's simple mode
   * does.
   */
  public Router trustUserNames(boolean trust) {
    trustsUserNames = trust;
    return this;
  }

  /** A route for the operator that answers at once. */
  public Router get(String path, Function<Call, Reply> handler) {
    return add("GET", path, Access.OPERATOR, handler);
  }

  public Router add(String method, String path, Access access, Function<Call, Reply> handler) {
    return addAsync(
        method, path, access, call -> CompletableFuture.completedFuture(handler.apply(call)));
  }

  /** A route whose future must complete in the end. It may fail as a handler may throw. */
  public Router addAsync(
      String method, String path, Access access, Function<Call, CompletionStage<Reply>> handler) {
    boolean reads = method.equals("GET");
    routes.add(new Route(method, segments(path), access, handler, reads, !reads, false));
    return this;
  }

  /** Says that the route just added changes nothing, though it is not a GET. */
  public Router readOnly() {
    return amend(
        last ->
            new Route(
                last.method,
                last.segments,
                last.access,
                last.handler,
                true,
                false,
                last.isOpenToPages));
  }

  /**
   * Whether the route just added goes in the audit log, as by default changes do. Refusals always
   * do.
   */
  public Router audited(boolean audited) {
    return amend(
        last ->
            new Route(
                last.method,
                last.segments,
                last.access,
                last.handler,
                last.reads,
                audited,
                last.isOpenToPages));
  }

  /** Lets a browser's cookie make the change of the route just added. It must not start work. */
  public Router openToPages() {
    return amend(
        last ->
            new Route(
                last.method,
                last.segments,
                last.access,
                last.handler,
                last.reads,
                last.isAudited,
                true));
  }

  /**
   * Has each call to a route that is not public wait for the guard, which refuses it by failing.
   * Without a guard, no route takes users' tokens.
   */
  public Router guard(Function<Call, CompletionStage<?>> guard) {
    this.guard = guard;
    return this;
  }

  /** Tells the observer, on any thread, the status of each answer. */
  public Router observe(IntConsumer observer) {
    this.observer = observer;
    return this;
  }

  IntConsumer observer() {
    return observer;
  }

  private Router amend(UnaryOperator<Route> change) {
    routes.add(change.apply(routes.remove(routes.size() - 1)));
    return this;
  }

  @Nullable Function<Call, CompletionStage<?>> guard() {
    return guard;
  }

  /**
   * Answers every call that no route takes, whoever makes it and without reading its body.
   *
   * @param handler is given the path and the query, as they came
   */
  public Router otherwise(Function<String, Reply> handler) {
    otherwise = handler;
    return this;
  }

  @Nullable Function<String, Reply> otherwise() {
    return otherwise;
  }

  boolean trustsUserNames() {
    return trustsUserNames;
  }

  List<Route> routes() {
    return List.copyOf(routes);
  }

  static List<String> segments(String path) {
    List<String> segments = new ArrayList<>(List.of(path.split("/", -1)));
    segments.removeIf(String::isEmpty);
    return segments;
  }
}
