package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Who waits for what, in the policy's order: queue, user, application, ask. Each entry shows its
 * parent the shapes that wait below it and that its limit allows. A limit therefore blocks or frees
 * a whole subtree by changing one mask, and an entry with nothing to show is not even ranked.
 */
final class DemandTree {
  /** Keeps rounding from blocking a user who is exactly at the limit. */
  private static final double LOAD_SLACK = 1 - 1e-12;

  private final State state;
  private final Advice advice;
  private final Shapes shapes;
  private final AskTable asks;
  private final long[] mask = new long[Shapes.MAX_WORDS];
  private final long[] filter = new long[Shapes.MAX_WORDS];
  private final List<UserShare> reranked = new ArrayList<>();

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

  /** Brings the ranks and masks from a claim to the root up to date. */
  void publish(Claim claim) {
    UserShare user = claim.user;
    if (claim.contending > 0 && claim.children.union(mask, shapes.words())) {
      advice.rank(claim);
      show(claim, user);
    } else {
      user.hide(claim);
    }
    publish(user);
  }

  void publish(UserShare user) {
    QueueShare leaf = user.leaf;
    user.recountShare(advice.counted);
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
        advice.rank(queue);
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
      while (!queue.leaf) {
        int slot = queue.children.best(filter);
        queue.children.narrow(slot, filter, words);
        queue = (QueueShare) queue.child(slot);
      }
      UserShare user = (UserShare) queue.child(queue.children.slots() == 1 ? 0 : bestUser(queue));
      if (user.load <= queue.userLimit) {
        Entry claim = user.child(user.children.best(filter));
        return claim.children.value(claim.children.best(filter));
      }
      // Others have lowered the limit since this user was last looked at.
      publish(user);
    }
    return NONE;
  }

  /** Whether the user's limit and every ceiling allow the claim one more container. */
  boolean allows(Claim claim, long[] size) {
    return !isOverLimit(claim.user) && underCeilings(claim, size);
  }

  boolean isOverLimit(UserShare user) {
    return loadOf(user) > advice.userLimit(user.leaf);
  }

  boolean underCeilings(Claim claim, long[] size) {
    for (QueueShare queue = claim.user.leaf; queue != null; queue = queue.parent) {
      for (int type = 0; queue.ceiling != null && type < size.length; type++) {
        if (size[type] > queue.room(type)) {
          return false;
        }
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
    QueueShare left = claim.user.leaf;
    QueueShare right = other.user.leaf;
    if (left == right || advice.failed) {
      return outranks(claim, other);
    }
    while (left.parent != right.parent) {
      if (left.queue.depth >= right.queue.depth) {
        left = Objects.requireNonNull(left.parent);
      } else {
        right = Objects.requireNonNull(right.parent);
      }
    }
    return outranks(left, right);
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
    } else {
      advice.rank((QueueShare) entry);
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
      advice.rankAsBestChild(user);
      leaf.children.rerank(user.slot, advice.major, advice.minor);
    }
    return slot;
  }

  private void showUser(UserShare user) {
    QueueShare leaf = user.leaf;
    if (!user.children.union(mask, shapes.words())) {
      leaf.hide(user);
      return;
    }
    user.load = user.hasPledges() ? loadOf(user) : user.share * LOAD_SLACK / user.weight;
    if (user.load > leaf.userLimit) {
      user.blocked = true;
      leaf.blockedUsers.add(user);
      leaf.hide(user);
      return;
    }
    // A leaf's only user has no one to be ranked against.
    if (leaf.children.slots() > 1 || advice.failed) {
      advice.rankAsBestChild(user);
    }
    show(user, leaf);
  }

  private double loadOf(UserShare user) {
    Totals totals = user.leaf.partition.totals;
    return totals.dominantShare(user.limitedUse(), advice.counted) * LOAD_SLACK / user.weight;
  }

  private void show(Entry entry, Branch parent) {
    entry.shown = true;
    parent.children.set(entry.slot, advice.major, advice.minor, mask, 0, shapes.words());
  }

  /** Copies out what waits under a queue and fits its ceiling, if anything does. */
  private boolean grantableShapes(QueueShare queue, long[] out) {
    int words = shapes.words();
    if (!queue.children.union(out, words)) {
      return false;
    }
    if (queue.ceiling == null) {
      return true;
    }
    for (int type : advice.counted) {
      shapes.restrict(out, type, queue.room(type));
    }
    long any = out[0];
    for (int word = 1; word < words; word++) {
      any |= out[word];
    }
    return any != 0;
  }
}
