package dev.heddle.policies.capacity;

import dev.heddle.policies.AccessList;
import dev.heddle.policies.Placement;
import dev.heddle.spi.policy.Access;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.ApplicationView;
import dev.heddle.spi.policy.Caller;
import dev.heddle.spi.policy.LeafView;
import dev.heddle.spi.policy.Limit;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueDemand;
import dev.heddle.spi.policy.QueueSpec;
import dev.heddle.spi.policy.QueueView;
import dev.heddle.spi.policy.Rank;
import dev.heddle.spi.policy.RejectedException;
import dev.heddle.spi.policy.Submission;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Serves the queue that uses the least of its guarantee, within Hadoop's limits. */
final class CapacityPolicy implements Policy {
  /** Hadoop's default delay, in missed opportunities. It becomes one round of heartbeats. */
  private static final double OPPORTUNITIES_PER_ROUND = 40;

  private final Defaults defaults;
  private final Sizes sizes;
  private final QueueTree tree;
  private final Mappings mappings;
  private final Preemption preemption;
  private final Placement placement;
  private final boolean checksAccess;
  private final Map<String, Allotments> labelled = new HashMap<>();
  private @Nullable Allotments unlabelled;
  private Layout layout;
  private boolean[] ordersFairly;

  CapacityPolicy(Source source) {
    defaults = new Defaults(source);
    sizes = new Sizes(source.resources, defaults.countsVcores);
    tree = new QueueTree(source, defaults);
    mappings = new Mappings(source.global(), tree);
    preemption = Preemption.read(source);
    placement =
        source.attempt(() -> placement(source), new Placement(Duration.ZERO, Duration.ZERO, false));
    checksAccess = source.attempt(() -> AccessList.areEnforced(source.settings), false);
    layout = new Layout(tree.root, defaults);
    ordersFairly = fairLeaves(layout);
  }

  /** Hadoop stops counting once every node has had a turn, so no wait exceeds one round. */
  private static Placement placement(Source source) {
    Keys keys = source.global();
    double hosts = Math.max(0, keys.count("node-locality-delay", OPPORTUNITIES_PER_ROUND).value());
    double racks = keys.count("rack-locality-additional-delay", -1).limit();
    double round = (double) Placement.heartbeat(source.settings).toMillis();
    return Placement.read(
        source.settings,
        Duration.ofMillis(Math.round(round * Math.min(1, hosts / OPPORTUNITIES_PER_ROUND))),
        Duration.ofMillis(Math.round(round * Math.min(1, racks / OPPORTUNITIES_PER_ROUND))));
  }

  private static boolean[] fairLeaves(Layout layout) {
    boolean[] fair = new boolean[layout.queues.size()];
    for (int index = 0; index < fair.length; index++) {
      fair[index] = layout.queues.get(index).ordersFairly;
    }
    return fair;
  }

  @Override
  public QueueSpec queues() {
    // Indexes change only here, however many queues were created since the last call.
    if (layout.queues.size() != tree.size()) {
      layout = new Layout(tree.root, defaults);
      ordersFairly = fairLeaves(layout);
      unlabelled = null;
      labelled.clear();
    }
    return layout.root;
  }

  @Override
  public String place(Submission submission) {
    Queue leaf;
    try {
      leaf = mappings.place(submission);
    } finally {
      tree.rejectIfMisconfigured();
    }
    if (tree.find(leaf.path) == null && checksAccess && !leaf.permits(submission, Access.SUBMIT)) {
      throw new RejectedException(
          submission.user() + " may not submit to " + leaf.path + ": see acl_submit_applications");
    }
    tree.attach(leaf);
    return leaf.path;
  }

  @Override
  public boolean reopen(String path) {
    try {
      Queue leaf = tree.leaf(path, true);
      tree.rejectIfMisconfigured();
      tree.attach(leaf);
      return true;
    } catch (RejectedException e) {
      return false;
    }
  }

  @Override
  public int priority(String path, Caller caller, int requested) {
    Queue queue = tree.find(path);
    return queue == null || queue.leaf == null
        ? requested
        : queue.leaf.priorities.of(caller, requested, checksAccess);
  }

  @Override
  public boolean permits(String path, Caller caller, Access access) {
    Queue queue = tree.find(path);
    return !checksAccess || (queue != null && queue.permits(caller, access));
  }

  @Override
  public void rankQueue(QueueView queue, Amounts clusterTotal, Rank rank) {
    allotments(queue, clusterTotal).rank(queue.index(), queue.used(), rank);
  }

  /** As in Hadoop, the fair order looks at memory alone, and not at priorities. */
  @Override
  public void rankApplication(ApplicationView application, Amounts clusterTotal, Rank rank) {
    rank.set(
        ordersFairly[application.queue().index()]
            ? application.used().get(Amounts.MEMORY)
            : -(long) application.priority(),
        application.number());
  }

  @Override
  public boolean counts(int resource) {
    return sizes.counts(resource);
  }

  @Override
  public void ceiling(QueueView queue, Amounts clusterTotal, long[] ceiling) {
    double[] maximum = allotments(queue, clusterTotal).maximum[queue.index()];
    for (int resource = 0; resource < maximum.length; resource++) {
      long most = (long) (maximum[resource] + Allotments.SLACK);
      // A ceiling at the total is none: the wait is then for nodes, and no setting would end it.
      if (counts(resource) && most < clusterTotal.get(resource)) {
        ceiling[resource] = most;
      }
    }
  }

  @Override
  public double userLimit(LeafView leaf, Amounts clusterTotal) {
    return allotments(leaf, clusterTotal).userLimit(leaf);
  }

  @Override
  public double userWeight(String path, String user) {
    Queue queue = tree.find(path);
    return queue == null ? 1 : queue.userWeights.getOrDefault(user, 1.0);
  }

  @Override
  public void masterCeiling(
      QueueView leaf, Amounts clusterTotal, Amounts entitlement, long[] ceiling) {
    double[] guaranteed = allotments(leaf, clusterTotal).guaranteed[leaf.index()];
    double share = layout.queues.get(leaf.index()).claim(leaf.label()).masterShare().value();
    for (int resource = 0; resource < guaranteed.length; resource++) {
      if (limitsMasters(resource)) {
        double size = Math.max(guaranteed[resource], (double) entitlement.get(resource));
        ceiling[resource] = sizes.roundUp(size * share, resource);
      }
    }
  }

  @Override
  public void userMasterCeiling(
      QueueView leaf, String user, int users, Amounts clusterTotal, long[] ceiling) {
    Queue queue = layout.queues.get(leaf.index());
    if (queue.leaf == null) {
      return;
    }
    double[] guaranteed = allotments(leaf, clusterTotal).guaranteed[leaf.index()];
    double share =
        queue.claim(leaf.label()).masterShare().value()
            * userPartOfMasters(queue, queue.leaf, user, users);
    for (int resource = 0; resource < guaranteed.length; resource++) {
      if (limitsMasters(resource)) {
        ceiling[resource] = sizes.roundUp(guaranteed[resource] * share, resource);
      }
    }
  }

  private boolean limitsMasters(int resource) {
    return counts(resource) && (defaults.countsVcores || resource == Amounts.MEMORY);
  }

  static double userPartOfMasters(Queue queue, LeafRules leaf, String user, int users) {
    if (leaf.userFactor.value() < 0) {
      return 1;
    }
    double part = Math.max(leaf.userPercent.value() / 100, 1.0 / Math.max(1, users));
    return Math.min(1, part * queue.userWeights.getOrDefault(user, 1.0)) * leaf.userFactor.value();
  }

  @Override
  public int maxRunningApplications(String user) {
    return defaults.runningApplications(user).limit();
  }

  @Override
  public String remedy(
      Limit limit, QueueView queue, String user, Amounts needed, Amounts clusterTotal) {
    return new Remedies(
            allotments(queue, clusterTotal), defaults, sizes, queue.index(), user, needed)
        .of(limit);
  }

  @Override
  public Duration hostWait() {
    return placement.hostWait();
  }

  @Override
  public Duration rackWait() {
    return placement.rackWait();
  }

  @Override
  public boolean packs() {
    return placement.packs();
  }

  @Override
  public void entitle(QueueDemand root, Amounts clusterTotal) {
    Entitlements.give(root, clusterTotal, allotments(root, clusterTotal), preemption);
  }

  @Override
  public Optional<Duration> preemptionGrace() {
    return preemption.enabled() ? Optional.of(preemption.grace()) : Optional.empty();
  }

  @Override
  public Optional<Duration> preemptAfter(
      QueueView leaf, Amounts clusterTotal, Amounts entitlement) {
    Allotments allotments = allotments(leaf, clusterTotal);
    double due =
        preemption.balances()
            ? allotments.steps(entitlement)
            : allotments.steps(allotments.guaranteed[leaf.index()]);
    return allotments.steps(leaf.used()) < due - Allotments.SLACK
        ? Optional.of(preemption.patience())
        : Optional.empty();
  }

  private Allotments allotments(QueueView queue, Amounts clusterTotal) {
    String label = queue.label();
    Allotments known = label.isEmpty() ? unlabelled : labelled.get(label);
    return known != null && known.isFor(clusterTotal) ? known : allot(label, clusterTotal);
  }

  private Allotments allot(String label, Amounts clusterTotal) {
    Allotments fresh = new Allotments(layout, label, clusterTotal, sizes);
    if (label.isEmpty()) {
      unlabelled = fresh;
    } else {
      labelled.put(label, fresh);
    }
    return fresh;
  }
}
