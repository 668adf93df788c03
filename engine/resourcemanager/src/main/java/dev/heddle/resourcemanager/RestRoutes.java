package dev.heddle.resourcemanager;

import static dev.heddle.runtime.Router.Access.USERS;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.NewApplication;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.ContainerReport;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ReportJson;
import dev.heddle.protocol.internal.SubmissionJson;
import dev.heddle.runtime.Call;
import dev.heddle.runtime.Reply;
import dev.heddle.runtime.Router;
import dev.heddle.runtime.Router.Access;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** YARN's {@code /ws/v1/cluster} routes. */
final class RestRoutes {
  private static final String ROOT = "/ws/v1/cluster";
  private static final String APP = ROOT + "/apps/{app}";

  /** The release whose protocols and routes are spoken. */
  private static final String HADOOP_VERSION = "3.4.2";

  private final Cluster cluster;
  private final Doors doors;
  private final ClusterService service;
  private final SchedulingService scheduling;
  private final RouteGuard guard;

  RestRoutes(
      Cluster cluster,
      Doors doors,
      ClusterService service,
      SchedulingService scheduling,
      RouteGuard guard) {
    this.guard = guard;
    this.cluster = cluster;
    this.doors = doors;
    this.service = service;
    this.scheduling = scheduling;
  }

  Router router() {
    return new SchedulingRoutes(cluster.types, service, scheduling)
        .addTo(new Router())
        .add("GET", ROOT, USERS, call -> info())
        .add("GET", ROOT + "/info", USERS, call -> info())
        .addAsync("GET", ROOT + "/metrics", USERS, this::metrics)
        .add("GET", ROOT + "/appstatistics", USERS, this::statistics)
        .addAsync("GET", ROOT + "/apps", USERS, this::applications)
        .add("POST", ROOT + "/apps/new-application", USERS, this::newApplication)
        .audited(false)
        .addAsync("POST", ROOT + "/apps", USERS, this::submit)
        .addAsync("GET", APP, USERS, this::application)
        .add("GET", APP + "/state", USERS, call -> state(service.application(id(call)).state()))
        .addAsync("PUT", APP + "/state", USERS, this::kill)
        .openToPages()
        .addAsync("GET", APP + "/changes", Access.ATTEMPTS_AND_TOKENS, this::changes)
        .add("GET", APP + "/credential", Access.OWNERS, this::credential)
        .audited(true)
        .add("GET", APP + "/appattempts", USERS, this::attempts)
        .add("GET", APP + "/appattempts/{attempt}/containers", USERS, this::containers)
        .add("GET", APP + "/appattempts/{attempt}/containers/{container}", USERS, this::container)
        .add("GET", ROOT + "/nodes", USERS, this::nodes)
        .add("GET", ROOT + "/nodes/{node}", USERS, this::node);
  }

  private Reply info() {
    return Reply.json(
        JsonObject.of(
            "clusterInfo",
            JsonObject.of("id", cluster.timestamp)
                .put("startedOn", cluster.epochBegan)
                .put("state", "STARTED")
                .put("haState", "ACTIVE")
                .put("hadoopVersion", HADOOP_VERSION)
                .put("resourceManagerVersion", HADOOP_VERSION)
                .put("resourceTrackerAddress", doors.advertisedToNodes())
                .put("relayAddress", doors.advertisedRelay())));
  }

  private CompletionStage<Reply> applications(Call call) {
    Predicate<ApplicationReport> filter = Filters.applications(call);
    long limit = Filters.limit(call);
    Set<ApplicationState> states = Filters.states(call, ApplicationState.class);
    List<ApplicationReport> reports =
        service.outlines().stream()
            .filter(app -> states.contains(app.state()) && filter.test(app))
            .toList();
    return guard
        .viewable(call, reports)
        .thenApplyAsync(viewable -> newest(viewable, limit), call.executor());
  }

  private Reply newest(List<ApplicationReport> reports, long limit) {
    List<ApplicationReport> newest =
        reports.subList((int) Math.max(0, reports.size() - limit), reports.size());
    long now = System.currentTimeMillis();
    return JsonList.reply("app", service.fillIn(newest, true), app -> ReportJson.write(app, now));
  }

  private CompletionStage<Reply> metrics(Call call) {
    return scheduling
        .backlog()
        .thenApplyAsync(
            backlog -> Reply.json(MetricsJson.write(service.counts(), backlog)), call.executor());
  }

  private Reply statistics(Call call) {
    Set<ApplicationState> states = Filters.states(call, ApplicationState.class);
    Set<String> types = Filters.words(call, "applicationTypes");
    if (types.size() > 1) {
      throw new IllegalArgumentException("the parameter 'applicationTypes' takes one type here");
    }
    String type = types.stream().findFirst().orElse("*");
    Map<ApplicationState, Long> counts =
        service.outlines().stream()
            .filter(app -> types.isEmpty() || app.applicationType().equalsIgnoreCase(type))
            .collect(Collectors.groupingBy(ApplicationReport::state, Collectors.counting()));
    List<JsonObject> items =
        states.stream()
            .map(
                state ->
                    JsonObject.of("state", state)
                        .put("type", type)
                        .put("count", counts.getOrDefault(state, 0L)))
            .toList();
    return Reply.json(JsonObject.of("appStatInfo", JsonObject.of("statItem", items)));
  }

  private Reply newApplication(Call call) {
    NewApplication application = service.newApplication();
    guard.claim(application.id(), ClusterService.checkUser(user(call)));
    return Reply.json(SubmissionJson.write(application));
  }

  private CompletionStage<Reply> submit(Call call) {
    String host = call.header("Host");
    String apps = (host.isEmpty() ? "" : call.scheme() + "://" + host) + ROOT + "/apps/";
    Submission submission = call.body(SubmissionJson::readSubmission);
    call.note("application", submission.id());
    guard.requireOwner(call, submission.id());
    return service
        .submit(submission, user(call))
        .thenApply(id -> Reply.empty(202).withHeader("Location", apps + id));
  }

  private CompletionStage<Reply> application(Call call) {
    String last = call.query("lastState", "");
    ApplicationId id = id(call);
    ApplicationState lastState =
        last.isEmpty() ? null : Filters.constant(ApplicationState.class, last);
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
        .thenApplyAsync(changes -> write(changes, call.scheme()), call.executor());
  }

  private Reply write(ClusterService.Changes changes, String scheme) {
    long now = System.currentTimeMillis();
    ContainerRecords.Listing listing = changes.listing();
    return Reply.json(
        JsonObject.of("app", ReportJson.write(changes.application(), now))
            .put(
                "containers",
                listing.containers().stream()
                    .map(each -> ReportJson.write(each, now, scheme))
                    .toList())
            .put("next", listing.cursor())
            .put("recordsSince", cluster.epochBegan)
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
    // It may have been submitted only since the guard looked.
    guard.requireOwner(call, id(call));
    return Reply.json(
        JsonObject.of("appAttemptId", credential.attempt())
            .put("credential", credential.text())
            .put("relayAddress", doors.advertisedRelay())
            .put("relayAddresses", doors.advertisedRelays()));
  }

  private Reply attempts(Call call) {
    return Reply.json(ReportJson.writeAttempts(service.attempts(id(call))));
  }

  private static AttemptId attempt(Call call) {
    AttemptId attempt = AttemptId.parse(call.path("attempt"));
    if (!attempt.applicationId().equals(id(call))) {
      throw new IllegalArgumentException(attempt + " is not an attempt of " + id(call));
    }
    return attempt;
  }

  private Reply container(Call call) {
    ContainerId id = ContainerId.parse(call.path("container"));
    AttemptId attempt = attempt(call);
    ContainerReport report =
        Optional.of(id)
            .filter(asked -> asked.attemptId().equals(attempt))
            .flatMap(service::container)
            .orElseThrow(() -> new HeddleException(Kind.NOT_FOUND, id + " is not found"));
    return Reply.json(ReportJson.write(report, System.currentTimeMillis(), call.scheme()));
  }

  private Reply containers(Call call) {
    ContainerRecords.Listing listing = service.containers(attempt(call));
    return Reply.json(
        ReportJson.writeContainers(listing.containers(), System.currentTimeMillis(), call.scheme())
            .put("forgottenContainers", listing.forgotten()));
  }

  private Reply nodes(Call call) {
    return JsonList.reply(
        "node", service.nodes(Filters.states(call, NodeState.class)), ReportJson::write);
  }

  private Reply node(Call call) {
    NodeReport report = service.node(NodeId.parse(call.path("node")));
    return Reply.json(JsonObject.of("node", ReportJson.write(report)));
  }

  private static Reply state(ApplicationState state) {
    return Reply.json(ReportJson.writeState(state));
  }

  static String user(Call call) {
    return call.user();
  }

  static ApplicationId id(Call call) {
    return ApplicationId.parse(call.path("app"));
  }
}
