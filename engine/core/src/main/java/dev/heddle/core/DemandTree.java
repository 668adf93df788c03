package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Who waits for what, in the policy's order: queue, user, application, ask. Each entry shows its
 * parent the shapes that wait below it and that its limit allows. A limit therefore blocks or frees
 * a whole subtree by changing one mask, and an entry is ranked only when it has something to show
 * and a rival.
 */
final class DemandTree {
  private final State state;
  private final Advice advice;
  private final Shapes shapes;
  private final AskTable asks;
  private final long[] mask = new long[Shapes.MAX_WORDS];
  private final long[] filter = new long[Shapes.MAX_WORDS];
  private final List<UserShare> reranked = new ArrayList<>();

  /** A claim whose publishing has been put off. */
  private @Nullable Claim pending;

  // What the last search found.
  private @Nullable Claim winner;
  private boolean unopposed;

  DemandTree(State state) {
    this.state = state;
    this.advice = state.advice;
    this.shapes = state.shapes;
    this.asks = state.askTable;
  }

  /** Enters an ask among its claim's; follow with {@link #publish}. */
  void contend(Claim claim, int ask) {
    int words = shapes.words();
    int shape = asks.shape(ask);
    for (int word = 1; word < words; word++) {
      mask[word] = 0;
    }
    mask[0] = 0;
    mask[shape >> 6] = 1L << shape;
    claim.children.set(asks.slot(ask), asks.priority(ask), asks.requestId(ask), mask, 0, words);
  }

  /** As {@link #publish(Claim)}, but a run of changes to one claim costs one walk of the tree. */
  void publishSoon(Claim claim) {
    if (pending != claim) {
      flush();
      pending = claim;
    }
  }

  void flush() {
    Claim claim = pending;
    if (claim != null) {
      pending = null;
      publish(claim);
    }
  }

  /** Brings the ranks and masks from a claim to the root up to date. */
  void publish(Claim claim) {
    UserShare user = claim.user;
    if (claim.contenders > 0 && claim.children.union(mask, shapes.words())) {
      show(claim, user);
    } else {
      user.hide(claim);
    }
    publish(user);
  }

  void publish(UserShare user) {
    QueueShare leaf = user.leaf;
    if (user.blocked) {
      leaf.blockedUsers.remove(user);
      user.blocked = false;
    }
    if (leaf.activeUsers > 0) {
      // The limit rises when others are served or go idle, so any change may free someone.
      leaf.userLimit = advice.userLimit(leaf);
      showUser(user);
      while (!leaf.blockedUsers.isEmpty() && leaf.blockedUsers.peek().load <= leaf.userLimit) {
        UserShare freed = leaf.blockedUsers.remove();
        freed.blocked = false;
        showUser(freed);
      }
    } else {
      leaf.hide(user);
    }
    publish(leaf);
  }

  void publish(QueueShare queue) {
    for (QueueShare parent = queue.parent; parent != null; queue = parent, parent = queue.parent) {
      if (grantableShapes(queue, mask)) {
        show(queue, parent);
      } else {
        parent.hide(queue);
      }
    }
  }

  /**
   * The best-ranked ask in or below a queue whose shape is among these and whose limits from there
   * down allow it, or {@code NONE}. The queue's own ceiling may be left out.
   */
  int best(QueueShare top, long[] wanted, boolean ownCeiling) {
    flush();
    int words = shapes.words();
    while (ownCeiling ? grantableShapes(top, filter) : top.children.union(filter, words)) {
      long any = filter[0] &= wanted[0];
      for (int word = 1; word < words; word++) {
        any |= filter[word] &= wanted[word];
      }
      if (any == 0) {
        break;
      }
      QueueShare queue = top;
      int most = queue.contenders;
      while (!queue.leaf) {
        int slot = queue.children.best(filter);
        queue.children.narrow(slot, filter, words);
        queue = (QueueShare) queue.child(slot);
        most = Math.max(most, queue.contenders);
      }
      UserShare user =
          (UserShare)
              queue.child(queue.contenders == 1 ? queue.children.best(filter) : bestUser(queue));
      if (user.load <= queue.userLimit) {
        unopposed = most == 1 && user.contenders == 1 && queue.blockedUsers.isEmpty();
        Claim claim = (Claim) user.child(user.children.best(filter));
        winner = claim;
        return claim.children.value(claim.children.best(filter));
      }
      // Others have lowered the limit since this user was last looked at.
      publish(user);
    }
    return NONE;
  }

  /** The claim of the ask that {@link #best} has just returned. */
  Claim winner() {
    return Objects.requireNonNull(winner);
  }

  /** Whether the last {@link #best} found no rival, not even a user whom a grant might free. */
  boolean wasUnopposed() {
    return unopposed;
  }

  /** Whether the user's limit and every ceiling allow the claim one more container. */
  boolean allows(Claim claim, long[] size) {
    return !isOverLimit(claim.user) && underCeilings(claim, size);
  }

  boolean isOverLimit(UserShare user) {
    return user.currentLoad() > advice.userLimit(user.leaf);
  }

  boolean underCeilings(Claim claim, long[] size) {
    return underCeilings(claim.user.leaf, size);
  }

  boolean underCeilings(QueueShare leaf, long[] size) {
    for (QueueShare queue = leaf; queue != null; queue = queue.parent) {
      if (!queue.hasRoomFor(size)) {
        return false;
      }
    }
    return true;
  }

  /** Whether one ask would be served before another. Neither need be in the tree. */
  boolean precedes(int ask, int other) {
    return precedes(ask, state.claimOfAsk(other), asks.priority(other), asks.requestId(other));
  }

  boolean precedes(int ask, Claim other, int otherPriority, long otherRequestId) {
    Claim claim = state.claimOfAsk(ask);
    if (claim == other) {
      return asks.priority(ask) != otherPriority
          ? asks.priority(ask) < otherPriority
          : asks.requestId(ask) < otherRequestId;
    }
    if (claim.partition != other.partition) {
      return claim.partition.index > other.partition.index;
    }
    if (claim.user.leaf == other.user.leaf || advice.failed) {
      return outranks(claim, other);
    }
    return precedes(claim.user.leaf, other.user.leaf);
  }

  /** Whether all asks of one leaf would be served before all of another. */
  boolean whollyPrecedes(QueueShare leaf, QueueShare other) {
    if (leaf.partition != other.partition) {
      return leaf.partition.index > other.partition.index;
    }
    return leaf != other && !advice.failed && precedes(leaf, other);
  }

  private boolean precedes(QueueShare leaf, QueueShare other) {
    QueueShare left = leaf;
    QueueShare right = other;
    while (left.parent != right.parent) {
      if (left.depth >= right.depth) {
        left = Objects.requireNonNull(left.parent);
      } else {
        right = Objects.requireNonNull(right.parent);
      }
    }
    if (!left.ranked || !right.ranked || (left.major == right.major && left.minor == right.minor)) {
      return outranks(left, right);
    }
    return left.major != right.major ? left.major < right.major : left.minor < right.minor;
  }

  private boolean outranks(Entry left, Entry right) {
    rank(left);
    long major = advice.major;
    long minor = advice.minor;
    rank(right);
    if (major != advice.major) {
      return major < advice.major;
    }
    return minor != advice.minor ? minor < advice.minor : left.slot < right.slot;
  }

  private void rank(Entry entry) {
    if (entry instanceof Claim claim) {
      advice.rank(claim);
    } else if (entry instanceof QueueShare queue && !advice.failed) {
      advice.rank(queue);
    } else {
      rankAsBestChild((Branch) entry);
    }
  }

  private void rankAsBestChild(Branch branch) {
    catchUp(branch);
    int best = branch.children.best(null);
    if (best == NONE) {
      advice.set(Long.MAX_VALUE, Long.MAX_VALUE);
    } else {
      advice.set(branch.children.major(best), branch.children.minor(best));
    }
  }

  /** Ranks the child that has so far had no rival. */
  private void catchUp(Branch parent) {
    int slot = parent.unranked;
    if (slot != NONE) {
      parent.unranked = NONE;
      rank(parent.child(slot));
      parent.children.rerank(slot, advice.major, advice.minor);
    }
  }

  /**
   * A user is shown with the rank of their best application, which may have none of the shapes
   * sought. So the leader is given the rank of the best that has, until one leads with that.
   */
  private int bestUser(QueueShare leaf) {
    int slot;
    boolean demoted;
    do {
      slot = leaf.children.best(filter);
      UserShare user = (UserShare) leaf.child(slot);
      int claim = user.children.best(filter);
      demoted = leaf.children.rerank(slot, user.children.major(claim), user.children.minor(claim));
      if (demoted) {
        reranked.add(user);
      }
    } while (demoted);
    while (!reranked.isEmpty()) {
      UserShare user = reranked.remove(reranked.size() - 1);
      rankAsBestChild(user);
      leaf.children.rerank(user.slot, advice.major, advice.minor);
    }
    return slot;
  }

  private void showUser(UserShare user) {
    QueueShare leaf = user.leaf;
    if (user.contenders == 0 || !user.children.union(mask, shapes.words())) {
      leaf.hide(user);
      return;
    }
    user.load = user.currentLoad();
    if (user.load > leaf.userLimit) {
      user.blocked = true;
      leaf.blockedUsers.add(user);
      leaf.hide(user);
      return;
    }
    show(user, leaf);
  }

  private void show(Entry entry, Branch parent) {
    if (!entry.shown) {
      catchUp(parent);
      entry.shown = true;
      parent.contenders++;
    }
    if (parent.contenders == 1) {
      parent.unranked = entry.slot;
    } else {
      rank(entry);
    }
    parent.children.set(entry.slot, advice.major, advice.minor, mask, 0, shapes.words());
  }

  /** Copies out what waits under a queue and fits its ceiling, if anything does. */
  private boolean grantableShapes(QueueShare queue, long[] out) {
    int words = shapes.words();
    if (queue.contenders == 0 || !queue.children.union(out, words)) {
      return false;
    }
    if (queue.ceiling == null) {
      return true;
    }
    shapes.restrict(out, Vector.MEMORY, queue.room(Vector.MEMORY));
    shapes.restrict(out, Vector.VCORES, queue.room(Vector.VCORES));
    for (int type : advice.countedOthers) {
      shapes.restrict(out, type, queue.room(type));
    }
    long any = out[0];
    for (int word = 1; word < words; word++) {
      any |= out[word];
    }
    return any != 0;
  }
}
