package dev.heddle.resourcemanager;

import dev.heddle.config.Address;
import dev.heddle.config.ClusterSettings;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.Resource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** What readers see of the nodes: those in the cluster, and the latest to have left. */
final class NodeRecords {
  static final int MAX_DEPARTED = 10_000;

  private static final int UNHEALTHY_NAMED = 3;

  private static final class Row {
    final NodeId id;
    final String rack;
    Resource capacity;
    final long[] used;
    NodeState state = NodeState.RUNNING;
    String label = "";
    boolean drained;
    boolean suspect;
    int containers;
    long lastHeard;
    long skewMillis;
    long memoryInUseMb;
    int millicoresInUse;
    String healthReport = "";
    String policing = "";

    Row(NodeId id, String rack, Resource capacity, int types) {
      this.id = id;
      this.rack = rack;
      this.capacity = capacity;
      this.used = new long[types];
    }
  }

  private final ResourceTypes types;
  private final String whereToConnect;
  private final Int2ObjectHashMap<Row> byHandle = new Int2ObjectHashMap<>();
  private final Map<NodeId, Row> byId = new HashMap<>();
  private final Set<NodeId> departed = new LinkedHashSet<>();

  private final Set<Row> unhealthy = new LinkedHashSet<>();

  /** The nodes in the cluster that are not suspect. */
  private int heardNodes;

  NodeRecords(ResourceTypes types, @Nullable Address nodeAddress) {
    this.types = types;
    whereToConnect =
        nodeAddress == null
            ? ""
            : " NodeManagers must reach the ResourceManager at "
                + nodeAddress
                + " over UDP ("
                + ClusterSettings.RM_AERON_ADDRESS.key()
                + ").";
  }

  void add(int handle, NodeId id, String rack, long[] capacity, long time) {
    Row row = new Row(id, rack, types.resource(capacity), capacity.length);
    row.lastHeard = time;
    byHandle.put(handle, row);
    byId.put(id, row);
    departed.remove(id);
    heardNodes++;
  }

  void setLabel(int handle, String label) {
    row(handle).label = label;
  }

  void setDrained(int handle, boolean drained) {
    row(handle).drained = drained;
  }

  void grow(int handle, long[] growth) {
    long[] used = row(handle).used;
    Arrays.setAll(used, type -> used[type] + growth[type]);
  }

  void heard(FeedEvent heartbeat) {
    Row row = row(heartbeat.node());
    row.lastHeard = heartbeat.time();
    row.skewMillis = heartbeat.skew();
    row.memoryInUseMb = heartbeat.memoryInUseMb();
    row.millicoresInUse = heartbeat.millicoresInUse();
  }

  void setCapacity(int handle, long[] capacity) {
    row(handle).capacity = types.resource(capacity);
  }

  void setHealth(int handle, NodeHealth health) {
    Row row = row(handle);
    row.healthReport = health.report;
    row.policing = health.policing;
    if (health.healthy) {
      unhealthy.remove(row);
    } else {
      unhealthy.add(row);
    }
  }

  void setSuspect(int handle, boolean suspect) {
    Row row = row(handle);
    row.suspect = suspect;
    heardNodes += suspect ? -1 : 1;
  }

  void remove(int handle, NodeState state) {
    Row row = Objects.requireNonNull(byHandle.remove(handle));
    if (!row.suspect) {
      heardNodes--;
    }
    unhealthy.remove(row);
    row.state = state;
    departed.add(row.id);
    if (departed.size() > MAX_DEPARTED) {
      NodeId oldest = departed.iterator().next();
      departed.remove(oldest);
      byId.remove(oldest);
    }
  }

  /** Counts a container on its node, or with a sign of -1 off it, and returns the node's id. */
  NodeId charge(FeedEvent container, int sign) {
    Row row = row(container.node());
    container.addAmountsTo(row.used, sign);
    row.containers += sign;
    return row.id;
  }

  NodeReport report(NodeId id) {
    Row row = byId.get(id);
    if (row == null) {
      throw new HeddleException(Kind.NOT_FOUND, "the node " + id + " is not found");
    }
    return report(row);
  }

  /** In no order. */
  List<NodeReport> reports(Set<NodeState> states) {
    List<NodeReport> reports = new ArrayList<>();
    for (Row row : byId.values()) {
      if (states.contains(state(row))) {
        reports.add(report(row));
      }
    }
    return reports;
  }

  ClusterCounts counts(Map<ApplicationState, Long> applications) {
    Map<NodeState, Long> byState = new EnumMap<>(NodeState.class);
    long[] total = new long[types.count()];
    long[] available = new long[types.count()];
    long[] allocated = new long[types.count()];
    long containers = 0;
    for (Row row : byId.values()) {
      NodeState state = state(row);
      byState.merge(state, 1L, Long::sum);
      containers += row.containers;
      long[] capacity = types.amounts(row.capacity);
      for (int type = 0; type < total.length; type++) {
        // A node that takes no more containers offers only what it holds.
        long offered = state == NodeState.RUNNING ? capacity[type] : row.used[type];
        total[type] += offered;
        available[type] += Math.max(0, offered - row.used[type]);
        allocated[type] += row.used[type];
      }
    }
    return new ClusterCounts(
        applications,
        byState,
        types.resource(total),
        types.resource(available),
        types.resource(allocated),
        containers);
  }

  /** Why no container at all can be granted, or empty if one can. */
  String whyNoContainers() {
    if (!unhealthy.isEmpty() && unhealthy.size() == byHandle.size()) {
      return "Waiting for a healthy node." + whyUnhealthy();
    }
    if (heardNodes > 0) {
      return "";
    }
    String cause =
        byId.isEmpty()
            ? "no node has registered."
            : byHandle.isEmpty() ? "every node has left the cluster." : "every node is silent.";
    return "Waiting for a node: " + cause + whereToConnect;
  }

  /** A sentence for each of the first few unhealthy nodes, each after a space. */
  String whyUnhealthy() {
    StringBuilder text = new StringBuilder();
    unhealthy.stream()
        .limit(UNHEALTHY_NAMED)
        .forEach(
            row -> text.append(" Node " + row.id + " is unhealthy: " + row.healthReport + "."));
    int others = unhealthy.size() - UNHEALTHY_NAMED;
    return others > 0
        ? text + " So are " + others + " more; see 'heddle node list'."
        : text.toString();
  }

  private NodeReport report(Row row) {
    boolean suspect = row.suspect && row.state == NodeState.RUNNING;
    return NodeReport.builder(row.id)
        .rack(row.rack)
        .label(row.label)
        .state(state(row))
        .capacity(row.capacity)
        .used(types.resource(row.used))
        .containers(row.containers)
        .healthReport(suspect ? "suspect: it has missed two heartbeats" : row.healthReport)
        .policing(row.policing)
        .memoryInUseMb(row.memoryInUseMb)
        .coresInUse(row.millicoresInUse / 1000.0)
        .clockSkewMillis(row.skewMillis)
        .lastHeartbeat(row.lastHeard)
        .build();
  }

  private NodeState state(Row row) {
    if (!row.drained && unhealthy.contains(row)) {
      return NodeState.UNHEALTHY;
    }
    if (row.state != NodeState.RUNNING || !row.drained) {
      return row.state;
    }
    return row.containers > 0 ? NodeState.DECOMMISSIONING : NodeState.DECOMMISSIONED;
  }

  private Row row(int handle) {
    return Objects.requireNonNull(byHandle.get(handle));
  }
}
