package dev.heddle.resourcemanager;

import dev.heddle.config.Printable;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ReportJson;
import dev.heddle.protocol.internal.SubmissionJson;
import dev.heddle.runtime.Call;
import dev.heddle.runtime.Reply;
import dev.heddle.runtime.Router;
import dev.heddle.runtime.Router.Access;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** YARN's {@code /ws/v1/cluster} routes. */
final class RestRoutes {
  private static final String ROOT = "/ws/v1/cluster";
  private static final String APP = ROOT + "/apps/{app}";

  private final Cluster cluster;
  private final Doors doors;
  private final ClusterService service;
  private final SchedulingService scheduling;

  RestRoutes(Cluster cluster, Doors doors, ClusterService service, SchedulingService scheduling) {
    this.cluster = cluster;
    this.doors = doors;
    this.service = service;
    this.scheduling = scheduling;
  }

  Router router() {
    return new SchedulingRoutes(cluster.types, service, scheduling)
        .addTo(new Router())
        .get(ROOT, call -> info())
        .get(ROOT + "/info", call -> info())
        .get(ROOT + "/apps", this::applications)
        .post(ROOT + "/apps/new-application", call -> newApplication())
        .addAsync("POST", ROOT + "/apps", Access.OPERATOR, this::submit)
        .addAsync("GET", APP, Access.OPERATOR, this::application)
        .get(APP + "/state", call -> state(service.application(id(call)).state()))
        .addAsync("PUT", APP + "/state", Access.OPERATOR, this::kill)
        .addAsync("GET", APP + "/changes", Access.ATTEMPTS, this::changes)
        .get(APP + "/credential", this::credential)
        .get(APP + "/appattempts", this::attempts)
        .get(APP + "/appattempts/{attempt}/containers", this::containers)
        .get(ROOT + "/nodes", this::nodes)
        .get(ROOT + "/nodes/{node}", this::node);
  }

  private Reply info() {
    return Reply.json(
        JsonObject.of(
            "clusterInfo",
            JsonObject.of("id", cluster.timestamp)
                .put("startedOn", cluster.timestamp)
                .put("state", "STARTED")
                .put("haState", "ACTIVE")
                .put("resourceTrackerAddress", doors.advertisedToNodes())
                .put("relayAddress", doors.advertisedRelay())));
  }

  private Reply applications(Call call) {
    var reports = service.applications(states(call, ApplicationState.class));
    return Reply.json(ReportJson.writeApplications(reports, System.currentTimeMillis()));
  }

  private Reply newApplication() {
    return Reply.json(SubmissionJson.write(service.newApplication()));
  }

  private CompletionStage<Reply> submit(Call call) {

    return service
        .submit(call.body(SubmissionJson::readSubmission), user(call))
        .thenApply(id -> Reply.empty(202).withHeader("Location", ROOT + "/apps/" + id));
  }

  private CompletionStage<Reply> application(Call call) {
    String last = call.query("lastState", "");
    ApplicationId id = id(call);
    ApplicationState lastState = last.isEmpty() ? null : constant(ApplicationState.class, last);
    long lastAttempt = call.query("lastAttempt", 0);
    long wait = call.query("waitMs", 0);
    return (wait == 0 ? scheduling.renewReason(id) : CompletableFuture.completedFuture(false))
        .thenCompose(renewed -> service.awaitChange(id, lastState, lastAttempt, wait))
        .thenApply(
            report ->
                Reply.json(
                    JsonObject.of("app", ReportJson.write(report, System.currentTimeMillis()))));
  }

  private CompletionStage<Reply> changes(Call call) {
    ApplicationId id = id(call);
    AttemptId caller = call.attempt();
    if (caller != null && !caller.applicationId().equals(id)) {
      throw new HeddleException(Kind.FORBIDDEN, caller + " may not follow " + id);
    }
    return service
        .changes(id, call.query("after", 0), call.query("waitMs", 0))
        .thenApplyAsync(RestRoutes::write, call.executor());
  }

  private static Reply write(ClusterService.Changes changes) {
    long now = System.currentTimeMillis();
    ContainerRecords.Listing listing = changes.listing();
    return Reply.json(
        JsonObject.of("app", ReportJson.write(changes.application(), now))
            .put(
                "containers",
                listing.containers().stream().map(each -> ReportJson.write(each, now)).toList())
            .put("next", listing.cursor())
            .put("forgottenContainers", listing.forgotten()));
  }

  private CompletionStage<Reply> kill(Call call) {
    JsonObject body = call.body(json -> json);
    if (ReportJson.readState(body) != ApplicationState.KILLED) {
      throw new IllegalArgumentException("the only state that can be set is KILLED");
    }
    String reason = body.string("diagnostics", "");
    return service
        .kill(
            id(call),
            "Application killed by request" + (reason.isEmpty() ? "." : ": " + reason),
            user(call))
        .thenApply(RestRoutes::state);
  }

  private Reply credential(Call call) {
    Credential credential = service.unmanagedCredential(id(call));
    return Reply.json(
        JsonObject.of("appAttemptId", credential.attempt())
            .put("credential", credential.text())
            .put("relayAddress", doors.advertisedRelay()));
  }

  private Reply attempts(Call call) {
    return Reply.json(ReportJson.writeAttempts(service.attempts(id(call))));
  }

  private Reply containers(Call call) {
    AttemptId attempt = AttemptId.parse(call.path("attempt"));
    if (!attempt.applicationId().equals(id(call))) {
      throw new IllegalArgumentException(attempt + " is not an attempt of " + id(call));
    }
    ContainerRecords.Listing listing = service.containers(attempt);
    return Reply.json(
        ReportJson.writeContainers(listing.containers(), System.currentTimeMillis())
            .put("forgottenContainers", listing.forgotten()));
  }

  private Reply nodes(Call call) {
    return Reply.json(ReportJson.writeNodes(service.nodes(states(call, NodeState.class))));
  }

  private Reply node(Call call) {
    NodeReport report = service.node(NodeId.parse(call.path("node")));
    return Reply.json(JsonObject.of("node", ReportJson.write(report)));
  }

  private static Reply state(ApplicationState state) {
    return Reply.json(ReportJson.writeState(state));
  }

  static String user(Call call) {
    return call.query("user.name", Steering.OPERATOR);
  }

  static ApplicationId id(Call call) {
    return ApplicationId.parse(call.path("app"));
  }

  /** From {@code states}, or YARN's older {@code state}. With neither, all of them. */
  private static <E extends Enum<E>> Set<E> states(Call call, Class<E> type) {
    Set<E> states = EnumSet.noneOf(type);
    for (String name : (call.query("states", "") + "," + call.query("state", "")).split(",", -1)) {
      if (!name.isBlank()) {
        states.add(constant(type, name));
      }
    }
    return states.isEmpty() ? EnumSet.allOf(type) : states;
  }

  private static <E extends Enum<E>> E constant(Class<E> type, String name) {
    try {
      return Enum.valueOf(type, name.strip().toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          Printable.quote(name) + " is not a state; use one of " + EnumSet.allOf(type), e);
    }
  }
}
