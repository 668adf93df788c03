package dev.heddle.core;

import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler: one state machine, owned by one thread. The same commands give the same events.
 *
 * <p>Its owner repeats a cycle: {@link #advanceTo} the present; apply the commands that have
 * arrived; {@link #schedule}; then drain what {@link #pollApplicationWithNews} and {@link
 * #pollNodeWithOrders} name. Only {@code schedule} grants, and once it returns true no ask that its
 * limits allow fits a node that it may use.
 *
 * <p>A resource vector has one amount for each {@link ResourceType}, and is never kept. A command
 * that throws {@link RefusedException} has changed nothing. Any other exception is a bug, after
 * which the state cannot be trusted.
 */
public final class Scheduler {
  /** No node, or no application. */
  public static final int NONE = RowTable.NONE;

  /** The name of an ask's total. Other names are racks if they start with a slash, else hosts. */
  public static final String ANYWHERE = "*";

  private final ResourceType[] types;
  private final long[] size;
  private final State state;
  private final DemandTree tree;
  private final Asks asks;
  private final Exclusions exclusions;
  private final Placement placement;
  private final Offers offers;
  private final MasterOutbox masters;
  private final NodeOutbox orders;
  private final Containers containers;
  private final Nodes nodes;
  private final Attempts attempts;

  /** The types start with {@code memory-mb} and {@code vcores}. Time starts at 0. */
  public Scheduler(
      List<ResourceType> types, Timeouts timeouts, Policy policy, SchedulerListener listener) {
    if (types.size() < 2 || types.size() > Limits.RESOURCE_TYPES) {
      throw new IllegalArgumentException(
          "there must be 2 to %d resource types, not %d"
              .formatted(Limits.RESOURCE_TYPES, types.size()));
    }
    this.types = types.toArray(ResourceType[]::new);
    size = new long[types.size()];
    state = new State(types.size(), timeouts, policy, listener);
    tree = state.tree;
    asks = new Asks(state);
    exclusions = new Exclusions(state, asks);
    placement = new Placement(state, asks, exclusions);
    offers = new Offers(state, asks, exclusions);
    masters = new MasterOutbox(state, asks);
    orders = new NodeOutbox(state);
    containers = new Containers(state, asks, offers, masters, orders);
    nodes = new Nodes(state, asks, offers, containers);
    attempts = new Attempts(state, asks, exclusions, masters, containers);
  }

  // The cycle.

  /** Sets the time, in milliseconds, of the commands that follow, and acts on what is due. */
  public void advanceTo(long now) {
    state.timers.advanceTo(now);
    containers.expireUnstarted();
    asks.widenDue();
  }

  /** The earliest time at which another cycle may be needed, or {@link Timeouts#NEVER}. */
  public long nextDeadline() {
    return Math.min(
        Math.min(state.timers.nextDeadline(), state.totals.refreezeAt()),
        Math.min(containers.nextDeadline(), state.waits.nextDeadline()));
  }

  /**
   * Grants containers in rank order. Returns true when nothing more can be granted, or false once
   * it has taken {@code budget} {@link #steps}; a grant takes about a hundred.
   */
  public boolean schedule(long budget) {
    if (state.totals.refreezeAt() <= state.timers.now()) {
      state.totals.refreeze();
      tree.invalidate();
    }
    for (long start = steps(); steps() - start < budget; ) {
      if (tree.renewOne()) {
        continue;
      }
      boolean moreOffers = offers.wakeNext();
      int ask = tree.best(state.fit.placeable());
      if (state.containers.isFull() || (ask == NONE && !moreOffers)) {
        return true;
      }
      if (ask != NONE) {
        serve(ask);
      }
    }
    return false;
  }

  /** Takes an application that has new notices, or {@link #NONE}. */
  public int pollApplicationWithNews() {
    return masters.pollWithNews();
  }

  /**
   * Hands over an application's unsent notices. Returns false if the sink declined one; drain again
   * when it has room, for the application is polled again only when there is more news.
   */
  public boolean drainNotices(int application, NoticeSink sink) {
    Application found = tree.find(application);
    return found == null || masters.drain(found, sink);
  }

  /** Takes a node that has new orders, or {@link #NONE}. */
  public int pollNodeWithOrders() {
    return orders.pollWithOrders();
  }

  /** As {@link #drainNotices}, for a node. Each order is answered by {@link #containerFinished}. */
  public boolean drainOrders(int node, OrderSink sink) {
    return orders.drain(live(node), sink);
  }

  // Nodes.

  /** Returns the node's handle, a small number. Several nodes may share a host. */
  public int addNode(String host, String rack, long[] capacity) {
    checkLength(capacity);
    return nodes.add(host, rack, capacity);
  }

  public void heartbeat(int node) {
    nodes.heard(live(node));
  }

  /** Completes the node's containers as aborted, with these diagnostics, and frees its handle. */
  public void removeNode(int node, String diagnostics) {
    nodes.remove(live(node), diagnostics);
  }

  /** Returns false if no such container is granted on this node, which should then stop it. */
  public boolean containerStarted(int node, int application, int attempt, long sequence) {
    int container = findOnNode(node, tree.find(application), attempt, sequence);
    if (container != NONE) {
      containers.started(container);
    }
    return container != NONE;
  }

  /** The node confirms that a container, started or not, is gone. Returns whether it was known. */
  public boolean containerFinished(
      int node, int application, int attempt, long sequence, int exitStatus, String diagnostics) {
    Application found = tree.find(application);
    int container = findOnNode(node, found, attempt, sequence);
    if (found == null || container == NONE) {
      return false;
    }
    containers.complete(found, container, exitStatus, diagnostics);
    return true;
  }

  // Applications.

  /** Returns the full path of the leaf queue that a submitter's name for it means, or refuses. */
  public String resolveQueue(String name) {
    return tree.queues.leaf(name).path();
  }

  /** Rounds a container's size in place as a request's would be, or refuses it. */
  public void normalize(long[] resources) {
    System.arraycopy(normalized(resources), 0, resources, 0, size.length);
  }

  /** Application numbers are positive and used once. */
  public void addApplication(int application, String queue, int priority) {
    if (application <= 0 || tree.find(application) != null) {
      throw new RefusedException("application number " + application + " is not a new one");
    }
    tree.add(application, tree.queues.leaf(queue), priority);
  }

  /**
   * Starts an attempt, whose number is above the last one's. With a size, it first waits for its
   * master's container, which the listener hears of; with null, the master runs elsewhere.
   */
  public void startAttempt(int application, int attempt, long @Nullable [] masterSize) {
    attempts.start(known(application), attempt, masterSize == null ? null : normalized(masterSize));
  }

  /** Cancels the current attempt's asks and notices, and orders all its containers stopped. */
  public void endAttempt(int application) {
    attempts.end(known(application), StopReason.ATTEMPT_ENDED, false);
  }

  /** Ends the attempt of a master that has unregistered, but lets its own container exit. */
  public void finishAttempt(int application) {
    attempts.end(known(application), StopReason.APPLICATION_ENDED, true);
  }

  /** Stops all that the application has. It is forgotten when the nodes have confirmed that. */
  public void removeApplication(int application) {
    Application found = known(application);
    attempts.end(found, StopReason.APPLICATION_ENDED, false);
    found.removed = true;
    tree.removeIfDrained(found);
  }

  // The current attempt's master.

  /**
   * The master is alive, and has seen its notices up to this number (0 for none). The requests that
   * follow are taken to reflect exactly those.
   */
  public void acknowledge(int application, long lastSeen) {
    Application found = running(application);
    masters.acknowledge(found, lastSeen);
    found.masterLastHeard = state.timers.now();
  }

  /**
   * Overwrites one row of the ask with this priority and request id; 0 cancels it. The ask takes
   * the size of its latest request for any containers.
   */
  public void request(
      int application,
      int priority,
      long requestId,
      String location,
      long[] resources,
      int count,
      boolean relaxLocality) {
    Application found = running(application);
    Locations.checkName(location);
    if (count < 0 || count > Limits.COUNT) {
      throw new RefusedException(
          "a request may be for 0 to %d containers, not %d".formatted(Limits.COUNT, count));
    }
    asks.request(found, priority, requestId, location, normalized(resources), count, relaxLocality);
  }

  /** Orders a container stopped. Returns false if the application has no such container. */
  public boolean release(int application, int attempt, long sequence) {
    Application found = running(application);
    int container = Containers.find(found, attempt, sequence);
    if (container != NONE) {
      containers.stop(found, container, StopReason.RELEASED);
    }
    return container != NONE;
  }

  /** Adds a host or rack to the attempt's blacklist, or takes it off. */
  public void blacklist(int application, String location, boolean listed) {
    Locations.checkName(location);
    if (listed) {
      exclusions.blacklist(running(application), location);
    } else {
      exclusions.unblacklist(running(application), location);
    }
  }

  // Questions.

  /** How much more of a resource the application could get now, by its limits and the nodes. */
  public long headroom(int application, int type) {
    Application found = known(application);
    long room = state.totals.available[type] - exclusions.availableOnBlacklist(found, type);
    for (Entry entry = found; entry != null; entry = entry.parent) {
      room = Math.min(room, entry.room(type));
    }
    return room;
  }

  /** Every queue, parents first. The views are live, and for this thread alone. */
  public List<QueueView> queues() {
    return List.copyOf(tree.queues.all);
  }

  /** The sum of a resource over all nodes, suspect ones included. */
  public long clusterCapacity(int type) {
    return state.totals.capacity[type];
  }

  public int nodeCount() {
    return state.nodes.size();
  }

  /** The index cells, words and rows examined so far. */
  public long steps() {
    return state.steps.count();
  }

  public Census census() {
    return new Census(
        state.nodes.size(),
        tree.applicationCount(),
        state.containers.size(),
        state.asks.size(),
        state.places.table.size(),
        state.locations.size());
  }

  private void serve(int ask) {
    Application application = tree.application(state.asks.application(ask));
    int node = placement.choose(application, ask);
    if (node == NONE) {
      asks.settleAndPublish(ask);
      return;
    }
    if (ask == application.masterAsk) {
      attempts.masterPlaced(application, node);
    }
    containers.grant(application, ask, node);
  }

  private int findOnNode(int node, @Nullable Application application, int attempt, long sequence) {
    int container = application == null ? NONE : Containers.find(application, attempt, sequence);
    return container != NONE && state.containers.node(container) == node ? container : NONE;
  }

  private long[] normalized(long[] resources) {
    checkLength(resources);
    for (int type = 0; type < size.length; type++) {
      size[type] = types[type].normalize(resources[type]);
    }
    return size;
  }

  private void checkLength(long[] resources) {
    if (resources.length != types.length) {
      throw new RefusedException(
          "the cluster has %d resource types, not %d".formatted(types.length, resources.length));
    }
  }

  private int live(int node) {
    if (!state.nodes.isLive(node)) {
      throw new RefusedException("node " + node + " is not in the cluster");
    }
    return node;
  }

  private Application known(int application) {
    Application found = tree.find(application);
    if (found == null || found.removed) {
      throw new RefusedException("application " + application + " is unknown or has ended");
    }
    return found;
  }

  private Application running(int application) {
    Application found = known(application);
    if (!found.attemptRunning || found.masterAsk != NONE) {
      throw new RefusedException("application " + application + " has no running master");
    }
    return found;
  }
}
