package dev.heddle.resourcemanager;

import dev.heddle.config.NodeLabel;
import dev.heddle.config.PlacementSettings;
import dev.heddle.core.QueueStatus;
import dev.heddle.core.RefusedException;
import dev.heddle.core.Scheduler;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.NodeId;
import dev.heddle.spi.policy.Access;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The live changes that operators and users make. It runs on the scheduler's thread. */
final class Steering {
  private static final Logger log = LoggerFactory.getLogger(Steering.class);

  /** The user who runs the ResourceManager, and who may change any application. */
  static final String OPERATOR = System.getProperty("user.name");

  /** The queues at one moment. The failure is empty while the policy is sound. */
  record Queues(String policy, String failure, List<QueueStatus> statuses) {}

  private final Scheduler scheduler;
  private final Ledger ledger;
  private final Applications applications;
  private final Nodes nodes;
  private List<NodeLabel> labels = List.of();

  /** Any thread may read or replace them. */
  volatile AccessRules rules = new AccessRules(false, null);

  Steering(Context context, Applications applications, Nodes nodes) {
    this.scheduler = context.scheduler();
    this.ledger = context.ledger();
    this.applications = applications;
    this.nodes = nodes;
  }

  /** False for a queue that is gone. */
  boolean administers(User caller, String queue) {
    try {
      return scheduler.permits(queue, caller, Access.ADMINISTER);
    } catch (RefusedException gone) {
      return false;
    }
  }

  void authorise(Application application, User caller, String verb) {
    if (!rules.grant(caller, Permissions.Right.MODIFY, application.report())
        && !caller.user().equals(OPERATOR)
        && !administers(caller, application.queue)) {
      throw new HeddleException(
          Kind.FORBIDDEN,
          "%s may not %s %s: it is %s's, and the access list of queue %s does not let them administer it"
              .formatted(caller.user(), verb, application.id, application.user, application.queue));
    }
  }

  /** Completes with the queue's full path, once that is committed. */
  CompletableFuture<String> move(Application application, String queue, User caller) {
    authorise(application, caller, "move");
    String path = scheduler.moveApplication(application.number(), queue, caller);
    application.queue = path;
    log.info("{} is moved to {} by {}", application.id, path, caller.user());
    return commit(application, new Fact.ApplicationMoved(application.id, path), path);
  }

  /** Completes with the priority that the policy allowed, once that is committed. */
  CompletableFuture<Integer> prioritise(Application application, int requested, User caller) {
    authorise(application, caller, "change the priority of");
    int priority = scheduler.priorityIn(application.queue, caller, requested);
    scheduler.setPriority(application.number(), priority);
    application.priority = priority;
    return commit(application, new Fact.PriorityChanged(application.id, priority), priority);
  }

  /** Completes once the deadline, in epoch milliseconds, is committed. */
  CompletableFuture<Long> setDeadline(Application application, long deadline, User caller) {
    authorise(application, caller, "change the lifetime of");
    applications.setDeadline(application, deadline);
    return commit(application, new Fact.DeadlineChanged(application.id, deadline), deadline);
  }

  /** Does nothing to an attempt that is over. */
  void fail(Application application, AttemptId id, User caller) {
    authorise(application, caller, "fail an attempt of");
    if (application.attempt().id.equals(id)) {
      applications.fail(application.attempt(), "it was failed by " + caller.user(), true);
    }
  }

  /** What the caller may do in each leaf queue. */
  Map<String, Set<Access>> rights(User caller) {
    Map<String, Set<Access>> rights = new LinkedHashMap<>();
    for (QueueStatus queue : scheduler.queueStatuses()) {
      if (queue.spec().isLeaf() && queue.label().isEmpty()) {
        Set<Access> held = EnumSet.allOf(Access.class);
        held.removeIf(access -> !scheduler.permits(queue.path(), caller, access));
        rights.put(queue.path(), held);
      }
    }
    return rights;
  }

  /** Whether that resource limits what a node holds. */
  boolean counts(int type) {
    return scheduler.counts(type);
  }

  List<NodeLabel> labels() {
    return List.copyOf(labels);
  }

  CompletableFuture<NodeId> drain(NodeId id, boolean drained) {
    nodes.drain(id, drained);
    CompletableFuture<NodeId> saved = new CompletableFuture<>();
    ledger.append(new Fact.NodeDrained(id, drained), () -> saved.complete(id));
    return saved;
  }

  /** A label that is no longer listed stays, as an exclusive one. */
  void declare(List<NodeLabel> listed, List<String> warnings) {
    for (NodeLabel label : labels) {
      if (!listed.contains(label)) {
        scheduler.declareLabel(label.name(), true);
      }
    }
    List<NodeLabel> declared = new ArrayList<>();
    try {
      for (NodeLabel label : listed) {
        scheduler.declareLabel(label.name(), label.exclusive());
        declared.add(label);
      }
    } catch (RefusedException e) {
      warnings.add(
          "ignoring the rest of " + PlacementSettings.CLUSTER_LABELS + ": " + e.getMessage());
    }
    labels = declared;
  }

  private <T> CompletableFuture<T> commit(Application application, Fact fact, T answer) {
    CompletableFuture<T> saved = new CompletableFuture<>();
    ledger.append(
        fact,
        () -> {
          applications.publish(application);
          saved.complete(answer);
        });
    return saved;
  }
}
