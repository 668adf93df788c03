package dev.heddle.resourcemanager;

import dev.heddle.config.Address;
import dev.heddle.config.ClusterSettings;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.NodeState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.IntHashSet;
import org.jspecify.annotations.Nullable;

/** What readers see of the nodes: those in the cluster, and the latest to have left. */
final class NodeRecords {
  static final int MAX_DEPARTED = 10_000;

  /** The health report of a node that is running and silent. */
  static final String SUSPECT = "suspect: it has missed two heartbeats";

  private static final int UNHEALTHY_NAMED = 3;

  // What changes with each container or heartbeat lies in one array, by the node's handle.
  private static final int NUMBER = 0;
  private static final int CONTAINERS = 1;
  private static final int LAST_HEARD = 2;
  private static final int SKEW = 3;
  private static final int MEMORY_IN_USE = 4;
  private static final int MILLICORES_IN_USE = 5;
  private static final int USED = 6;

  private static final class Row {
    final int handle;
    final NodeId id;
    final String rack;
    long[] capacity;
    NodeState state = NodeState.RUNNING;
    String label = "";
    boolean drained;
    boolean suspect;
    boolean healthy = true;
    String healthReport = "";
    String policing = "";

    /** Its figures as they were when it left, for its handle may since have been reused. */
    long @Nullable [] lastFigures;

    /** As the event log last had it. */
    @Nullable NodeState announced;

    Row(int handle, NodeId id, String rack, long[] capacity) {
      this.handle = handle;
      this.id = id;
      this.rack = rack;
      this.capacity = capacity;
    }
  }

  final NodeNumbers numbers = new NodeNumbers();

  private final EventLog events;
  private final int width;
  private long[] figures = {};
  private int drainedNodes;
  private final ResourceTypes types;
  private final String whereToConnect;
  private final Int2ObjectHashMap<Row> byHandle = new Int2ObjectHashMap<>();
  private final Map<NodeId, Row> byId = new TreeMap<>();
  private final Set<NodeId> departed = new LinkedHashSet<>();

  private final Set<Row> unhealthy = new LinkedHashSet<>();

  private final List<Row> unannounced = new ArrayList<>();

  /** The nodes in the cluster that are not suspect. */
  private int heardNodes;

  NodeRecords(ResourceTypes types, @Nullable Address nodeAddress, EventLog events) {
    this.types = types;
    this.events = events;
    width = USED + types.count();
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
    int at = handle * width;
    if (at >= figures.length) {
      figures = Arrays.copyOf(figures, 2 * (at + width));
    }
    Arrays.fill(figures, at, at + width, 0);
    figures[at + NUMBER] = numbers.add(id);
    figures[at + LAST_HEARD] = time;
    Row row = new Row(handle, id, rack, capacity.clone());
    byHandle.put(handle, row);
    byId.put(id, row);
    departed.remove(id);
    heardNodes++;
    unannounced.add(row);
  }

  void setLabel(int handle, String label) {
    row(handle).label = label;
  }

  void setDrained(int handle, boolean drained) {
    Row row = row(handle);
    drainedNodes += (drained ? 1 : 0) - (row.drained ? 1 : 0);
    row.drained = drained;
    unannounced.add(row);
  }

  void heard(FeedEvent heartbeat) {
    int at = heartbeat.node() * width;
    figures[at + LAST_HEARD] = heartbeat.time();
    figures[at + SKEW] = heartbeat.skew();
    figures[at + MEMORY_IN_USE] = heartbeat.memoryInUseMb();
    figures[at + MILLICORES_IN_USE] = heartbeat.millicoresInUse();
  }

  void setCapacity(int handle, long[] capacity) {
    row(handle).capacity = capacity.clone();
  }

  void setHealth(int handle, NodeHealth health) {
    Row row = row(handle);
    row.healthReport = health.report;
    row.policing = health.policing;
    row.healthy = health.healthy;
    if (health.healthy) {
      unhealthy.remove(row);
    } else {
      unhealthy.add(row);
    }
    unannounced.add(row);
  }

  void setSuspect(int handle, boolean suspect) {
    Row row = row(handle);
    row.suspect = suspect;
    heardNodes += suspect ? -1 : 1;
  }

  void remove(int handle, NodeState state) {
    Row row = Objects.requireNonNull(byHandle.remove(handle));
    heardNodes -= row.suspect ? 0 : 1;
    drainedNodes -= row.drained ? 1 : 0;
    unhealthy.remove(row);
    row.state = state;
    row.lastFigures = Arrays.copyOfRange(figures, handle * width, (handle + 1) * width);
    unannounced.add(row);
    departed.add(row.id);
    if (departed.size() > MAX_DEPARTED) {
      NodeId oldest = departed.iterator().next();
      departed.remove(oldest);
      byId.remove(oldest);
    }
  }

  /**
   * Logs the nodes whose state has changed. It follows a whole change, so none is seen half made.
   */
  void announce() {
    for (Row row : unannounced) {
      if (row.announced != state(row)) {
        row.announced = state(row);
        events.add(report(row));
      }
    }
    unannounced.clear();
  }

  /** Brings a node's figures into the processor's cache. It may be yet to join. */
  long prepare(int handle) {
    int at = handle * width;
    return at < figures.length ? figures[at] + figures[at + width - 1] : 0;
  }

  /** Counts on its node the container at which {@code live} stands, or with a sign of -1 off it. */
  void charge(LiveContainers live, int sign) {
    int at = live.node() * width;
    live.addAmountsTo(figures, at + USED, sign);
    figures[at + CONTAINERS] += sign;
  }

  /** Notes that a node has lost a container, which may end its draining. */
  void relieved(int handle) {
    if (drainedNodes > 0 && figures[handle * width + CONTAINERS] == 0) {
      unannounced.add(row(handle));
      announce();
    }
  }

  int number(int handle) {
    return (int) figures[handle * width + NUMBER];
  }

  NodeId idOf(int number) {
    return numbers.get(number);
  }

  IntHashSet numbersInCluster() {
    IntHashSet inCluster = new IntHashSet();
    byHandle.values().forEach(row -> inCluster.add(number(row.handle)));
    return inCluster;
  }

  /** Or -1 if it is not in the cluster. */
  int handleOf(NodeId id) {
    Row row = byId.get(id);
    return row == null || row.lastFigures != null ? -1 : row.handle;
  }

  NodeReport report(NodeId id) {
    Row row = byId.get(id);
    if (row == null) {
      throw new HeddleException(Kind.NOT_FOUND, "the node " + id + " is not found");
    }
    return report(row);
  }

  /** In the order of their ids. */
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
    long running = 0;
    for (Row row : byId.values()) {
      NodeState state = state(row);
      if (state == NodeState.RUNNING) {
        running++;
      } else {
        byState.merge(state, 1L, Long::sum);
      }
      containers += figure(row, CONTAINERS);
      for (int type = 0; type < total.length; type++) {
        long used = figure(row, USED + type);
        // A node that takes no more containers offers only what it holds.
        long offered = state == NodeState.RUNNING ? row.capacity[type] : used;
        total[type] += offered;
        available[type] += Math.max(0, offered - used);
        allocated[type] += used;
      }
    }
    byState.put(NodeState.RUNNING, running);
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
    long[] used = new long[types.count()];
    Arrays.setAll(used, type -> figure(row, USED + type));
    return NodeReport.builder(row.id)
        .rack(row.rack)
        .label(row.label)
        .state(state(row))
        .capacity(types.resource(row.capacity))
        .used(types.resource(used))
        .containers((int) figure(row, CONTAINERS))
        .healthReport(suspect ? SUSPECT : row.healthReport)
        .policing(row.policing)
        .memoryInUseMb(figure(row, MEMORY_IN_USE))
        .coresInUse(figure(row, MILLICORES_IN_USE) / 1000.0)
        .clockSkewMillis(figure(row, SKEW))
        .lastHeartbeat(figure(row, LAST_HEARD))
        .build();
  }

  private NodeState state(Row row) {
    if (!row.drained && !row.healthy && row.lastFigures == null) {
      return NodeState.UNHEALTHY;
    }
    if (row.state != NodeState.RUNNING || !row.drained) {
      return row.state;
    }
    return figure(row, CONTAINERS) > 0 ? NodeState.DECOMMISSIONING : NodeState.DECOMMISSIONED;
  }

  private long figure(Row row, int field) {
    return row.lastFigures != null ? row.lastFigures[field] : figures[row.handle * width + field];
  }

  private Row row(int handle) {
    return Objects.requireNonNull(byHandle.get(handle));
  }
}
