package dev.heddle.resourcemanager;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.runtime.Reply;
import dev.heddle.runtime.Router;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Lists the nodes for Prometheus's HTTP service discovery. */
final class ScrapeTargets {
  /** A lost node stays, so that its silence shows. One that was stopped on purpose does not. */
  private static final Set<NodeState> LISTED =
      Set.of(
          NodeState.NEW,
          NodeState.RUNNING,
          NodeState.UNHEALTHY,
          NodeState.DECOMMISSIONING,
          NodeState.LOST);

  private ScrapeTargets() {}

  static Router addTo(Router router, Function<Set<NodeState>, List<NodeReport>> nodes) {
    return router.add(
        "GET", "/metrics/nodes", Router.Access.MONITORS, call -> reply(nodes.apply(LISTED)));
  }

  private static Reply reply(List<NodeReport> nodes) {
    String groups =
        nodes.stream()
            .map(ScrapeTargets::group)
            .map(group -> new String(Json.bytes(group), UTF_8))
            .collect(Collectors.joining(",", "[", "]"));
    return Reply.of("application/json", groups.getBytes(UTF_8));
  }

  private static JsonObject group(NodeReport node) {
    return JsonObject.of("targets", List.of(node.id().toString()))
        .put("labels", JsonObject.of("rack", node.rack()).put("node_label", node.label()));
  }
}
