package dev.heddle.core;

import dev.heddle.spi.policy.Limit;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lets applications start, within the limits on how many may run and on what their masters hold.
 * Until then their asks are not served. An application stays admitted across its attempts.
 */
final class Admission {
  /** What holds an application back. For a limit on numbers, only the first amount matters. */
  static final class Blocker {
    final Limit limit;
    final QueueShare queue;
    final long[] used;
    final long[] allowed;

    Blocker(Limit limit, QueueShare queue, long[] used, long[] allowed) {
      this.limit = limit;
      this.queue = queue;
      this.used = used;
      this.allowed = allowed;
    }

    boolean isPersonal() {
      return limit == Limit.USER_MASTERS || limit == Limit.USER_RUNNING_APPLICATIONS;
    }
  }

  private final State state;
  private final Set<Queue> leavesWithWaiters = new LinkedHashSet<>();
  private final Map<String, Integer> runningByUser = new HashMap<>();
  private boolean changed;

  Admission(State state) {
    this.state = state;
  }

  void reconsider() {
    changed = !leavesWithWaiters.isEmpty();
  }

  /** Counts an application that has begun in its queue: as running, or as waiting to. */
  void enter(Application application) {
    if (application.admitted) {
      count(application, 1);
    } else if (application.attempt > 0) {
      application.queue.unadmitted.add(application);
      leavesWithWaiters.add(application.queue);
      changed = true;
    }
  }

  void leave(Application application) {
    Queue queue = application.queue;
    if (application.admitted) {
      count(application, -1);
    } else {
      queue.unadmitted.remove(application);
      if (queue.unadmitted.heads.isEmpty()) {
        leavesWithWaiters.remove(queue);
      }
    }
    reconsider();
  }

  /** Admits all that can be, in order across the leaves. Returns whether it had to look. */
  boolean admitWaiting() {
    if (!changed) {
      return false;
    }
    PriorityQueue<Application> heads = new PriorityQueue<>(Application.ADMISSION_ORDER);
    leavesWithWaiters.forEach(leaf -> heads.add(leaf.unadmitted.heads.first()));
    while (!heads.isEmpty()) {
      Application application = heads.remove();
      Blocker blocker = blockerOf(application);
      state.steps.add(1);
      if (blocker == null) {
        admit(application);
      }
      Application next = application.queue.unadmitted.heads.higher(application);
      // Nothing overtakes an application that waits for its whole queue, or it could wait for ever.
      if (next != null && (blocker == null || blocker.isPersonal())) {
        heads.add(next);
      }
    }
    changed = false;
    return true;
  }

  @Nullable Blocker blockerOf(Application application) {
    QueueShare leaf = application.home.user.leaf;
    String user = application.user;
    int running = runningByUser.getOrDefault(user, 0);
    int allowed =
        state.advice.ask(policy -> policy.maxRunningApplications(user), Integer.MAX_VALUE);
    if (running >= allowed) {
      return tooMany(Limit.USER_RUNNING_APPLICATIONS, leaf, running, allowed);
    }
    for (QueueShare share = leaf; share != null; share = share.parent) {
      Queue queue = share.queue;
      if (queue.running >= queue.spec.maxRunningApplications()) {
        return tooMany(
            Limit.RUNNING_APPLICATIONS, share, queue.running, queue.spec.maxRunningApplications());
      }
    }
    long[] size = application.masterSize;
    if (size == null || leaf.masters.count == 0) {
      return null;
    }
    Totals totals = leaf.partition.totals;
    Vector entitlement = new Vector(state.entitlements.of(leaf));
    leaf.masterCeiling =
        state.advice.ceiling(
            leaf.masterCeiling,
            (policy, out) -> policy.masterCeiling(leaf, totals, entitlement, out));
    Blocker blocker = tooLarge(Limit.MASTERS, leaf, leaf.masters, size, leaf.masterCeiling);
    MasterUse own = application.home.user.masters;
    if (blocker != null || own.count == 0) {
      return blocker;
    }
    int users = leaf.queue.members.size();
    long[] ceiling =
        state.advice.ceiling(
            null, (policy, out) -> policy.userMasterCeiling(leaf, user, users, totals, out));
    return tooLarge(Limit.USER_MASTERS, leaf, own, size, ceiling);
  }

  private static Blocker tooMany(Limit limit, QueueShare queue, int running, int allowed) {
    return new Blocker(limit, queue, new long[] {running}, new long[] {allowed});
  }

  private @Nullable Blocker tooLarge(
      Limit limit, QueueShare leaf, MasterUse use, long[] size, long @Nullable [] ceiling) {
    return ceiling == null
            || Vector.within(Vector.sum(use.amounts, size, 1), ceiling, state.advice.counted)
        ? null
        : new Blocker(limit, leaf, use.amounts, ceiling);
  }

  private void admit(Application application) {
    leave(application);
    application.admitted = true;
    enter(application);
    application.forEachAsk(state.asks::settle);
    state.planner.wake();
    state.listener.applicationAdmitted(application.number);
  }

  private void count(Application application, int sign) {
    for (Queue queue = application.queue; queue != null; queue = queue.parent) {
      queue.running += sign;
    }
    runningByUser.merge(
        application.user, sign, (old, delta) -> old + delta == 0 ? null : old + delta);
    if (application.masterSize != null) {
      UserShare user = application.home.user;
      user.masters.add(application.masterSize, sign);
      user.leaf.masters.add(application.masterSize, sign);
    }
  }
}
