package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.Rank;
import java.util.Arrays;
import java.util.Objects;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Who waits for what, in the policy's order: queue, application, ask. Each entry shows its parent
 * the shapes that wait below it and fit under its ceiling. A limit therefore blocks or frees a
 * whole subtree by changing one mask, and an entry with nothing to show is not even ranked.
 */
final class DemandTree {
  private static final class RankHolder implements Rank {
    long major;
    long minor;

    @Override
    public void set(long major, long minor) {
      this.major = major;
      this.minor = minor;
    }
  }

  final QueueTree queues;
  private final Int2ObjectHashMap<Application> applications = new Int2ObjectHashMap<>();
  private final Policy policy;
  private final Totals totals;
  private final Shapes shapes;
  private final AskTable asks;
  private final Steps steps;
  private final RankHolder rank = new RankHolder();
  private final long[] mask = new long[Shapes.MAX_WORDS];

  /** After a refreeze, how many queues are still to be revisited, and the slot reached in one. */
  private int staleQueues;

  private int staleSlot;

  DemandTree(Policy policy, Totals totals, Shapes shapes, AskTable asks, Steps steps) {
    this.queues = new QueueTree(policy.queues(), totals.size(), steps);
    this.policy = policy;
    this.totals = totals;
    this.shapes = shapes;
    this.asks = asks;
    this.steps = steps;
    invalidate();
  }

  @Nullable Application find(int number) {
    return applications.get(number);
  }

  /** The application that a row names, which outlives its rows. */
  Application application(int number) {
    return Objects.requireNonNull(applications.get(number));
  }

  int applicationCount() {
    return applications.size();
  }

  void add(int number, Queue queue, int priority) {
    Application application = new Application(number, queue, priority, steps);
    queue.adopt(application);
    applications.put(number, application);
  }

  /** Forgets an application that has ended, once its last container has gone. */
  void removeIfDrained(Application application) {
    if (application.removed && application.containers.isEmpty()) {
      application.queue().disown(application);
      applications.remove(application.number());
    }
  }

  /** Enters an ask among its application's; follow with {@link #publish}. */
  void contend(Application application, int ask) {
    int words = shapes.words();
    int shape = asks.shape(ask);
    for (int word = 1; word < words; word++) {
      mask[word] = 0;
    }
    mask[0] = 0;
    mask[shape >> 6] = 1L << shape;
    application.children.set(
        asks.slot(ask), asks.priority(ask), asks.requestId(ask), mask, 0, words);
  }

  /** Adds to what an application and its queues hold; follow with {@link #publish}. */
  void charge(Application application, int type, long amount) {
    for (Entry entry = application; entry != null; entry = entry.parent) {
      entry.used[type] += amount;
    }
  }

  /** Brings the ranks and masks from an entry to the root up to date. */
  void publish(Entry entry) {
    for (Queue parent = entry.parent; parent != null; entry = parent, parent = entry.parent) {
      if (grantableShapes(entry)) {
        entry.rank(policy, totals, rank);
        parent.children.set(entry.slot, rank.major, rank.minor, mask, 0, shapes.words());
      } else {
        parent.children.clear(entry.slot);
      }
    }
  }

  /** The best-ranked ask whose limits allow it and whose shape is among these, or {@code NONE}. */
  int best(long[] placeable) {
    Entry entry = queues.root;
    int words = shapes.words();
    if (!grantableShapes(entry)) {
      return NONE;
    }
    long any = 0;
    for (int word = 0; word < words; word++) {
      mask[word] &= placeable[word];
      any |= mask[word];
    }
    if (any == 0) {
      return NONE;
    }
    while (entry instanceof Queue queue) {
      entry = Objects.requireNonNull(queue.child(queue.children.best(mask, words)));
    }
    return entry.children.value(entry.children.best(mask, words));
  }

  /** Whether a container of this size would keep the application under every ceiling. */
  boolean allows(Application application, long[] size) {
    for (Entry entry = application; entry != null; entry = entry.parent) {
      for (int type = 0; entry.ceiling != null && type < size.length; type++) {
        if (size[type] > entry.room(type)) {
          return false;
        }
      }
    }
    return true;
  }

  /** Whether one ask would be served before another. Neither need be in the tree. */
  boolean precedes(int ask, int other) {
    Entry left = application(asks.application(ask));
    Entry right = application(asks.application(other));
    if (left == right) {
      return asks.priority(ask) != asks.priority(other)
          ? asks.priority(ask) < asks.priority(other)
          : asks.requestId(ask) < asks.requestId(other);
    }
    while (left.parent != right.parent) {
      if (left.depth >= right.depth) {
        left = Objects.requireNonNull(left.parent);
      } else {
        right = Objects.requireNonNull(right.parent);
      }
    }
    left.rank(policy, totals, rank);
    long major = rank.major;
    long minor = rank.minor;
    right.rank(policy, totals, rank);
    if (major != rank.major) {
      return major < rank.major;
    }
    return minor != rank.minor ? minor < rank.minor : left.slot < right.slot;
  }

  /** Marks every rank and ceiling as out of date. */
  void invalidate() {
    staleQueues = queues.all.size();
    staleSlot = 0;
  }

  /** Renews one entry that is out of date. Returns false if none was. */
  boolean renewOne() {
    if (staleQueues == 0) {
      return false;
    }
    steps.add(1);
    Queue queue = queues.all.get(staleQueues - 1);
    if (queue.leaf && staleSlot < queue.children.slots()) {
      Entry application = queue.child(staleSlot++);
      if (application != null) {
        publish(application);
      }
    } else {
      renewCeiling(queue);
      publish(queue);
      staleQueues--;
      staleSlot = 0;
    }
    return true;
  }

  private void renewCeiling(Queue queue) {
    long[] ceiling = new long[totals.size()];
    Arrays.fill(ceiling, Long.MAX_VALUE);
    policy.ceiling(queue, totals, ceiling);
    boolean limited = false;
    for (int type = 0; type < ceiling.length; type++) {
      ceiling[type] = Math.max(0, ceiling[type]);
      limited |= ceiling[type] != Long.MAX_VALUE;
    }
    // A copy, so that a policy that keeps the array cannot move a limit unseen.
    queue.ceiling = limited ? ceiling.clone() : null;
  }

  /** Leaves in {@link #mask} what waits under an entry and fits its ceiling, if anything does. */
  private boolean grantableShapes(Entry entry) {
    int words = shapes.words();
    if (!entry.children.union(mask, words)) {
      return false;
    }
    if (entry.ceiling == null) {
      return true;
    }
    for (int type = 0; type < entry.used.length; type++) {
      shapes.restrict(mask, type, entry.room(type));
    }
    long any = mask[0];
    for (int word = 1; word < words; word++) {
      any |= mask[word];
    }
    return any != 0;
  }
}
