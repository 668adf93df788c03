package dev.heddle.policies.fair;

import dev.heddle.policies.Values;
import dev.heddle.spi.policy.Access;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.ApplicationView;
import dev.heddle.spi.policy.Caller;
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
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Shares the cluster by weight, after minimum shares, as Hadoop's fair scheduler does. */
final class FairPolicy implements Policy {
  private final Allocations allocations;
  private final FairOptions options;
  private final Remedies remedies;

  /** Labels whose nodes were, at the last sharing out, too idle for preemption. */
  private final Set<String> quietLabels = new HashSet<>();

  /** What each leaf's AM share was last a fraction of. Only remedies read it. */
  private final Map<Part, long[]> masterBases = new HashMap<>();

  private FairQueue[] queues = {};
  private Ranking[] rankings = {};

  private record Part(String path, String label) {}

  FairPolicy(Allocations allocations, FairOptions options) {
    this.allocations = allocations;
    this.options = options;
    this.remedies = new Remedies(allocations, options.resources());
  }

  @Override
  public QueueSpec queues() {
    Layout layout = new Layout(allocations.tree().root, options.resources().size());
    queues = layout.queues;
    rankings = layout.rankings;
    return layout.root;
  }

  @Override
  public String place(Submission submission) {
    QueueTree tree = allocations.tree();
    for (PlacementRule rule : allocations.rules()) {
      if (rule.kind() == PlacementRule.Kind.REJECT) {
        break;
      }
      Optional<String> chosen = rule.choose(submission, tree);
      if (chosen.isPresent()) {
        String path = chosen.get();
        // The scheduler checks too, but by then a stranger would have left a queue behind.
        if (tree.find(path).isEmpty() && !permits(path, submission, Access.SUBMIT)) {
          throw new RejectedException(
              "the user %s may not submit to %s: see <aclSubmitApps> of %s and above"
                  .formatted(
                      Values.quote(submission.user()),
                      Values.quote(path),
                      tree.nearest(path).path));
        }
        tree.open(path);
        return path;
      }
    }
    throw new RejectedException(
        "<queuePlacementPolicy> has no queue for the user "
            + Values.quote(submission.user())
            + PlacementRule.named(submission)
                .map(PlacementRule::fullPath)
                .map(
                    path ->
                        tree.declares(path)
                            ? ", and no rule lets " + path + " be chosen by name"
                            : ", and " + Values.quote(path) + " is not declared")
                .orElse("; name one by its full path"));
  }

  @Override
  public boolean reopen(String path) {
    QueueTree tree = allocations.tree();
    try {
      if (allocations.rules().stream().noneMatch(rule -> rule.couldChoose(path, tree))) {
        return false;
      }
      tree.open(path);
      return true;
    } catch (RejectedException e) {
      return false;
    }
  }

  @Override
  public int priority(String path, Caller caller, int requested) {
    return Math.min(requested, options.maxPriority());
  }

  /** Hadoop's fair scheduler checks submissions whether or not {@code yarn.acl.enable} is set. */
  @Override
  public boolean permits(String path, Caller caller, Access access) {
    if (access == Access.ADMINISTER && !options.guardsAdministration()) {
      return true;
    }
    for (FairQueue queue = allocations.tree().nearest(path); queue != null; queue = queue.parent) {
      if (queue.administrators.allows(caller)
          || (access == Access.SUBMIT && queue.submitters.allows(caller))) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void rankQueue(QueueView queue, Amounts clusterTotal, Rank rank) {
    rankings[queue.index()].rankQueue(queue.used(), clusterTotal, rank);
  }

  @Override
  public void rankApplication(ApplicationView application, Amounts clusterTotal, Rank rank) {
    rankings[application.queue().index()].rankApplication(application, clusterTotal, rank);
  }

  @Override
  public void ceiling(QueueView queue, Amounts clusterTotal, long[] ceiling) {
    for (int resource = 0; resource < ceiling.length; resource++) {
      ceiling[resource] = queues[queue.index()].ceiling(resource, clusterTotal);
    }
  }

  @Override
  public void masterCeiling(
      QueueView leaf, Amounts clusterTotal, Amounts entitlement, long[] ceiling) {
    FairQueue queue = queues[leaf.index()];
    double share = queue.masterShare.value();
    if (Double.isInfinite(share)) {
      return;
    }
    long[] base = new long[ceiling.length];
    for (int resource = 0; resource < ceiling.length; resource++) {
      // A leaf has no fair share until the tick after its first application arrives.
      base[resource] =
          entitlement.get(resource) > 0
              ? entitlement.get(resource)
              : Math.min(clusterTotal.get(resource), queue.ceiling(resource, clusterTotal));
      ceiling[resource] = (long) Math.ceil(base[resource] * share - Quota.ROUNDING_SLACK);
    }
    masterBases.put(new Part(queue.path, leaf.label()), base);
  }

  @Override
  public int maxRunningApplications(String user) {
    return allocations.running(user).value();
  }

  @Override
  public String remedy(
      Limit limit, QueueView queue, String user, Amounts needed, Amounts clusterTotal) {
    long[] base = masterBases.getOrDefault(new Part(queue.path(), queue.label()), new long[0]);
    return remedies.of(limit, queues[queue.index()], user, needed, clusterTotal, base);
  }

  @Override
  public Duration hostWait() {
    return options.placement().hostWait();
  }

  @Override
  public Duration rackWait() {
    return options.placement().rackWait();
  }

  @Override
  public boolean packs() {
    return options.placement().packs();
  }

  @Override
  public void entitle(QueueDemand root, Amounts clusterTotal) {
    FairShares.entitle(queues, root, clusterTotal);
    if (isBusy(root.used(), clusterTotal)) {
      quietLabels.remove(root.label());
    } else {
      quietLabels.add(root.label());
    }
  }

  private boolean isBusy(Amounts used, Amounts total) {
    for (int resource = 0; resource < total.size(); resource++) {
      if (total.get(resource) > 0
          && (double) used.get(resource) / total.get(resource) > options.busyThreshold()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public Optional<Duration> preemptionGrace() {
    return options.preemptionGrace();
  }

  @Override
  public Optional<Duration> preemptAfter(
      QueueView leaf, Amounts clusterTotal, Amounts entitlement) {
    FairQueue queue = queues[leaf.index()];
    Starvation rules = queue.starvation;
    boolean belowMinimum = false;
    double held = 0;
    int shared = queue.competesByDominantShare() ? clusterTotal.size() : 1;
    for (int resource = 0; resource < shared; resource++) {
      long used = leaf.used().get(resource);
      belowMinimum |= used < queue.minimum.of(resource, clusterTotal);
      held = Math.max(held, used == 0 ? 0 : (double) used / entitlement.get(resource));
    }
    Duration wait = belowMinimum ? rules.minShareTimeout() : Fields.NEVER;
    if (held < rules.threshold() && rules.fairShareTimeout().compareTo(wait) < 0) {
      wait = rules.fairShareTimeout();
    }
    return wait.equals(Fields.NEVER) || quietLabels.contains(leaf.label())
        ? Optional.empty()
        : Optional.of(wait);
  }
}
