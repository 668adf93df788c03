package dev.heddle.resourcemanager;

import dev.heddle.config.ClusterSettings;
import dev.heddle.core.RefusedException;
import dev.heddle.core.Scheduler;
import dev.heddle.core.Survivor;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.ContainerEnvironment;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.protocol.internal.TokenReader;
import dev.heddle.transport.Peer;
import dev.heddle.transport.SenderId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rebuilds the containers after a restart, from what nodes and masters say that they hold, and
 * keeps the scheduler from acting on half the picture.
 */
final class Recovery {
  /** How many containers one attempt may claim to hold from earlier epochs. */
  static final int MAX_CLAIMS = 1 << 22;

  private static final Logger log = LoggerFactory.getLogger(Recovery.class);
  private static final int PERCENT_BEFORE_GRANTS = 95;
  private static final long LULL_MILLIS = 1000;

  private record Claim(Attempt attempt, ContainerId container) {}

  /** A node on the roster that is not back, and what masters say that it has. */
  private record Absentee(Node node, boolean expected, List<Claim> claims) {}

  private final Cluster cluster;
  private final Scheduler scheduler;
  private final Ledger ledger;
  private final Clock clock;
  private final Agenda agenda;
  private final long longestWait;
  private final Applications applications;
  private final Nodes nodes;
  private final TokenReader tokens;
  private final Map<NodeId, Absentee> absentees = new HashMap<>();

  /** The claimed containers that nodes did not list, and have been asked about. */
  private final Map<Node, Map<ContainerId, Attempt>> inquiries = new HashMap<>();

  /** How many more nodes must come back before anything is granted. */
  private int wanted;

  /** The absentees that have fallen silent while others were still coming back. */
  private final List<Node> overdue = new ArrayList<>();

  private long lastReturn = -LULL_MILLIS;

  Recovery(Context context, Applications applications, Nodes nodes) {
    this.cluster = context.cluster();
    this.scheduler = context.scheduler();
    this.ledger = context.ledger();
    this.clock = context.clock();
    this.agenda = context.agenda();
    this.longestWait = context.settings().recoveryWait();
    this.applications = applications;
    this.nodes = nodes;
    tokens = new TokenReader(cluster.keys);
    // Later, because a node expires in the middle of one of the scheduler's commands.
    nodes.onLeaving(node -> agenda.soon(() -> left(node)));
  }

  void await(List<Fact.NodeChanged> roster, Function<Peer, NodeLink> links) {
    int expected = 0;
    for (Fact.NodeChanged entry : roster) {
      NodeId id = entry.id();
      NodeLink link = links.apply(new NoPeer(SenderId.node(id.host(), id.port())));
      try {
        Node node = nodes.await(entry, link);
        absentees.put(id, new Absentee(node, !entry.suspect(), new ArrayList<>()));
        expected += entry.suspect() ? 0 : 1;
      } catch (RefusedException e) {
        log.warn("Node {} is taken off the roster: {}", id, e.getMessage());
        ledger.append(new Fact.NodeLeft(id));
      }
    }
    wanted = (expected * PERCENT_BEFORE_GRANTS + 99) / 100;
    scheduler.rebuild(!absentees.isEmpty());
    agenda.after(
        longestWait,
        () -> {
          if (wanted > 0) {
            log.warn("Granting again, though {} nodes are not back", absentees.size());
          }
          wanted = 0;
        });
  }

  /**
   * Passes a silent node on. One that is awaited may only be further back in the queue, so it is
   * spared until no node has returned for a while.
   */
  void suspect(Node node, Consumer<Node> judge) {
    if (!node.awaited || isLull()) {
      judge.accept(node);
    } else {
      if (overdue.isEmpty()) {
        agenda.after(LULL_MILLIS, () -> judgeOverdue(judge));
      }
      overdue.add(node);
    }
  }

  /** Whether no node of an earlier epoch has come back lately. */
  boolean isLull() {
    return clock.now() - lastReturn >= LULL_MILLIS;
  }

  boolean mayGrant() {
    return wanted <= 0;
  }

  String whyNoGrants() {
    return "The ResourceManager has restarted. It grants again when %d more nodes are back, or after %d ms (%s)."
        .formatted(wanted, longestWait, ClusterSettings.RECOVERY_WAIT.key());
  }

  /** Takes over what a node has brought back. Returns what runs there and must not. */
  List<ContainerId> welcomeBack(Node awaited, Node node, NodeListing listing) {
    lastReturn = clock.now();
    List<ContainerId> strays = new ArrayList<>();
    for (Attempt attempt : awaited.masters) {
      attempt.node = node;
    }
    node.masters.addAll(awaited.masters);
    for (NodeListing.Entry entry : listing.entries()) {
      ContainerId id = entry.id();
      if (!adopt(node, entry)) {
        if (!entry.finished()) {
          strays.add(id);
        }
      } else if (entry.finished()) {
        scheduler.containerFinished(
            node.handle,
            id.applicationId().id(),
            id.attemptId().attempt(),
            cluster.serial(id),
            entry.exitStatus(),
            entry.diagnostics());
      }
    }
    settle(awaited, node);
    return strays;
  }

  /** A master holds this container, and must hear of its end if its node does not. */
  void claim(Attempt attempt, ContainerId container, NodeId home) {
    if (!isInherited(container)
        || !container.applicationId().equals(attempt.application.id)
        || ++attempt.claims > MAX_CLAIMS) {
      return;
    }
    Absentee absentee = absentees.get(home);
    if (absentee == null) {
      check(new Claim(attempt, container), nodes.find(home));
    } else {
      absentee.claims.add(new Claim(attempt, container));
    }
  }

  /**
   * A node reports the end of a container that the scheduler does not have.
   *
   * @param fenced the node would not start it, because its epoch is over
   */
  void endedUnknown(Node node, ContainerId id, boolean fenced, int exitStatus, String diagnostics) {
    Map<ContainerId, Attempt> asked = inquiries.get(node);
    boolean answered = asked != null && asked.remove(id) != null;
    Attempt attempt = applications.findAttempt(id.applicationId().id(), id.attemptId().attempt());
    if ((answered || fenced)
        && attempt != null
        && isInherited(id)
        && !id.equals(attempt.container)) {
      reportGone(attempt, id, node, exitStatus, diagnostics);
    }
  }

  /** A node is on a new link, and may not have had the questions on the old one. */
  void inquireAgain(Node node) {
    inquiries.getOrDefault(node, Map.of()).keySet().forEach(id -> inquire(node, id));
  }

  private void judgeOverdue(Consumer<Node> judge) {
    if (isLull()) {
      overdue.stream().filter(node -> !node.gone).forEach(judge);
      overdue.clear();
    } else {
      agenda.after(LULL_MILLIS, () -> judgeOverdue(judge));
    }
  }

  private boolean isInherited(ContainerId id) {
    return cluster.owns(id) && id.epoch() < cluster.epoch;
  }

  private boolean adopt(Node node, NodeListing.Entry entry) {
    ContainerId id = entry.id();
    Application application = isInherited(id) ? applications.find(id.applicationId().id()) : null;
    if (application == null) {
      return false;
    }
    application.nodes.add(node.handle);
    boolean current = application.attempt().id.equals(id.attemptId());
    if (!(current || application.submission.keepContainers()) || !application.attempt().isLive()) {
      return false;
    }
    try {
      ContainerToken token = tokens.ofStarted(entry.token());
      if (token.master() && !current) {
        return false;
      }
      long[] size = cluster.size(token);
      size[0] = entry.memoryMb();
      size[1] = entry.vcores();
      scheduler.adopt(
          application.number(),
          node.handle,
          new Survivor(
              id.attemptId().attempt(),
              cluster.serial(id),
              token.priority(),
              token.requestId(),
              size,
              token.master()));
      return true;
    } catch (HeddleException | RefusedException e) {
      log.warn("{} on {} cannot be taken over: {}", id, node.id, e.getMessage());
      return false;
    }
  }

  /** What was said to be on a node is now known to be there, or gone. */
  private void settle(Node awaited, @Nullable Node back) {
    Absentee absentee = Objects.requireNonNull(absentees.remove(awaited.id));
    absentee.claims.forEach(claim -> check(claim, back));
    for (Attempt attempt : List.copyOf(awaited.masters)) {
      if (!attempt.containerGone && !holds(back, Objects.requireNonNull(attempt.container))) {
        applications.fail(
            attempt,
            "its ApplicationMaster's "
                + attempt.container
                + " was not on "
                + awaited.id
                + " after the ResourceManager restarted",
            false);
      }
    }
    if (absentee.expected && --wanted == 0) {
      log.info("Granting again");
    }
    if (absentees.isEmpty()) {
      scheduler.rebuild(false);
    }
  }

  /** If it has ended meanwhile, its master hears that first, and ignores this. */
  private void check(Claim claim, @Nullable Node node) {
    if (!holds(node, claim.container)) {
      if (node == null || node.gone) {
        reportGone(claim.attempt, claim.container, null, ExitStatus.ABORTED, Scheduler.NODE_LOST);
      } else if (inquiries
              .computeIfAbsent(node, unused -> new HashMap<>())
              .put(claim.container, claim.attempt)
          == null) {
        inquire(node, claim.container);
      }
    }
  }

  /** Only the node knows whether it ever ran. It answers an order to stop in any case. */
  private static void inquire(Node node, ContainerId id) {
    node.link.stopUnknown(id, ExitStatus.ABORTED, ContainerEnvironment.NEVER_RAN);
  }

  private void left(Node node) {
    if (node.awaited) {
      settle(node, null);
    }
    Objects.requireNonNullElse(inquiries.remove(node), Map.<ContainerId, Attempt>of())
        .forEach(
            (id, attempt) ->
                reportGone(attempt, id, null, ExitStatus.ABORTED, Scheduler.NODE_LOST));
  }

  private boolean holds(@Nullable Node node, ContainerId id) {
    return node != null
        && scheduler.holds(
            node.handle, id.applicationId().id(), id.attemptId().attempt(), cluster.serial(id));
  }

  private void reportGone(
      Attempt attempt, ContainerId id, @Nullable Node node, int exitStatus, String diagnostics) {
    if (attempt.isLive()) {
      try {
        scheduler.reportGone(
            attempt.application.number(),
            id.attemptId().attempt(),
            cluster.serial(id),
            node == null ? Scheduler.NONE : node.handle,
            exitStatus,
            diagnostics);
      } catch (RefusedException e) {
        log.warn("{} cannot be told that {} has ended: {}", attempt.id, id, e.getMessage());
      }
    }
  }
}
