package dev.heddle.resourcemanager;

import static dev.heddle.runtime.Router.Access.USERS;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.internal.AttemptReport;
import dev.heddle.protocol.internal.ContainerReport;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ReportJson;
import dev.heddle.resourcemanager.Permissions.Right;
import dev.heddle.runtime.Call;
import dev.heddle.runtime.Identity;
import dev.heddle.runtime.Reply;
import dev.heddle.runtime.Router;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** What the console's pages show, one call for each. These routes are internal. */
final class ConsoleRoutes {
  static final String API = WebConsole.ROOT + "api";

  private static final int CONTAINERS_SHOWN = 500;

  private record ApplicationPage(
      ApplicationReport brief,
      String why,
      String diagnostics,
      List<AttemptReport> attempts,
      List<ContainerReport> containers,
      long containerCount) {}

  private record NodePage(
      NodeReport node, List<ContainerReport> containers, List<ApplicationReport> applications) {}

  private final Cluster cluster;
  private final Feed feed;
  private final ClusterService service;
  private final SchedulingService scheduling;
  private final RouteGuard guard;
  private final Sampler sampler;
  private final LogStore gathered;

  ConsoleRoutes(
      Cluster cluster,
      Feed feed,
      ClusterService service,
      SchedulingService scheduling,
      RouteGuard guard,
      Sampler sampler,
      LogStore gathered) {
    this.gathered = gathered;
    this.cluster = cluster;
    this.feed = feed;
    this.service = service;
    this.scheduling = scheduling;
    this.guard = guard;
    this.sampler = sampler;
  }

  Router addTo(Router router) {
    return router
        .add("GET", API + "/session", USERS, this::session)
        .add("GET", API + "/overview", USERS, this::overview)
        .addAsync("GET", API + "/queues", USERS, this::queues)
        .addAsync("GET", API + "/apps", USERS, this::applications)
        .addAsync("GET", API + "/apps/{app}", USERS, this::application)
        .add("GET", API + "/nodes", USERS, call -> racks())
        .addAsync("GET", API + "/nodes/{node}", USERS, this::node);
  }

  private Reply session(Call call) {
    return Reply.json(
        JsonObject.of("user", call.user())
            .put("signedIn", call.identity().proof() == Identity.Proof.COOKIE));
  }

  private Reply overview(Call call) {
    return Reply.json(
        sampler
            .now()
            .put("activeSince", cluster.epochBegan)
            .put("history", sampler.history.write(call.query("range", "10m"))));
  }

  private CompletionStage<Reply> queues(Call call) {
    return scheduling
        .queues()
        .thenApplyAsync(
            found -> Reply.json(new QueueJson(cluster.types, found).list()), call.executor());
  }

  private CompletionStage<Reply> applications(Call call) {
    ApplicationSearch search = new ApplicationSearch(call);
    return guard
        .viewable(call, service.outlines().stream().filter(search::matches).toList())
        .thenApplyAsync(
            viewable ->
                Reply.json(search.page(viewable, outlines -> service.fillIn(outlines, false))),
            call.executor());
  }

  private CompletionStage<Reply> application(Call call) {
    ApplicationId id = RestRoutes.id(call);
    boolean onlyFailed = call.query("show", "").equals("failed");
    return scheduling
        .renewReason(id)
        .thenApplyAsync(renewed -> feed.read(model -> read(model, id, onlyFailed)), call.executor())
        .thenCompose(
            page ->
                service
                    .permissions
                    .select(RouteGuard.asker(call), Right.MODIFY, List.of(page.brief))
                    .thenApplyAsync(own -> write(page, !own.isEmpty()), call.executor()));
  }

  private ApplicationPage read(ReadModel model, ApplicationId id, boolean onlyFailed) {
    ApplicationRecord record = model.find(id);
    String why = record.whyItWaits(model.nodes);
    boolean mayBeHealth = !why.isEmpty() && model.nodes.whyNoContainers().isEmpty();
    return new ApplicationPage(
        record.brief(cluster.types),
        mayBeHealth ? why + model.nodes.whyUnhealthy() : why,
        record.diagnostics(),
        record.attempts(),
        onlyFailed
            ? record.containers.endedWith(ConsoleRoutes::isFailure, CONTAINERS_SHOWN)
            : record.containers.latest(CONTAINERS_SHOWN),
        record.containers.total());
  }

  /** Whether a container that ended so did it by a fault of its own, or of its node's disks. */
  private static boolean isFailure(int exitStatus) {
    return switch (exitStatus) {
      case ExitStatus.SUCCESS,
          ExitStatus.ABORTED,
          ExitStatus.PREEMPTED,
          ExitStatus.KILLED_BY_APPMASTER,
          ExitStatus.KILLED_BY_RESOURCEMANAGER,
          ExitStatus.KILLED_AFTER_APP_COMPLETION ->
          false;
      default -> true;
    };
  }

  private static JsonObject write(ContainerReport container, long now) {
    int status = container.exitStatus();
    String ending =
        switch (status) {
          case ExitStatus.SUCCESS -> "succeeded";
          case ExitStatus.PREEMPTED -> "preempted";
          default -> isFailure(status) ? "failed" : "ended";
        };
    String outcome =
        switch (container.state()) {
          case NEW -> "granted";
          case RUNNING -> "running";
          case COMPLETE -> ending;
        };
    return ReportJson.write(container, now).put("outcome", outcome);
  }

  private Reply write(ApplicationPage page, boolean mayKill) {
    // Logs outlast a takeover, and the memory of their containers.
    boolean areForgotten = page.containers.isEmpty() && page.brief.state().isFinal();
    List<ContainerId> withLogs = areForgotten ? gathered.containers(page.brief.id()) : List.of();
    long now = System.currentTimeMillis();
    return Reply.json(
        JsonObject.of("app", ApplicationSearch.write(page.brief, now))
            .put("now", now)
            .put("why", page.why)
            .put("diagnostics", page.diagnostics)
            .put("mayKill", mayKill)
            .put("attempts", page.attempts.stream().map(ReportJson::write).toList())
            .put("withLogs", withLogs.stream().limit(CONTAINERS_SHOWN).toList())
            .put("containerCount", page.containerCount)
            .put(
                "containers",
                page.containers.stream()
                    .sorted(Comparator.comparing(ContainerReport::id))
                    .map(container -> write(container, now))
                    .toList()));
  }

  /** A node is a list and not an object, which makes ten thousand a tenth of the size. */
  private Reply racks() {
    Map<String, List<List<Object>>> racks = new TreeMap<>();
    for (NodeReport node : service.nodes(EnumSet.allOf(NodeState.class))) {
      racks
          .computeIfAbsent(node.rack(), rack -> new ArrayList<>())
          .add(
              List.of(
                  node.id(),
                  state(node),
                  node.label(),
                  node.containers(),
                  node.used().memoryMb(),
                  node.capacity().memoryMb(),
                  node.used().vcores(),
                  node.capacity().vcores(),
                  node.memoryInUseMb(),
                  Math.round(node.coresInUse() * 1000)));
    }
    return Reply.json(
        JsonObject.of(
            "racks",
            racks.entrySet().stream()
                .map(rack -> JsonObject.of("name", rack.getKey()).put("nodes", rack.getValue()))
                .toList()));
  }

  private CompletionStage<Reply> node(Call call) {
    NodeId id = NodeId.parse(call.path("node"));
    NodePage page = feed.read(model -> read(model, id));
    CompletableFuture<Boolean> mayDrain =
        call.identity().token() == null
            ? CompletableFuture.completedFuture(!call.isUnproven())
            : service
                .permissions
                .requireAdministrator(RouteGuard.asker(call), "")
                .handle((allowed, refusal) -> refusal == null);
    return guard
        .viewable(call, page.applications)
        .thenCombineAsync(mayDrain, (viewable, may) -> write(page, viewable, may), call.executor());
  }

  private static NodePage read(ReadModel model, NodeId id) {
    NodeReport node = model.nodes.report(id);
    List<ContainerReport> containers = node.containers() == 0 ? List.of() : model.containersOn(id);
    return new NodePage(
        node,
        containers,
        containers.stream()
            .map(it -> it.id().applicationId())
            .distinct()
            .map(app -> model.find(app).outline())
            .toList());
  }

  private static Reply write(NodePage page, List<ApplicationReport> viewable, boolean mayDrain) {
    long now = System.currentTimeMillis();
    Map<ApplicationId, ApplicationReport> owners = new HashMap<>();
    viewable.forEach(app -> owners.put(app.id(), app));
    List<JsonObject> containers = new ArrayList<>();
    for (ContainerReport container :
        page.containers.stream().sorted(Comparator.comparing(ContainerReport::id)).toList()) {
      ApplicationReport app = owners.get(container.id().applicationId());
      if (app != null && containers.size() < CONTAINERS_SHOWN) {
        containers.add(
            write(container, now)
                .put("app", app.id())
                .put("name", app.name())
                .put("user", app.user()));
      }
    }
    return Reply.json(
        JsonObject.of("node", ReportJson.write(page.node).put("state", state(page.node)))
            .put("now", now)
            .put("mayDrain", mayDrain)
            .put("containers", containers));
  }

  private static String state(NodeReport node) {
    boolean silent =
        node.state() == NodeState.RUNNING && node.healthReport().equals(NodeRecords.SUSPECT);
    return silent ? "SUSPECT" : node.state().name();
  }
}
