package dev.heddle.core;

import dev.heddle.spi.policy.Access;
import dev.heddle.spi.policy.Caller;
import dev.heddle.spi.policy.Limit;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueSpec;
import dev.heddle.spi.policy.Submission;
import java.util.Arrays;
import java.util.Objects;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/** Which queue an application is in: placing it, moving it, and its leaving. */
final class Memberships {
  private final State state;

  Memberships(State state) {
    this.state = state;
  }

  Queue place(Submission submission) {
    String name = state.advice.decide(policy -> policy.place(submission));
    if (!state.queues.knows(name)) {
      QueueSpec root = state.advice.decide(Policy::queues);
      if (grew(root)) {
        state.queues.update(root);
      }
    }
    Queue queue = state.queues.leaf(name);
    checkEntry(queue, submission, submission.user(), null);
    return queue;
  }

  boolean permits(Queue queue, Caller caller, Access access) {
    return state.advice.decide(policy -> policy.permits(queue.path, caller, access));
  }

  void add(int number, String user, Queue queue, int priority, String label) {
    Partition partition =
        state.partitions.requested(queue, label.isEmpty() ? queue.spec.defaultLabel() : label);
    Application application =
        new Application(number, user, queue, priority, new Roster(state.rosterLines));
    application.homePartition = partition.index;
    application.home = newClaim(application, partition);
    state.applications.add(application);
    count(application, 1);
  }

  /** The application's claim on a partition, which is made if need be. */
  Claim claim(Application application, Partition partition) {
    Claim claim = application.findClaim(partition.index);
    return claim != null ? claim : newClaim(application, partition);
  }

  void move(Application application, Queue target, Caller caller) {
    if (target == application.queue) {
      return;
    }
    checkEntry(target, caller, application.user, application.queue);
    application.forEachAsk(
        ask -> state.partitions.requested(target, state.claimOfAsk(ask).partition.label));
    state.partitions.requested(target, application.home.partition.label);

    application.forEachAsk(ask -> state.asks.suspend(state.claimOfAsk(ask), ask));
    IntArrayList leaving = new IntArrayList();
    state.containers.forEach(
        application,
        container -> {
          if (state.containerTable.leaving(container)) {
            leaving.addInt(container);
            state.containers.markLeaving(container, false);
          }
        });
    state.admission.leave(application);
    count(application, -1);
    application.claims.forEach(this::detach);
    application.queue = target;
    for (Claim claim : application.claims) {
      claim.user = userShare(application, claim.partition);
      attach(claim);
    }
    count(application, 1);
    state.admission.enter(application);
    leaving.forEachInt(container -> state.containers.markLeaving(container, true));
    application.forEachAsk(state.asks::settle);
    state.planner.wake();
  }

  void reprioritise(Application application, int priority) {
    state.admission.leave(application);
    application.priority = priority;
    state.admission.enter(application);
    application.claims.forEach(state.tree::publish);
  }

  /** Stops counting an application whose attempt has been ended. */
  void remove(Application application) {
    state.admission.leave(application);
    count(application, -1);
    application.removed = true;
    forgetIfDrained(application);
  }

  /** Forgets an application that has ended, once its last container has gone. */
  void forgetIfDrained(Application application) {
    if (application.removed && application.containers.size() == 0) {
      application.claims.forEach(this::detach);
      application.claims.clear();
      application.containers.close();
      state.applications.remove(application);
    }
  }

  /** An unknown name is usually a slip, which should not cost a renewal of every rank. */
  private boolean grew(QueueSpec root) {
    return !QueueTree.flatten(root).keySet().stream().allMatch(state.queues::knows);
  }

  private void checkEntry(Queue leaf, Caller caller, String user, @Nullable Queue from) {
    if (!permits(leaf, caller, Access.SUBMIT) && !permits(leaf, caller, Access.ADMINISTER)) {
      throw new RefusedException(
          "the access list of queue %s does not let user %s submit to it"
              .formatted(leaf.path, caller.user()));
    }
    for (Queue queue = leaf; queue != null; queue = queue.parent) {
      if (queue.spec.isStopped()) {
        throw new RefusedException(
            "queue %s is stopped, and takes no new applications".formatted(queue.path));
      }
      boolean alreadyCounted = from != null && (from.path + ".").startsWith(queue.path + ".");
      if (!alreadyCounted && queue.applications >= queue.spec.maxApplications()) {
        throw full(Limit.APPLICATIONS, queue, user, "", queue.applications);
      }
    }
    Queue.Member member = leaf.members.get(user);
    int own = member == null ? 0 : member.applications;
    if (own >= leaf.spec.maxApplicationsPerUser()) {
      throw full(Limit.USER_APPLICATIONS, leaf, user, " of user " + user, own);
    }
  }

  private RefusedException full(Limit limit, Queue queue, String user, String whose, int count) {
    long[] needed = new long[state.types];
    Arrays.fill(needed, count + 1L);
    QueueShare share = queue.share(state.partitions.unlabelled);
    return new RefusedException(
        "queue %s has %d applications%s, which is its limit.%s"
            .formatted(
                queue.path, count, whose, new Wording(state).remedy(limit, share, user, needed)));
  }

  private void count(Application application, int sign) {
    if (application.queue.applications == (sign > 0 ? 0 : 1)) {
      state.entitlements.invalidate();
    }
    for (Queue queue = application.queue; queue != null; queue = queue.parent) {
      queue.applications += sign;
    }
    member(application).applications += sign;
  }

  private Queue.Member member(Application application) {
    return Objects.requireNonNull(application.queue.members.get(application.user));
  }

  private Claim newClaim(Application application, Partition partition) {
    Claim claim = new Claim(application, userShare(application, partition), state.steps);
    application.claims.add(claim);
    attach(claim);
    return claim;
  }

  private UserShare userShare(Application application, Partition partition) {
    Queue queue = application.queue;
    Queue.Member member = queue.members.computeIfAbsent(application.user, u -> new Queue.Member());
    UserShare user = member.shares.get(partition);
    if (user == null) {
      QueueShare leaf = queue.share(partition);
      double weight = state.advice.userWeight(queue, application.user);
      user = new UserShare(application.user, leaf, weight, state.steps);
      member.shares.put(partition, user);
      leaf.adopt(user);
    }
    return user;
  }

  private void attach(Claim claim) {
    claim.user.adopt(claim);
    claim.user.claims++;
    claim.chargeAncestors(claim.toArray(), 1);
    state.tree.publish(claim);
  }

  /** The claim has no ask that waits. */
  private void detach(Claim claim) {
    state.tree.flush();
    UserShare user = claim.user;
    claim.chargeAncestors(claim.toArray(), -1);
    user.disown(claim);
    state.tree.publish(user);
    if (--user.claims == 0) {
      user.leaf.disown(user);
      Queue.Member member = member(claim.application);
      member.shares.remove(claim.partition);
      if (member.shares.isEmpty()) {
        user.leaf.queue.members.remove(user.name);
        // Each remaining user's part of the masters' share has grown.
        state.admission.reconsider();
      }
    }
  }
}
