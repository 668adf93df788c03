package dev.heddle.protocol.internal;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.NodeState;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reports in the shapes of YARN's {@code /ws/v1/cluster} routes, with Heddle's fields beside. */
public final class ReportJson {
  private ReportJson() {}

  /** The value of {@code app} in the answer to {@code GET apps/{id}}. */
  public static JsonObject write(ApplicationReport app, long now) {
    boolean registered = !app.masterHost().isEmpty();
    return JsonObject.of("id", app.id())
        .put("user", app.user())
        .put("name", app.name())
        .put("queue", app.queue())
        .put("state", app.state())
        .put("finalStatus", app.finalStatus())
        .put("progress", app.progress() * 100)
        .put("trackingUrl", app.trackingUrl())
        .put("diagnostics", app.diagnostics())
        .put("clusterId", app.id().clusterTimestamp())
        .put("applicationType", app.applicationType())
        .put("priority", app.priority())
        .put("startedTime", app.startTime())
        .put("launchTime", app.launchTime())
        .put("finishedTime", app.finishTime())
        .put("elapsedTime", elapsed(app.startTime(), app.finishTime(), now))
        .put("amRPCAddress", registered ? app.masterHost() + ":" + app.masterRpcPort() : null)
        .put("allocatedMB", app.allocated().memoryMb())
        .put("allocatedVCores", app.allocated().vcores())
        .put("runningContainers", app.runningContainers())
        .put("unmanagedApplication", app.unmanaged())
        .put("viewAcl", app.viewAcl().isEmpty() ? null : app.viewAcl())
        .put("modifyAcl", app.modifyAcl().isEmpty() ? null : app.modifyAcl())
        .put("applicationTags", String.join(",", app.tags()))
        .put("appNodeLabelExpression", app.label())
        .put("memorySeconds", app.memorySeconds())
        .put("vcoreSeconds", app.vcoreSeconds())
        .put("deadline", app.deadline())
        .put("amHost", app.masterHost())
        .put("amRpcPort", app.masterRpcPort())
        .put("currentAppAttemptId", app.currentAttempt())
        .put("allocatedResource", ResourceJson.write(app.allocated()));
  }

  public static JsonObject write(AttemptReport attempt) {
    return JsonObject.of("id", attempt.id().attempt())
        .put("appAttemptId", attempt.id())
        .put("appAttemptState", attempt.state())
        .put("startTime", attempt.startTime())
        .put("finishedTime", attempt.finishTime())
        .put("containerId", attempt.masterContainer())
        .put("nodeId", attempt.masterNode())
        .put("nodeHttpAddress", attempt.masterNode())
        .put("diagnosticsInfo", attempt.diagnostics());
  }

  /** With its node's address under this scheme, as the REST API has it. */
  public static JsonObject write(ContainerReport container, long now, String scheme) {
    return write(container, now).put("nodeHttpAddress", scheme + "://" + container.nodeId());
  }

  public static JsonObject write(ContainerReport container, long now) {
    return JsonObject.of("containerId", container.id())
        .put("allocatedMB", container.resource().memoryMb())
        .put("allocatedVCores", container.resource().vcores())
        .put("assignedNodeId", container.nodeId())
        .put("nodeId", container.nodeId())
        .put("priority", container.priority())
        .put("startedTime", container.startTime())
        .put("finishedTime", container.finishTime())
        .put("elapsedTime", elapsed(container.startTime(), container.finishTime(), now))
        .put("diagnosticsInfo", container.diagnostics())
        .put("containerExitStatus", container.exitStatus())
        .put("containerState", container.state())
        .put("allocatedResource", ResourceJson.write(container.resource()));
  }

  public static JsonObject write(NodeReport node) {
    return JsonObject.of("id", node.id())
        .put("rack", node.rack())
        .put("nodeLabels", node.label().isEmpty() ? null : List.of(node.label()))
        .put("state", node.state())
        .put("nodeHostName", node.id().host())
        .put("nodeHTTPAddress", node.id())
        .put("lastHealthUpdate", node.lastHeartbeat())
        .put("healthReport", node.healthReport())
        .put("policing", node.policing())
        .put("clockSkewMs", node.clockSkewMillis())
        .put(
            "resourceUtilization",
            JsonObject.of("aggregatedContainersPhysicalMemoryMB", node.memoryInUseMb())
                .put("containersCPUUsage", node.coresInUse()))
        .put("numContainers", node.containers())
        .put("usedMemoryMB", node.used().memoryMb())
        .put("availMemoryMB", Math.max(0, node.capacity().memoryMb() - node.used().memoryMb()))
        .put("usedVirtualCores", node.used().vcores())
        .put("availableVirtualCores", Math.max(0, node.capacity().vcores() - node.used().vcores()))
        .put("usedResource", ResourceJson.write(node.used()))
        .put("totalResource", ResourceJson.write(node.capacity()));
  }

  /** The answer to {@code GET apps/{id}/appattempts}. */
  public static JsonObject writeAttempts(List<AttemptReport> attempts) {
    return JsonObject.of("appAttempts", list("appAttempt", attempts, ReportJson::write));
  }

  /** The answer to {@code GET apps/{id}/appattempts/{attempt}/containers}. */
  public static JsonObject writeContainers(
      List<ContainerReport> containers, long now, String scheme) {
    return list("container", containers, container -> write(container, now, scheme));
  }

  /** The body and the answer of {@code apps/{id}/state}. */
  public static JsonObject writeState(ApplicationState state) {
    return JsonObject.of("state", state);
  }

  public static ApplicationState readState(JsonObject json) {
    return json.constant("state", ApplicationState.class);
  }

  public static ApplicationReport readApplication(JsonObject json) {
    return ApplicationReport.builder(ApplicationId.parse(json.string("id")))
        .user(json.string("user", ""))
        .name(json.string("name", ""))
        .queue(json.string("queue", ""))
        .state(readState(json))
        .finalStatus(json.constant("finalStatus", FinalStatus.class))
        .progress((float) (json.doubleValue("progress", 0) / 100))
        .trackingUrl(json.string("trackingUrl", ""))
        .diagnostics(json.string("diagnostics", ""))
        .applicationType(json.string("applicationType", ""))
        .priority(json.intValue("priority", 0))
        .startTime(json.longValue("startedTime", 0))
        .launchTime(json.longValue("launchTime", 0))
        .finishTime(json.longValue("finishedTime", 0))
        .runningContainers(json.intValue("runningContainers", 0))
        .unmanaged(json.bool("unmanagedApplication", false))
        .viewAcl(json.string("viewAcl", ""))
        .modifyAcl(json.string("modifyAcl", ""))
        .tags(
            Arrays.stream(json.string("applicationTags", "").split(","))
                .filter(tag -> !tag.isEmpty())
                .collect(Collectors.toSet()))
        .label(json.string("appNodeLabelExpression", ""))
        .memorySeconds(json.longValue("memorySeconds", 0))
        .vcoreSeconds(json.longValue("vcoreSeconds", 0))
        .deadline(json.longValue("deadline", 0))
        .masterHost(json.string("amHost", ""))
        .masterRpcPort(json.intValue("amRpcPort", -1))
        .currentAttempt(json.parsed("currentAppAttemptId", AttemptId::parse))
        .allocated(ResourceJson.read(json.objectOrEmpty("allocatedResource")))
        .build();
  }

  public static AttemptReport readAttempt(JsonObject json) {
    return AttemptReport.builder(AttemptId.parse(json.string("appAttemptId")))
        .state(json.constant("appAttemptState", AttemptState.class))
        .startTime(json.longValue("startTime", 0))
        .finishTime(json.longValue("finishedTime", 0))
        .masterContainer(json.parsed("containerId", ContainerId::parse))
        .masterNode(json.parsed("nodeId", NodeId::parse))
        .diagnostics(json.string("diagnosticsInfo", ""))
        .build();
  }

  public static ContainerReport readContainer(JsonObject json) {
    return ContainerReport.builder(
            ContainerId.parse(json.string("containerId")), NodeId.parse(json.string("nodeId")))
        .resource(ResourceJson.read(json.objectOrEmpty("allocatedResource")))
        .priority(json.intValue("priority", 0))
        .startTime(json.longValue("startedTime", 0))
        .finishTime(json.longValue("finishedTime", 0))
        .diagnostics(json.string("diagnosticsInfo", ""))
        .exitStatus(json.intValue("containerExitStatus", ExitStatus.INVALID))
        .state(json.constant("containerState", ContainerState.class))
        .build();
  }

  public static NodeReport readNode(JsonObject json) {
    JsonObject use = json.objectOrEmpty("resourceUtilization");
    return NodeReport.builder(NodeId.parse(json.string("id")))
        .policing(json.string("policing", ""))
        .clockSkewMillis(json.longValue("clockSkewMs", 0))
        .memoryInUseMb(use.longValue("aggregatedContainersPhysicalMemoryMB", 0))
        .coresInUse(use.doubleValue("containersCPUUsage", 0))
        .rack(json.string("rack", ""))
        .label(String.join(",", json.strings("nodeLabels")))
        .state(json.constant("state", NodeState.class))
        .lastHeartbeat(json.longValue("lastHealthUpdate", 0))
        .healthReport(json.string("healthReport", ""))
        .containers(json.intValue("numContainers", 0))
        .used(ResourceJson.read(json.objectOrEmpty("usedResource")))
        .capacity(ResourceJson.read(json.objectOrEmpty("totalResource")))
        .build();
  }

  public static List<ApplicationReport> readApplications(JsonObject json) {
    return json.objectOrEmpty("apps").objects("app", ReportJson::readApplication);
  }

  public static List<AttemptReport> readAttempts(JsonObject json) {
    return json.objectOrEmpty("appAttempts").objects("appAttempt", ReportJson::readAttempt);
  }

  public static List<ContainerReport> readContainers(JsonObject json) {
    return json.objects("container", ReportJson::readContainer);
  }

  public static List<NodeReport> readNodes(JsonObject json) {
    return json.objectOrEmpty("nodes").objects("node", ReportJson::readNode);
  }

  private static <T> JsonObject list(String name, List<T> items, Function<T, JsonObject> writer) {
    return JsonObject.of(name, items.stream().map(writer).toList());
  }

  private static long elapsed(long start, long finish, long now) {
    return start == 0 ? 0 : Math.max(0, (finish == 0 ? now : finish) - start);
  }
}
