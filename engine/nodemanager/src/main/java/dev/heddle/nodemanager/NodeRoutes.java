package dev.heddle.nodemanager;

import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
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
  private static final String CONTAINER = "/ws/v1/node/containers/{id}";

  private final NodeAccess node;
  private final LogReader logs;
  private final YarnLogReplies yarnLogs;

  NodeRoutes(NodeAccess node, LogReader logs, YarnLogReplies yarnLogs) {
    this.node = node;
    this.logs = logs;
    this.yarnLogs = yarnLogs;
  }

  Router router() {
    return new Router()
        .addAsync("POST", NodeJson.START, Access.ATTEMPTS, this::start)
        .audited(false)
        .addAsync(
            "POST",
            NodeJson.STATUS,
            Access.ATTEMPTS,
            call -> reply(call, node.statuses(ids(call)), Map.of()))
        .readOnly()
        .addAsync(
            "POST",
            NodeJson.STOP,
            Access.ATTEMPTS,
            call -> reply(call, node.stop(ids(call)), Map.of()))
        .addAsync("POST", NodeJson.LOGS, Access.ATTEMPTS_AND_TOKENS, this::followLogs)
        .readOnly()
        .add("POST", CONTAINER + "/signal", Access.ATTEMPTS, this::signal)
        .add("GET", CONTAINER + "/logs", Access.ATTEMPTS_AND_USERS, yarnLogs::list)
        .addAsync("GET", CONTAINER + "/logs/{file}", Access.ATTEMPTS_AND_USERS, this::plainLog)
        .add(
            "GET",
            "/ws/v1/node/containerlogs/{id}/{file}",
            Access.ATTEMPTS_AND_USERS,
            yarnLogs::file);
  }

  private CompletionStage<Reply> start(Call call) {
    if (call.attempt() == null) {
      throw new HeddleException(
          Kind.FORBIDDEN, "starting a container takes its attempt's own credential");
    }
    List<NodeAccess.Admitted> launches = new ArrayList<>();
    Map<ContainerId, HeddleException> refused = new LinkedHashMap<>();
    for (JsonObject item : batch(call.body(json -> json.objects("containers")))) {
      ContainerId id = ContainerId.parse(item.string("id"));
      try {
        call.requireAccessTo(id.attemptId());
        launches.add(
            node.admit(id, item.bytes("token"), SubmissionJson.readLaunch(item.object("launch"))));
      } catch (HeddleException e) {
        refused.put(id, e);
      } catch (IllegalArgumentException e) {
        refused.put(id, new HeddleException(Kind.INVALID, String.valueOf(e.getMessage())));
      }
    }
    return reply(call, node.start(launches), refused);
  }

  private Reply signal(Call call) {
    ContainerId id = ContainerId.parse(call.path("id"));
    call.requireAccessTo(id.attemptId());
    NodeAccess.Signal signal = call.body(json -> json.constant("signal", NodeAccess.Signal.class));
    return Reply.json(JsonObject.of("delivered", node.signal(id, signal)));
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
    if (call.isUnproven() || !call.query("size", "").isEmpty()) {
      return CompletableFuture.completedFuture(yarnLogs.file(call));
    }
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
