package dev.heddle.resourcemanager;

import static dev.heddle.runtime.Router.Access.USERS;

import dev.heddle.core.ResourceType;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ReportJson;
import dev.heddle.runtime.Call;
import dev.heddle.runtime.Reply;
import dev.heddle.runtime.Router;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** The routes that explain and steer the scheduler. */
final class SchedulingRoutes {
  private static final String ROOT = "/ws/v1/cluster";
  private static final String APP = ROOT + "/apps/{app}";

  private final ResourceTypes types;
  private final ClusterService reports;
  private final SchedulingService service;

  SchedulingRoutes(ResourceTypes types, ClusterService reports, SchedulingService service) {
    this.types = types;
    this.reports = reports;
    this.service = service;
  }

  Router addTo(Router router) {
    return router
        .addAsync("GET", APP + "/why", USERS, this::why)
        .add(
            "GET",
            APP + "/queue",
            USERS,
            call -> field("queue", reports.application(RestRoutes.id(call)).queue()))
        .addAsync("PUT", APP + "/queue", USERS, this::move)
        .openToPages()
        .add(
            "GET",
            APP + "/priority",
            USERS,
            call -> field("priority", reports.application(RestRoutes.id(call)).priority()))
        .addAsync("PUT", APP + "/priority", USERS, this::prioritise)
        .openToPages()
        .addAsync("PUT", ROOT + "/nodes/{node}/state", Router.Access.ADMINISTRATORS, this::drain)
        .openToPages()
        .addAsync(
            "GET",
            ROOT + "/resource-types",
            Router.Access.TOKENS,
            call -> service.counted().thenApply(this::resourceTypes))
        .addAsync("GET", ROOT + "/scheduler", USERS, call -> queues(call, QueueJson::tree))
        .addAsync(
            "GET", ROOT + "/queues", Router.Access.TOKENS, call -> queues(call, QueueJson::list))
        .addAsync("POST", ROOT + "/queues/refresh", Router.Access.ADMINISTRATORS, call -> refresh())
        .openToPages();
  }

  private CompletionStage<Reply> why(Call call) {
    ApplicationId id = RestRoutes.id(call);
    return service
        .why(id)
        .thenApply(
            why ->
                Reply.json(
                    JsonObject.of("id", id).put("cause", why.cause()).put("text", why.text())));
  }

  private CompletionStage<Reply> move(Call call) {
    String queue = call.body(json -> json.string("queue")).strip();
    if (queue.isEmpty() || queue.length() > 1024) {
      throw new IllegalArgumentException("a queue's name has 1 to 1024 characters");
    }
    call.note("queue", queue);
    return service
        .move(RestRoutes.id(call), queue, RestRoutes.user(call))
        .thenApply(path -> field("queue", path));
  }

  private CompletionStage<Reply> prioritise(Call call) {
    JsonObject body = call.body(json -> json);
    if (!body.has("priority")) {
      throw new IllegalArgumentException("the field 'priority' is missing");
    }
    call.note("priority", body.intValue("priority", 0));
    return service
        .prioritise(RestRoutes.id(call), body.intValue("priority", 0), RestRoutes.user(call))
        .thenApply(priority -> field("priority", priority));
  }

  private CompletionStage<Reply> drain(Call call) {
    NodeState state = call.body(json -> json.constant("state", NodeState.class));
    if (state != NodeState.DECOMMISSIONING && state != NodeState.RUNNING) {
      throw new IllegalArgumentException(
          "the states that can be set are DECOMMISSIONING and RUNNING");
    }
    call.note("state", state);
    return service
        .drain(NodeId.parse(call.path("node")), state != NodeState.RUNNING)
        .thenApply(node -> field("node", ReportJson.write(node)));
  }

  private CompletionStage<Reply> queues(Call call, Function<QueueJson, JsonObject> shape) {
    return service
        .queues()
        .thenApplyAsync(
            queues -> Reply.json(shape.apply(new QueueJson(types, queues))), call.executor());
  }

  private Reply resourceTypes(List<Boolean> counted) {
    List<JsonObject> all = new ArrayList<>();
    for (ResourceType type : types.all()) {
      all.add(
          JsonObject.of("name", type.name())
              .put("minimum", type.minimum())
              .put("increment", type.increment())
              .put("maximum", type.maximum())
              .put("counts", counted.get(all.size())));
    }
    return field("resourceTypes", all);
  }

  private CompletionStage<Reply> refresh() {
    return service
        .refresh()
        .thenApply(
            result ->
                Reply.json(
                    JsonObject.of("policy", result.policy())
                        .put("warnings", result.warnings())
                        .put("needRestart", result.keysNeedingRestart())));
  }

  private static Reply field(String name, Object value) {
    return Reply.json(JsonObject.of(name, value));
  }
}
