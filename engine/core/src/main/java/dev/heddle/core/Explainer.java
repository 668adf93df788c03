package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;
import static dev.heddle.core.Wording.count;

import dev.heddle.core.Explanation.Cause;
import dev.heddle.spi.policy.Limit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out why one application waits, when asked, by walking up from its first waiting ask. */
final class Explainer {
  private final State state;
  private final AskTable asks;
  private final Wording words;
  private final Application application;
  private final int[] counted;
  private int ask = NONE;

  /** By all its asks together. */
  private long wanted;

  Explainer(State state, Application application) {
    this.state = state;
    this.asks = state.askTable;
    this.words = new Wording(state);
    this.application = application;
    this.counted = state.advice.counted;
  }

  Explanation explain() {
    application.forEachAsk(this::consider);
    boolean unadmitted = !application.admitted && application.attempt > 0;
    if (ask == NONE && !unadmitted) {
      return new Explanation(Cause.NOTHING, "It is not waiting for any container.");
    }
    if (state.nodeTable.size() == 0) {
      return new Explanation(Cause.NO_NODES, "No node has registered.");
    }
    if (unadmitted && (ask == NONE || isSatisfiable(ask))) {
      return admission();
    }
    Explanation found = isSatisfiable(ask) ? held() : unsatisfiable();
    found = found != null ? found : limits();
    found = found != null ? found : gang();
    found = found != null ? found : new NodeSurvey(state, ask).explain();
    return new Explanation(found.cause(), wish() + " " + found.text());
  }

  /** An ask that can never be met is the one to tell of; otherwise, the one served first. */
  private void consider(int candidate) {
    wanted += Math.max(0, asks.count(candidate));
    if (asks.count(candidate) > 0
        && (ask == NONE
            || (isSatisfiable(ask)
                && (!isSatisfiable(candidate) || state.tree.precedes(candidate, ask))))) {
      ask = candidate;
    }
  }

  private boolean isSatisfiable(int which) {
    return state.partitions.couldHold(state.claimOfAsk(which).partition, asks.shape(which));
  }

  private String wish() {
    String size = words.size(state.sizeOfAsk(ask));
    String label = state.claimOfAsk(ask).partition.label;
    String what =
        switch (asks.kind(ask)) {
          case AskTable.MASTER -> "its master's container of " + size;
          case AskTable.GROWTH -> size + " more for a running container";
          case AskTable.GANG -> "a gang of " + count(asks.count(ask), "container") + " of " + size;
          default -> count(asks.count(ask), "container") + " of " + size;
        };
    long others = wanted - asks.count(ask);
    return "It waits for "
        + what
        + (label.isEmpty() ? "" : " on nodes labelled " + label)
        + (others > 0 ? ", and for " + count(others, "other") : "")
        + ".";
  }

  private Explanation unsatisfiable() {
    return new Explanation(Cause.UNSATISFIABLE, new NodeSurvey(state, ask).tooLarge());
  }

  private Explanation admission() {
    Admission.Blocker blocker = state.admission.blockerOf(application);
    if (blocker == null) {
      for (Application earlier : application.queue.unadmitted.heads.headSet(application)) {
        Admission.Blocker theirs = state.admission.blockerOf(earlier);
        if (theirs != null && !theirs.isPersonal()) {
          Explanation ahead = blocked(earlier, theirs);
          return new Explanation(
              ahead.cause(),
              "It starts after application %d, which is held back. %s"
                  .formatted(earlier.number, ahead.text()));
        }
      }
      return new Explanation(Cause.NOTHING, "It is about to start.");
    }
    return blocked(application, blocker);
  }

  private Explanation blocked(Application waiter, Admission.Blocker blocker) {
    String queue = words.queue(blocker.queue);
    long[] size = waiter.masterSize;
    if (size == null || (blocker.limit != Limit.MASTERS && blocker.limit != Limit.USER_MASTERS)) {
      long[] needed = new long[state.types];
      Arrays.fill(needed, blocker.used[0] + 1);
      return new Explanation(
          Cause.RUNNING_APPLICATIONS,
          "%s has %s running, and may have %d.%s"
              .formatted(
                  blocker.isPersonal() ? "User " + waiter.user : "Queue " + queue,
                  count(blocker.used[0], "application"),
                  blocker.allowed[0],
                  words.remedy(blocker.limit, blocker.queue, waiter.user, needed)));
    }
    long[] needed = Vector.sum(blocker.used, size, 1);
    int type = Vector.firstExcess(needed, blocker.allowed, counted);
    return new Explanation(
        Cause.MASTER_SHARE,
        "The masters of %squeue %s may hold %s. They hold %s, and this one needs %s.%s"
            .formatted(
                blocker.isPersonal() ? "user " + waiter.user + " in " : "",
                queue,
                words.amount(type, blocker.allowed[type]),
                words.amount(type, blocker.used[type]),
                words.amount(type, size[type]),
                words.remedy(blocker.limit, blocker.queue, waiter.user, needed)));
  }

  private @Nullable Explanation held() {
    List<String> names = new ArrayList<>();
    int victims = 0;
    boolean preempting = false;
    for (Reservation reservation : state.reservations.of(ask)) {
      names.add(state.nodes.name(reservation.node));
      victims += reservation.victims.size();
      preempting |= reservation.preempting;
    }
    if (names.isEmpty()) {
      return null;
    }
    String where =
        "Node %s%s reserved for it"
            .formatted(
                names.get(0),
                names.size() == 1 ? " is" : " and " + count(names.size() - 1, "other") + " are");
    if (!preempting) {
      return new Explanation(
          Cause.RESERVATION, where + ", and it starts when enough containers have ended.");
    }
    return new Explanation(
        Cause.PREEMPTION,
        victims == 0
            ? where + ", and containers there are being stopped to make room."
            : "%s, where %s of other queues will be preempted after a warning."
                .formatted(where, count(victims, "container")));
  }

  private @Nullable Explanation limits() {
    Claim claim = state.claimOfAsk(ask);
    int atOnce = asks.kind(ask) == AskTable.GANG ? asks.count(ask) - asks.held(ask) : 1;
    long[] size = Vector.sum(new long[state.types], state.sizeOfAsk(ask), atOnce);
    for (QueueShare queue = claim.user.leaf; queue != null; queue = queue.parent) {
      for (int type : counted) {
        if (queue.ceiling != null && size[type] > queue.room(type)) {
          return new Explanation(
              size[type] > queue.ceiling[type] ? Cause.UNSATISFIABLE : Cause.QUEUE_CEILING,
              "Queue %s may hold %s. It holds %s, and this needs %s more.%s"
                  .formatted(
                      words.queue(queue),
                      words.amount(type, queue.ceiling[type]),
                      words.amount(type, queue.get(type)),
                      words.amount(type, size[type]),
                      words.remedy(
                          Limit.CEILING,
                          queue,
                          application.user,
                          Vector.sum(queue.toArray(), size, 1))));
        }
      }
    }
    return userLimit(claim.user, size);
  }

  private @Nullable Explanation userLimit(UserShare user, long[] size) {
    long[] needed = Vector.sum(user.toArray(), size, 1);
    long[] held = user.limitedUse().toArray();
    double share = state.advice.userLimit(user.leaf) * user.weight;
    for (int type : counted) {
      long total = user.leaf.partition.totals.get(type);
      if (total > 0 && held[type] > share * total + 1e-6) {
        return new Explanation(
            Cause.USER_LIMIT,
            "User %s may hold %s in queue %s, which has %s waiting. They hold %s, and this needs %s more.%s"
                .formatted(
                    user.name,
                    words.amount(type, Math.round(share * total)),
                    words.queue(user.leaf),
                    count(user.leaf.activeUsers, "user"),
                    words.amount(type, held[type]),
                    words.amount(type, size[type]),
                    words.remedy(Limit.USER, user.leaf, user.name, needed)));
      }
    }
    return null;
  }

  private @Nullable Explanation gang() {
    if (asks.kind(ask) != AskTable.GANG) {
      return null;
    }
    Partition partition = state.claimOfAsk(ask).partition;
    long places = state.gangs.places(ask, false);
    if (places < asks.count(ask)) {
      return new Explanation(
          Cause.UNSATISFIABLE,
          "The nodes in service could hold only %d of them at once. Ask for fewer, or add nodes."
              .formatted(places));
    }
    places = state.gangs.places(ask, true);
    if (places < asks.count(ask)) {
      return new Explanation(
          Cause.GANG,
          "Beside the masters that run now, the nodes could hold only %d of them at once. Ask for fewer, or wait for other applications to end."
              .formatted(places));
    }
    if (partition.gatherer == ask) {
      return new Explanation(
          Cause.GANG,
          "Room for %d of them is held, and it starts when containers that end have freed the rest."
              .formatted(partition.pledges.size()));
    }
    if (partition.gatherer != NONE) {
      return new Explanation(
          Cause.GANG,
          "They do not all fit now, and the gang of application %d is gathering room first."
              .formatted(asks.application(partition.gatherer)));
    }
    return asks.benched(ask)
        ? new Explanation(
            Cause.GANG,
            "They do not all fit now, and it has let its room go to give others a turn.")
        : null;
  }
}
