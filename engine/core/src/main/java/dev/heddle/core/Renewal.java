package dev.heddle.core;

import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Asks again for every ceiling and rank when the totals or the policy have changed, an entry at a
 * time. Nothing is granted until it is through.
 */
final class Renewal {
  private final State state;
  private final List<Application> staleApplications = new ArrayList<>();
  private boolean invalid;
  private int staleQueues;

  Renewal(State state) {
    this.state = state;
  }

  void invalidate() {
    invalid = true;
  }

  long nextDeadline() {
    long deadline = Timeouts.NEVER;
    for (Partition partition : state.partitions.all) {
      deadline = Math.min(deadline, partition.totals.refreezeAt());
    }
    return deadline;
  }

  void refreezeIfDue() {
    for (Partition partition : state.partitions.all) {
      if (partition.totals.refreezeAt() <= state.timers.now()) {
        partition.totals.refreeze();
        invalid = true;
      }
    }
  }

  /** Puts another policy in charge, or refuses it and changes nothing. */
  void replace(Policy next) {
    QueueSpec root = Advice.decide(next, this::vet);
    Advice.decide(
        next,
        policy -> {
          state.advice.install(policy);
          return true;
        });
    state.queues.update(root);
    // What was planned under the old entitlements may break the laws under the new.
    state.reservations.dropAll();
  }

  /** Renews one entry that is out of date. Returns false if none was. */
  boolean renewOne() {
    if (invalid) {
      invalid = false;
      staleQueues = state.queues.all.size();
      staleApplications.clear();
      staleApplications.addAll(state.applications.all());
      state.entitlements.invalidate();
      state.admission.reconsider();
      state.planner.wake();
    }
    if (staleQueues > 0) {
      state.queues.all.get(--staleQueues).shares.forEach(this::renew);
    } else if (!staleApplications.isEmpty()) {
      staleApplications.remove(staleApplications.size() - 1).claims.forEach(this::renew);
    } else {
      return false;
    }
    state.steps.add(1);
    return true;
  }

  private QueueSpec vet(Policy next) {
    if (!Arrays.equals(state.advice.countedBy(next), state.advice.counted)) {
      throw new RefusedException("which resources count can change only with a restart");
    }
    for (Queue stranded : state.queues.strandedBy(QueueTree.flatten(next.queues()))) {
      next.reopen(stranded.path);
    }
    QueueSpec root = next.queues();
    state.queues.check(QueueTree.flatten(root));
    return root;
  }

  private void renew(QueueShare queue) {
    queue.ranked = false;
    queue.ceiling =
        state.advice.ceiling(
            queue.ceiling, (policy, out) -> policy.ceiling(queue, queue.partition.totals, out));
    state.tree.publish(queue);
  }

  private void renew(Claim claim) {
    UserShare user = claim.user;
    user.recountShare();
    if (!state.advice.failed) {
      user.reweigh(state.advice.userWeight(user.leaf.queue, user.name));
    }
    state.tree.publish(claim);
  }
}
