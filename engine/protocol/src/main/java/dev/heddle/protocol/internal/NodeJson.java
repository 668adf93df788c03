package dev.heddle.protocol.internal;

import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.internal.NodeCaller.Outcome;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The NodeManager's routes, and the JSON that both ends of them share. */
public final class NodeJson {
  public static final String START = "/ws/v1/node/containers/start";
  public static final String STATUS = "/ws/v1/node/containers/status";
  public static final String STOP = "/ws/v1/node/containers/stop";
  public static final String LOGS = "/ws/v1/node/containers/logs";

  /** The most containers, or log cursors, in one call. */
  public static final int MAX_BATCH = 10_000;

  /** The longest that a call for logs waits. */
  public static final long MAX_WAIT_MS = 20_000;

  private NodeJson() {}

  public static JsonObject write(ContainerStatus status) {
    return JsonObject.of("id", status.containerId())
        .put("state", status.state())
        .put("exitCode", status.exitStatus())
        .put("diagnostics", status.diagnostics());
  }

  public static JsonObject write(LogCursor cursor) {
    return JsonObject.of("id", cursor.container())
        .put("file", cursor.file())
        .put("offset", cursor.offset());
  }

  public static JsonObject write(LogChunk chunk) {
    return write(chunk.next())
        .put("state", chunk.state())
        .put("cut", chunk.cut())
        .put("data", chunk.data());
  }

  public static JsonObject write(Outcome outcome) {
    List<JsonObject> refused = new ArrayList<>();
    outcome.refused().forEach((id, why) -> refused.add(ErrorJson.write(why).put("id", id)));
    JsonObject services = new JsonObject();
    outcome.services().forEach(services::put);
    return JsonObject.of("containers", outcome.statuses().stream().map(NodeJson::write).toList())
        .put("refused", refused)
        .put("services", services);
  }

  static Outcome readOutcome(JsonObject json) {
    Map<ContainerId, HeddleException> refused = new LinkedHashMap<>();
    for (JsonObject item : json.objects("refused")) {
      refused.put(ContainerId.parse(item.string("id")), ErrorJson.read(item));
    }
    JsonObject metadata = json.objectOrEmpty("services");
    Map<String, byte[]> services = new LinkedHashMap<>();
    metadata.fields().keySet().forEach(name -> services.put(name, metadata.bytes(name)));
    return new Outcome(json.objects("containers", NodeJson::readStatus), refused, services);
  }

  public static ContainerStatus readStatus(JsonObject json) {
    return ContainerStatus.builder(
            ContainerId.parse(json.string("id")), json.constant("state", ContainerState.class))
        .exitStatus(json.intValue("exitCode", ExitStatus.INVALID))
        .diagnostics(json.string("diagnostics", ""))
        .build();
  }

  public static LogCursor readCursor(JsonObject json) {
    return new LogCursor(
        ContainerId.parse(json.string("id")), json.string("file"), json.longValue("offset", 0));
  }

  public static LogChunk readChunk(JsonObject json) {
    return new LogChunk(
        readCursor(json),
        json.longValue("cut", 0),
        json.bytes("data"),
        json.constant("state", LogChunk.State.class));
  }
}
