package dev.heddle.core;

import dev.heddle.spi.policy.Access;
import dev.heddle.spi.policy.Caller;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueView;
import dev.heddle.spi.policy.Submission;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler: one state machine, owned by one thread. The same commands give the same events.
 *
 * <p>Its owner repeats a cycle: {@link #advanceTo} the present; apply the commands that have
 * arrived; {@link #schedule}; then drain what {@link #pollApplicationWithNews} and {@link
 * #pollNodeWithOrders} name. Only {@code schedule} grants, and once it returns true no ask that its
 * limits allow fits a node that it may use, reserved nodes and gangs aside.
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

  /** The diagnostics of the containers of a node that expires. */
  public static final String NODE_LOST = "Container released on a lost node";

  private final State state;
  private final Applications applications;
  private final Nodes nodes;
  private final Request plainRequest = new Request();

  /** With {@link Holding#DEFAULT}. */
  public Scheduler(
      List<ResourceType> types, Timeouts timeouts, Policy policy, SchedulerListener listener) {
    this(types, timeouts, Holding.DEFAULT, policy, listener);
  }

  /** The types start with {@code memory-mb} and {@code vcores}. Time starts at 0. */
  public Scheduler(
      List<ResourceType> types,
      Timeouts timeouts,
      Holding holding,
      Policy policy,
      SchedulerListener listener) {
    if (types.size() < 2 || types.size() > Limits.RESOURCE_TYPES) {
      throw new IllegalArgumentException(
          "there must be 2 to %d resource types, not %d"
              .formatted(Limits.RESOURCE_TYPES, types.size()));
    }
    state = new State(types, timeouts, holding, policy, listener);
    applications = state.applications;
    nodes = state.nodes;
  }

  // The cycle.

  /** Sets the time, in milliseconds, of the commands that follow, and acts on what is due. */
  public void advanceTo(long now) {
    state.timers.advanceTo(now);
    nodes.checkSilences();
    state.containers.expireUnstarted();
    state.asks.widenDue();
  }

  /** The earliest time at which another cycle may be needed, or {@link Timeouts#NEVER}. */
  public long nextDeadline() {
    return Math.min(
        Math.min(
            nodes.nextDeadline(),
            Math.min(state.timers.nextDeadline(), state.renewal.nextDeadline())),
        Math.min(
            state.planner.nextDeadline(),
            Math.min(state.containers.nextDeadline(), state.waits.nextDeadline())));
  }

  /**
   * Grants containers in rank order. Returns true when nothing more can be granted, or false once
   * it has taken {@code budget} {@link #steps}; a grant takes ten to a hundred.
   */
  public boolean schedule(long budget) {
    state.asks.sweep();
    state.renewal.refreezeIfDue();
    for (long limit = steps() + Math.min(budget, Long.MAX_VALUE - steps()); steps() < limit; ) {
      if (!state.planner.step(limit)) {
        return true;
      }
    }
    return false;
  }

  /** Takes an application that has new notices, or {@link #NONE}. */
  public int pollApplicationWithNews() {
    return state.masters.pollWithNews();
  }

  /** Whether it has unsent notices and all are completions, which may be left to gather. */
  public boolean hasOnlyEnds(int application) {
    Application found = applications.find(application);
    return found != null && found.notices.onlyEndsAreUnsent();
  }

  /** Says that notices which have gathered are about to be drained, which makes that quicker. */
  public void expectDrain(int application) {
    Application found = applications.find(application);
    if (found != null) {
      state.lookahead.unsent(found.notices);
    }
  }

  /**
   * Hands over an application's unsent notices. Returns false if the sink declined one; drain again
   * when it has room, for the application is polled again only when there is more news.
   */
  public boolean drainNotices(int application, NoticeSink sink) {
    Application found = applications.find(application);
    return found == null || state.masters.drain(found, sink);
  }

  /** Takes a node that has new orders, or {@link #NONE}. */
  public int pollNodeWithOrders() {
    return state.orders.pollWithOrders();
  }

  /** As {@link #drainNotices}, for a node. A stop is answered by {@link #containerFinished}. */
  public boolean drainOrders(int node, OrderSink sink) {
    return state.orders.drain(nodes.live(node), sink);
  }

  // The operator.

  /** Puts a freshly made policy in charge, with its queues. All or nothing. */
  public void refresh(Policy policy) {
    state.renewal.replace(policy);
  }

  /** Says whether a label's idle nodes are lent to unlabelled asks. Undeclared, they are not. */
  public void declareLabel(String label, boolean exclusive) {
    state.partitions.share(state.partitions.declare(label), !exclusive);
  }

  // Nodes.

  /** Adds an unlabelled node that is named after its host. */
  public int addNode(String host, String rack, long[] capacity) {
    return addNode(host, host, rack, "", capacity);
  }

  /**
   * Returns the node's handle, a small number. Several nodes may share a host.
   *
   * @param name what explanations call it
   * @param label empty for none
   */
  public int addNode(String name, String host, String rack, String label, long[] capacity) {
    return nodes.add(name, host, rack, label, capacity);
  }

  public void heartbeat(int node) {
    nodes.heard(nodes.live(node));
  }

  /** A closed node, drained or unhealthy, keeps its containers and gets no more. */
  public void closeNode(int node, boolean closed) {
    nodes.close(nodes.live(node), closed);
  }

  /** A node that now offers less than it holds keeps its containers. */
  public void resizeNode(int node, long[] capacity) {
    nodes.resize(nodes.live(node), capacity);
  }

  /** Whether a container is granted on the node that it has not been heard to start. */
  public boolean awaitsStarts(int node) {
    return nodes.awaitsStarts(nodes.live(node));
  }

  /**
   * A node is back on a new link, with the containers that {@code held} accepts. Any other that had
   * started there completes as aborted, and orders that it has not confirmed are given again.
   */
  public void rejoinNode(int node, Predicate<ContainerView> held, String diagnostics) {
    nodes.rejoin(nodes.live(node), held, diagnostics);
  }

  /** Completes the node's containers as aborted, with these diagnostics, and frees its handle. */
  public void removeNode(int node, String diagnostics) {
    nodes.remove(nodes.live(node), diagnostics);
  }

  /** Returns false if no such container is granted on this node, which should then stop it. */
  public boolean containerStarted(int node, int application, int attempt, long sequence) {
    int container = resident(node, application, attempt, sequence);
    if (container != NONE) {
      state.containers.started(container);
    }
    return container != NONE;
  }

  /** The node has applied the size that it was ordered to. */
  public void containerResized(int node, int application, int attempt, long sequence) {
    int container = resident(node, application, attempt, sequence);
    if (container != NONE) {
      state.resizes.confirmed(container);
    }
  }

  /** The node confirms that a container, started or not, is gone. Returns whether it was known. */
  public boolean containerFinished(
      int node, int application, int attempt, long sequence, int exitStatus, String diagnostics) {
    int container = resident(node, application, attempt, sequence);
    if (container != NONE) {
      state.containers.complete(applications.get(application), container, exitStatus, diagnostics);
    }
    return container != NONE;
  }

  /** Applies reports in their order. That is much quicker than one at a time. */
  public void apply(ContainerReports reports) {
    for (int from = 0; from < reports.size(); from += Lookahead.BATCH) {
      int to = Math.min(reports.size(), from + Lookahead.BATCH);
      state.lookahead.reports(reports, from, to);
      for (int index = from; index < to; index++) {
        state.containers.apply(reports.get(index));
      }
    }
  }

  // Applications.

  /** Returns the full path of the leaf queue that a name means, or refuses. */
  public String resolveQueue(String name) {
    return state.queues.leaf(name).path;
  }

  /**
   * Returns the path of the leaf that the policy's rules give a submission, which they may have
   * created. Refuses one that the leaf's state, access list or limits turn away. Add the
   * application before placing another, so that it counts towards those limits.
   */
  public String place(Submission submission) {
    return state.memberships.place(submission).path;
  }

  /** The priority that an application in a leaf gets, given the one that it asked for. */
  public int priorityIn(String queue, Caller caller, int requested) {
    String path = resolveQueue(queue);
    return state.advice.decide(policy -> policy.priority(path, caller, requested));
  }

  public boolean permits(String queue, Caller caller, Access access) {
    return state.memberships.permits(state.queues.leaf(queue), caller, access);
  }

  /** Rounds a container's size in place as a request's would be, or refuses it. */
  public void normalize(long[] resources) {
    System.arraycopy(state.requests.normalized(resources), 0, resources, 0, state.types);
  }

  /** As {@link #normalize(long[])}, within a leaf's own limit. */
  public void normalize(long[] resources, String queue) {
    long[] size = state.requests.normalized(resources, state.queues.leaf(queue));
    System.arraycopy(size, 0, resources, 0, state.types);
  }

  /** Adds an application of a nameless user, with its queue's default label. */
  public void addApplication(int application, String queue, int priority) {
    addApplication(application, "", queue, priority, "");
  }

  /**
   * Application numbers are positive and used once.
   *
   * @param label for its master and for requests that name none; empty for the queue's default
   */
  public void addApplication(
      int application, String user, String queue, int priority, String label) {
    if (application <= 0 || applications.find(application) != null) {
      throw new RefusedException("application number " + application + " is not a new one");
    }
    state.memberships.add(application, user, state.queues.leaf(queue), priority, label);
  }

  /** Moves an application and all that it holds, if the caller could submit it there. */
  public String moveApplication(int application, String queue, Caller caller) {
    Queue target = state.queues.leaf(queue);
    state.memberships.move(applications.live(application), target, caller);
    return target.path;
  }

  public void setPriority(int application, int priority) {
    state.memberships.reprioritise(applications.live(application), priority);
  }

  /**
   * Starts an attempt, whose number is above the last one's. With a size, it first waits for its
   * master's container, which the listener hears of; with null, the master runs elsewhere. Nothing
   * is granted until the application is admitted.
   */
  public void startAttempt(int application, int attempt, long @Nullable [] masterSize) {
    state.attempts.start(applications.live(application), attempt, masterSize);
  }

  /** Cancels the current attempt's asks and notices, and orders all its containers stopped. */
  public void endAttempt(int application) {
    state.attempts.end(applications.live(application), StopReason.ATTEMPT_ENDED, false);
  }

  /**
   * As {@link #endAttempt}, but the containers that its master had started run on. The next attempt
   * hears of their ends, and of those that this one had yet to be told.
   */
  public void handOverAttempt(int application) {
    state.attempts.handOver(applications.live(application));
  }

  /** Ends the attempt of a master that has unregistered, but lets its own container exit. */
  public void finishAttempt(int application) {
    state.attempts.end(applications.live(application), StopReason.APPLICATION_ENDED, true);
  }

  /** Stops all that the application has. It is forgotten when the nodes have confirmed that. */
  public void removeApplication(int application) {
    Application found = applications.live(application);
    state.attempts.end(found, StopReason.APPLICATION_ENDED, false);
    state.memberships.remove(found);
  }

  // Taking over from an earlier scheduler.

  /** While some containers have yet to be adopted, nothing is preempted, and releases are kept. */
  public void rebuild(boolean underWay) {
    state.adoption.setUnderWay(underWay);
  }

  /** In place of {@link #startAttempt}, for an attempt whose master has been placed already. */
  public void resumeAttempt(int application, int attempt, long @Nullable [] masterSize) {
    state.attempts.resume(applications.live(application), attempt, masterSize);
  }

  /** Charges a running container to its node and its queue, whatever their limits. */
  public void adopt(int application, int node, Survivor survivor) {
    state.adoption.adopt(applications.withMaster(application), nodes.live(node), survivor);
  }

  public boolean holds(int node, int application, int attempt, long sequence) {
    return resident(node, application, attempt, sequence) != NONE;
  }

  /** Tells a master that a container which was never adopted has ended. The node may be NONE. */
  public void reportGone(
      int application, int attempt, long sequence, int node, int exitStatus, String diagnostics) {
    state.adoption.reportGone(
        applications.withMaster(application),
        ContainerTable.keyOf(attempt, sequence),
        node,
        exitStatus,
        diagnostics);
  }

  // The current attempt's master.

  /**
   * The master is alive, and has seen its notices up to this number (0 for none). The requests that
   * follow are taken to reflect exactly those.
   */
  public void acknowledge(int application, long lastSeen) {
    Application found = applications.withMaster(application);
    state.masters.acknowledge(found, lastSeen);
    found.masterLastHeard = state.timers.now();
  }

  /** Says that requests for these hosts and racks will follow, which makes them quicker. */
  public void expect(String[] locations, int count) {
    state.lookahead.locations(locations, count);
  }

  /**
   * Overwrites one row of the ask with this priority and request id; 0 cancels it. The ask takes
   * the size and label of its latest request for any containers.
   */
  public void request(int application, Request request) {
    state.requests.apply(applications.withMaster(application), request);
  }

  /** The same, for a request that has no label and is not a gang. */
  public void request(
      int application,
      int priority,
      long requestId,
      String location,
      long[] resources,
      int count,
      boolean relaxLocality) {
    request(
        application,
        plainRequest.set(priority, requestId, location, resources, count, relaxLocality));
  }

  /** Orders a container stopped. Returns false if the application has no such container. */
  public boolean release(int application, int attempt, long sequence) {
    Application found = applications.withMaster(application);
    int container = state.containers.find(found, attempt, sequence);
    if (container != NONE) {
      state.containers.stop(found, container, StopReason.RELEASED);
    } else {
      state.adoption.noteRelease(found, ContainerTable.keyOf(attempt, sequence));
    }
    return container != NONE;
  }

  /**
   * Asks for a running container to have another size. Growth waits its turn for room on the
   * container's node. Returns false if the application has no such container.
   */
  public boolean resize(int application, int attempt, long sequence, long[] resources) {
    Application found = applications.withMaster(application);
    int container = state.containers.find(found, attempt, sequence);
    if (container != NONE) {
      state.resizes.request(found, container, state.requests.normalized(resources, found.queue));
    }
    return container != NONE;
  }

  /** Adds a host or rack to the attempt's blacklist, or takes it off. */
  public void blacklist(int application, String location, boolean listed) {
    Locations.checkName(location);
    if (listed) {
      state.exclusions.blacklist(applications.withMaster(application), location);
    } else {
      state.exclusions.unblacklist(applications.withMaster(application), location);
    }
  }

  // Questions.

  /** How much more of a resource the application could get now, by its limits and the nodes. */
  public long headroom(int application, int type) {
    return Headroom.of(state, applications.live(application).home, type);
  }

  /** The containers that its master knows of, or inherits, and that are not being stopped. */
  public void forEachHeld(int application, Consumer<ContainerView> visitor) {
    Application found = applications.live(application);
    state.containers.forEach(
        found,
        container -> {
          if (state.containerTable.telling(container) == ContainerTable.GRANT_SENT
              && !state.containerTable.isMaster(container)
              && !state.containerTable.isStopping(container)) {
            visitor.accept(state.view.of(container));
          }
        });
  }

  /** The most of a resource that one of the application's containers may have. */
  public long largestContainer(int application, int type) {
    long[] largest = applications.live(application).queue.largest;
    return Math.min(
        state.resources[type].maximum(), largest == null ? Long.MAX_VALUE : largest[type]);
  }

  /** Whether the policy's shares and limits go by this resource. */
  public boolean counts(int type) {
    return state.advice.counts(type);
  }

  /** Whether the application is unadmitted, or has asked for more than it has been granted. */
  public boolean isWaiting(int application) {
    Application found = applications.live(application);
    boolean[] waiting = {!found.admitted && found.attempt > 0};
    found.forEachAsk(ask -> waiting[0] |= state.askTable.count(ask) > 0);
    return waiting[0];
  }

  /** Says what an application waits for. It may look at every node, so ask when someone asks. */
  public Explanation why(int application) {
    return new Explainer(state, applications.live(application)).explain();
  }

  /** Each queue's part of the unlabelled nodes, parents first. Live, and for this thread alone. */
  public List<QueueView> queues() {
    return state.queues.all.stream().<QueueView>map(queue -> queue.shares.get(0)).toList();
  }

  /** Every queue, parents first, once for each label. It looks at every queue. */
  public List<QueueStatus> queueStatuses() {
    return state.queues.all.stream()
        .flatMap(queue -> queue.shares.stream())
        .map(share -> QueueStatus.of(state, share))
        .toList();
  }

  /** It looks at every ask. */
  public Backlog backlog() {
    return Backlog.of(state);
  }

  public int nodeCount() {
    return state.nodeTable.size();
  }

  /** The index cells, words and rows examined so far. */
  public long steps() {
    return state.steps.count();
  }

  public Census census() {
    return new Census(
        state.nodeTable.size(),
        applications.all().size(),
        state.containerTable.size(),
        state.askTable.size(),
        state.places.table.size(),
        state.locations.size());
  }

  /** For tests: none is left once every application has gone. */
  int rosterLines() {
    return state.rosterLines.size();
  }

  private int resident(int node, int application, int attempt, long sequence) {
    return state.nodeTable.isLive(node)
        ? state.residents.find(node, application, ContainerTable.keyOf(attempt, sequence))
        : NONE;
  }
}
