package dev.heddle.nodemanager;

import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.LogChunk;
import dev.heddle.protocol.internal.LogCursor;
import dev.heddle.protocol.internal.NodeCaller.Outcome;
import dev.heddle.protocol.internal.NodeJson;
import dev.heddle.protocol.internal.SubmissionJson;
import dev.heddle.runtime.Call;
import dev.heddle.runtime.Reply;
import dev.heddle.runtime.Router;
import dev.heddle.runtime.Router.Access;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** The node's HTTP routes, and the checks on a caller that need none of the node's state. */
final class NodeRoutes {
  private final NodeId node;
  private final ClusterKeys keys;
  private final NodeAgent agent;
  private final LogReader logs;
  private final AuxServices services;

  NodeRoutes(NodeId node, ClusterKeys keys, NodeAgent agent, LogReader logs, AuxServices services) {
    this.services = services;
    this.node = node;
    this.keys = keys;
    this.agent = agent;
    this.logs = logs;
  }

  Router router() {
    return new Router()
        .addAsync("POST", NodeJson.START, Access.ATTEMPTS, this::start)
        .audited(false)
        .addAsync(
            "POST",
            NodeJson.STATUS,
            Access.ATTEMPTS,
            call -> reply(call, agent.statuses(ids(call)), Map.of()))
        .readOnly()
        .addAsync(
            "POST",
            NodeJson.STOP,
            Access.ATTEMPTS,
            call -> reply(call, agent.stop(ids(call)), Map.of()))
        .addAsync("POST", NodeJson.LOGS, Access.ATTEMPTS_AND_TOKENS, this::followLogs)
        .readOnly()
        .addAsync(
            "GET",
            "/ws/v1/node/containers/{id}/logs/{file}",
            Access.ATTEMPTS_AND_USERS,
            this::plainLog);
  }

  private CompletionStage<Reply> start(Call call) {
    if (call.attempt() == null) {
      throw new HeddleException(
          Kind.FORBIDDEN, "starting a container takes its attempt's own credential");
    }
    List<Launch> launches = new ArrayList<>();
    Map<ContainerId, HeddleException> refused = new LinkedHashMap<>();
    for (JsonObject item : batch(call.body(json -> json.objects("containers")))) {
      ContainerId id = ContainerId.parse(item.string("id"));
      try {
        call.requireAccessTo(id.attemptId());
        launches.add(admit(id, item));
      } catch (HeddleException e) {
        refused.put(id, e);
      } catch (IllegalArgumentException e) {
        refused.put(id, new HeddleException(Kind.INVALID, String.valueOf(e.getMessage())));
      }
    }
    return reply(
        call,
        agent
            .start(launches)
            .thenApply(
                taken -> new Outcome(taken.statuses(), taken.refused(), services.metadata())),
        refused);
  }

  private Launch admit(ContainerId id, JsonObject item) {
    byte[] bytes = item.bytes("token");
    ContainerToken token = ContainerToken.verify(bytes, keys);
    if (!token.containerId().equals(id)) {
      throw new HeddleException(
          Kind.FORBIDDEN, "the token is for " + token.containerId() + ", not " + id);
    }
    if (!token.nodeId().equals(node)) {
      throw new HeddleException(
          Kind.FORBIDDEN, id + " was granted on " + token.nodeId() + ", not on " + node);
    }
    LaunchContext context = SubmissionJson.readLaunch(item.object("launch"));
    services.require(context);
    return new Launch(token, bytes, context);
  }

  private CompletionStage<Reply> followLogs(Call call) {
    JsonObject body = call.body(json -> json);
    List<LogCursor> cursors = batch(body.objects("logs", NodeJson::readCursor));
    cursors.forEach(cursor -> call.requireAccessTo(cursor.container().attemptId()));
    return logs.read(cursors, patience(body.longValue("waitMs", 0)))
        .thenApplyAsync(
            chunks ->
                Reply.json(JsonObject.of("logs", chunks.stream().map(NodeJson::write).toList())),
            call.executor());
  }

  private CompletionStage<Reply> plainLog(Call call) {
    LogCursor cursor =
        new LogCursor(
            ContainerId.parse(call.path("id")), call.path("file"), call.query("offset", 0));
    call.requireAccessTo(cursor.container().attemptId());
    return logs.read(List.of(cursor), patience(call.query("waitMs", 0)))
        .thenApplyAsync(chunks -> plain(chunks.get(0)), call.executor());
  }

  private static Reply plain(LogChunk chunk) {
    if (chunk.state() == LogChunk.State.ABSENT) {
      throw new HeddleException(
          Kind.NOT_FOUND, "this node has no logs of " + chunk.next().container());
    }
    return Reply.of("text/plain; charset=utf-8", chunk.data())
        .withHeader("Heddle-Next-Offset", Long.toString(chunk.next().offset()))
        .withHeader("Heddle-Cut-Bytes", Long.toString(chunk.cut()))
        .withHeader("Heddle-Log-State", chunk.state().name());
  }

  private static Duration patience(long millis) {
    return Duration.ofMillis(Math.max(0, Math.min(millis, NodeJson.MAX_WAIT_MS)));
  }

  private static List<ContainerId> ids(Call call) {
    List<ContainerId> ids =
        batch(call.body(json -> json.strings("ids"))).stream().map(ContainerId::parse).toList();
    ids.forEach(id -> call.requireAccessTo(id.attemptId()));
    return ids;
  }

  private static <T> List<T> batch(List<T> items) {
    if (items.size() > NodeJson.MAX_BATCH) {
      throw new HeddleException(
          Kind.TOO_LARGE,
          "a call takes at most " + NodeJson.MAX_BATCH + " items, not " + items.size());
    }
    return items;
  }

  private static CompletionStage<Reply> reply(
      Call call,
      CompletableFuture<Outcome> answer,
      Map<ContainerId, HeddleException> refusedEarlier) {
    return answer.thenApplyAsync(
        outcome -> {
          outcome.refused().putAll(refusedEarlier);
          return Reply.json(NodeJson.write(outcome));
        },
        call.executor());
  }
}
