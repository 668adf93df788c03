package dev.heddle.client.internal;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.internal.ContainerReport;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ReportJson;
import java.time.Duration;
import java.util.List;

/** Follows one application's containers, of all attempts, reading only what has changed. */
public final class ApplicationFeed {
  private final HttpCaller resourceManager;
  private final String path;
  private long cursor;
  private boolean lacksEarlyContainers;

  /** The present reports of the containers that changed. One may be repeated later. */
  public record Changes(ApplicationReport application, List<ContainerReport> containers) {}

  public ApplicationFeed(HttpCaller resourceManager, ApplicationId id) {
    this.resourceManager = resourceManager;
    this.path = ClusterAccess.APPS + "/" + id + "/changes";
  }

  /** Waits up to {@code wait} for a change. The feed has caught up when it gives no container. */
  public Changes next(Duration wait) {
    return resourceManager.get(
        path + "?after=" + cursor + "&waitMs=" + wait.toMillis(), this::advance);
  }

  /** Whether, by the last answer, it was launched before the ResourceManager's records begin. */
  public boolean lacksEarlyContainers() {
    return lacksEarlyContainers;
  }

  private Changes advance(JsonObject json) {
    Changes changes =
        new Changes(
            ReportJson.readApplication(json.object("app")),
            json.objects("containers", ReportJson::readContainer));
    cursor = json.longValue("next");
    long launched = changes.application().launchTime();
    lacksEarlyContainers = launched > 0 && launched < json.longValue("recordsSince", 0);
    return changes;
  }
}
