package dev.heddle.protocol.internal;

import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.NodeId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Calls one NodeManager. It is cheap to make, and safe to share between threads. */
public final class NodeCaller {
  private final HttpCaller http;

  /**
   * What became of a batch of containers.
   *
   * @param statuses of those that the node took or knows, in the order asked
   * @param refused the others, and why
   * @param services in the answer to a start, the metadata of the node's auxiliary services
   */
  public record Outcome(
      List<ContainerStatus> statuses,
      Map<ContainerId, HeddleException> refused,
      Map<String, byte[]> services) {
    public Outcome(List<ContainerStatus> statuses, Map<ContainerId, HeddleException> refused) {
      this(statuses, refused, new LinkedHashMap<>());
    }

    /** The status of a batch of one, or else its refusal, thrown. */
    public ContainerStatus only() {
      if (!refused.isEmpty()) {
        throw refused.values().iterator().next();
      }
      return statuses.get(0);
    }
  }

  /** Starting takes the attempt's credential; the other calls take that or the cluster's. */
  public NodeCaller(NodeId node, @Nullable Credential credential) {
    this(new HttpCaller("NodeManager", node.toString(), credential));
  }

  private NodeCaller(HttpCaller http) {
    this.http = http;
  }

  public NodeCaller withTimeout(Duration timeout) {
    return new NodeCaller(http.withTimeout(timeout));
  }

  /** Starts one container, or throws why not. */
  public void start(Container container, LaunchContext launch) {
    start(Map.of(container, launch)).only();
  }

  /**
   * Starts containers. The node answers once it has taken them on: a missing file or command shows
   * later, as the container's completion. One that is refused stays granted until it is released.
   */
  public Outcome start(Map<Container, LaunchContext> launches) {
    List<JsonObject> items = new ArrayList<>();
    launches.forEach(
        (container, launch) ->
            items.add(
                JsonObject.of("id", container.id())
                    .put("token", container.token())
                    .put("launch", SubmissionJson.write(launch))));
    return http.post(NodeJson.START, JsonObject.of("containers", items), NodeJson::readOutcome);
  }

  public Outcome statuses(List<ContainerId> ids) {
    return http.post(NodeJson.STATUS, JsonObject.of("ids", ids), NodeJson::readOutcome);
  }

  /** Begins to stop containers, and does not wait for them to end. */
  public Outcome stop(List<ContainerId> ids) {
    return http.post(NodeJson.STOP, JsonObject.of("ids", ids), NodeJson::readOutcome);
  }

  /**
   * Reads on from each cursor, about 1 MiB in all, and returns one chunk for each, in order. It
   * waits up to {@code wait} (at most 20 seconds) for one of them to have data or to end, so a
   * single thread can follow all of a node's containers.
   */
  public List<LogChunk> logs(List<LogCursor> cursors, Duration wait) {
    JsonObject body =
        JsonObject.of("logs", cursors.stream().map(NodeJson::write).toList())
            .put("waitMs", wait.toMillis());
    return http.post(NodeJson.LOGS, body, json -> json.objects("logs", NodeJson::readChunk));
  }
}
