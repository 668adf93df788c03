package dev.heddle.resourcemanager;

import dev.heddle.config.Printable;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.ContainerReport;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.LogChunk;
import dev.heddle.protocol.internal.LogCursor;
import dev.heddle.protocol.internal.NodeCaller;
import dev.heddle.runtime.Call;
import dev.heddle.runtime.Pools;
import dev.heddle.runtime.Reply;
import dev.heddle.runtime.Router;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * Reads a container's logs for the console, which may call no other origin: from the gathered ones,
 * or else from the node that the ResourceManager's own record names.
 */
final class LogRelay implements AutoCloseable {
  /** A reader who is further behind than this is taken to the end. */
  static final int TAIL_BYTES = 128 << 10;

  private static final int THREADS = 16;
  private static final int WAITING_CALLS = 64;
  private static final Duration TIMEOUT = Duration.ofSeconds(5);

  private interface Source {
    LogChunk read(LogCursor cursor) throws IOException;
  }

  private final Cluster cluster;
  private final ClusterService service;
  private final LogStore gathered;
  private final ThreadPoolExecutor threads = Pools.bounded("rm-logs", THREADS, WAITING_CALLS);

  LogRelay(Cluster cluster, ClusterService service, LogStore gathered) {
    this.cluster = cluster;
    this.service = service;
    this.gathered = gathered;
  }

  Router addTo(Router router) {
    return router.addAsync(
        "GET", ConsoleRoutes.API + "/apps/{app}/logs/{container}", Router.Access.USERS, this::read);
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private CompletionStage<Reply> read(Call call) {
    ContainerId id = ContainerId.parse(call.path("container"));
    if (!id.applicationId().equals(RestRoutes.id(call))) {
      throw new IllegalArgumentException(id + " is not a container of " + RestRoutes.id(call));
    }
    LogCursor cursor =
        new LogCursor(id, call.query("file", LogCursor.STDOUT), call.query("offset", 0));
    try {
      return CompletableFuture.supplyAsync(() -> Reply.json(read(cursor)), threads);
    } catch (RejectedExecutionException e) {
      throw new HeddleException(Kind.UNAVAILABLE, "too many logs are being read; try again", e);
    }
  }

  private JsonObject read(LogCursor cursor) {
    try {
      Map<String, Long> files = gathered.files(cursor.container());
      return files.containsKey(cursor.file())
          ? tail(cursor, files, from -> gathered.read(List.of(from)).get(0))
          : readFromNode(cursor);
    } catch (IOException e) {
      throw new HeddleException(
          Kind.UNAVAILABLE, "the gathered log cannot be read: " + Printable.reason(e), e);
    }
  }

  private JsonObject readFromNode(LogCursor cursor) throws IOException {
    ContainerId id = cursor.container();
    NodeId node =
        service
            .container(id)
            .map(ContainerReport::nodeId)
            .orElseThrow(
                () ->
                    new HeddleException(
                        Kind.NOT_FOUND, id + " is not remembered, and has no gathered logs"));
    Map<String, Long> files = new TreeMap<>();
    new HttpCaller("NodeManager", node.toString(), cluster.keys.clusterCredential())
        .withTimeout(TIMEOUT)
        .get("/ws/v1/node/containers/" + id + "/logs", json -> json.objects("containerLogsInfo"))
        .forEach(
            info ->
                info.objects("containerLogInfo")
                    .forEach(
                        file -> files.put(file.string("fileName"), file.longValue("fileSize"))));
    NodeCaller caller = new NodeCaller(node, cluster.keys.clusterCredential()).withTimeout(TIMEOUT);
    return tail(cursor, files, from -> caller.logs(List.of(from), Duration.ZERO).get(0));
  }

  private static JsonObject tail(LogCursor cursor, Map<String, Long> files, Source source)
      throws IOException {
    long from = Math.max(cursor.offset(), files.getOrDefault(cursor.file(), 0L) - TAIL_BYTES);
    LogChunk chunk = source.read(new LogCursor(cursor.container(), cursor.file(), from));
    return JsonObject.of(
            "files",
            files.entrySet().stream()
                .map(file -> JsonObject.of("name", file.getKey()).put("size", file.getValue()))
                .toList())
        .put("skipped", from - cursor.offset() + chunk.cut())
        .put("data", chunk.data())
        .put("offset", chunk.next().offset())
        .put("state", chunk.state());
  }
}
