package dev.heddle.resourcemanager;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.resourcemanager.Permissions.Asker;
import dev.heddle.resourcemanager.Permissions.Right;
import dev.heddle.runtime.Call;
import dev.heddle.runtime.Reply;
import dev.heddle.runtime.Router;
import dev.heddle.runtime.Router.Access;
import dev.heddle.runtime.SignIn;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/**
 * Holds users to their {@link Permissions} before any handler runs. A route that has {@code {app}}
 * in its path takes the right to view that application if it only reads, and else to modify it.
 */
final class RouteGuard {
  private static final int MOST_CLAIMS = 100_000;
  private static final CompletableFuture<Void> ALLOWED = CompletableFuture.completedFuture(null);

  private final Cluster cluster;
  private final ClusterService service;
  private final Permissions permissions;
  private final Function<ApplicationId, Optional<String>> formerOwners;

  /** Whose each id is until it has been submitted, the oldest first. */
  private final Map<ApplicationId, String> claims = new LinkedHashMap<>();

  /**
   * @param formerOwners knows some of the applications that have been forgotten
   */
  RouteGuard(
      Cluster cluster,
      ClusterService service,
      Function<ApplicationId, Optional<String>> formerOwners) {
    this.formerOwners = formerOwners;
    this.cluster = cluster;
    this.service = service;
    this.permissions = service.permissions;
  }

  Router addTo(Router router) {
    return new SignIn(cluster.keys, WebConsole.ROOT)
        .addTo(router)
        .guard(this::check)
        .addAsync("GET", "/ws/v1/cluster/apps/{app}/viewer", Access.OPERATOR, this::viewer);
  }

  static Asker asker(Call call) {
    return new Asker(RestRoutes.user(call), call.identity().token() != null);
  }

  CompletableFuture<List<ApplicationReport>> viewable(Call call, List<ApplicationReport> all) {
    return call.identity().token() == null
        ? CompletableFuture.completedFuture(all)
        : permissions.select(asker(call), Right.VIEW, all);
  }

  /** Notes who has been given an id, so that no other user can submit or stage under it. */
  synchronized String claim(ApplicationId id, String user) {
    String holder = claims.computeIfAbsent(id, unclaimed -> user);
    if (claims.size() > MOST_CLAIMS) {
      claims.remove(claims.keySet().iterator().next());
    }
    return holder;
  }

  /** For what lets its caller act as the application, which no access list grants. */
  void requireOwner(Call call, ApplicationId id) {
    if (call.identity().token() == null) {
      return;
    }

    String user = RestRoutes.user(call);
    String owner =
        find(id)
            .map(ApplicationReport::user)
            .or(() -> formerOwners.apply(id))
            .orElseGet(() -> cluster.issued(id) ? claim(id, user) : user);
    if (!owner.equals(user)) {
      throw new HeddleException(Kind.FORBIDDEN, id + " is not " + user + "'s");
    }
  }

  private CompletionStage<?> check(Call call) {
    if (call.attempt() != null || call.access() == Access.OPERATOR) {
      return ALLOWED;
    }
    if (call.access() == Access.ADMINISTRATORS) {
      return call.identity().token() == null
          ? ALLOWED
          : permissions.requireAdministrator(asker(call), "change the cluster");
    }
    if (!call.hasPath("app")) {
      return ALLOWED;
    }
    ApplicationId id = RestRoutes.id(call);
    if (call.access() == Access.OWNERS) {
      requireOwner(call, id);
      return ALLOWED;
    }
    return require(asker(call), call.reads() ? Right.VIEW : Right.MODIFY, id);
  }

  private CompletableFuture<Void> require(Asker asker, Right right, ApplicationId id) {
    if (permissions.isExempt(asker)) {
      return ALLOWED;
    }
    Optional<ApplicationReport> known = find(id);
    if (known.isPresent()) {
      return permissions.require(asker, right, known.get());
    }
    if (formerOwners.apply(id).filter(asker.name()::equals).isPresent()) {
      return ALLOWED;
    }
    return permissions
        .requireAdministrator(asker, "")
        .exceptionally(
            refused -> {
              throw new HeddleException(Kind.NOT_FOUND, id + " is not found");
            });
  }

  /** A node asks this before it shows a user a container's logs. */
  private CompletionStage<Reply> viewer(Call call) {
    Asker asker = new Asker(call.query("user", ""), !call.query("proven", "").equals("false"));
    return require(asker, Right.VIEW, RestRoutes.id(call)).thenApply(allowed -> Reply.empty(204));
  }

  private Optional<ApplicationReport> find(ApplicationId id) {
    try {
      return Optional.of(service.outline(id));
    } catch (HeddleException e) {
      if (e.kind() != Kind.NOT_FOUND) {
        throw e;
      }
      return Optional.empty();
    }
  }
}
