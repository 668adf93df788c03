package dev.heddle.protocol.internal;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ContainerId;
import java.util.List;

/** Calls the ResourceManager about the logs that it has gathered of one ended application. */
public final class GatheredLogs {
  private final HttpCaller resourceManager;
  private final String route;

  public GatheredLogs(HttpCaller resourceManager, ApplicationId application) {
    this.resourceManager = resourceManager;
    route = "/ws/v1/cluster/apps/" + application + "/logs";
  }

  /** Hands over chunks, each file's in order. Sending one again does no harm. */
  public void write(List<LogChunk> chunks) {
    resourceManager.put(
        route, JsonObject.of("logs", chunks.stream().map(NodeJson::write).toList()), json -> json);
  }

  /** As {@link NodeCaller#logs}, without waiting. A file is absent until all of it has come. */
  public List<LogChunk> read(List<LogCursor> cursors) {
    return resourceManager.post(
        route,
        JsonObject.of("logs", cursors.stream().map(NodeJson::write).toList()),
        json -> json.objects("logs", NodeJson::readChunk));
  }

  /** The containers that have logs here, in order. */
  public List<ContainerId> containers() {
    return resourceManager.get(
        route, json -> json.strings("containers").stream().map(ContainerId::parse).toList());
  }
}
