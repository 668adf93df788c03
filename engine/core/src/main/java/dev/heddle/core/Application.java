package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntConsumer;
import org.agrona.collections.IntHashSet;
import org.agrona.collections.Long2LongHashMap;
import org.jspecify.annotations.Nullable;

/** An application and its current attempt. */
final class Application {
  static final Comparator<Application> ADMISSION_ORDER =
      Comparator.<Application>comparingLong(application -> -(long) application.priority)
          .thenComparingInt(application -> application.number);

  final int number;
  final String user;
  final Notices notices = new Notices();
  final Roster containers;
  Queue queue;
  int priority;

  /** The claim of requests that name no label. */
  @SuppressWarnings("NullAway.Init") // Set as it joins its first queue.
  Claim home;

  int homePartition;

  /** All its claims. */
  final List<Claim> claims = new ArrayList<>(1);

  /**
   * Its containers by {@link ContainerTable#keyOf}. Made when its master first names one: nodes
   * find theirs among their {@link Residents}, which spares most applications the cache misses.
   */
  @Nullable Long2LongHashMap containersByKey;

  /** The latest attempt's number, or 0. */
  int attempt;

  boolean attemptRunning;
  boolean admitted;

  /** Set when it has ended but nodes have yet to confirm that its containers are gone. */
  boolean removed;

  boolean announced;
  long lastSequence;
  int masterAsk = NONE;

  /** Of its first master, which is what admission charges it for; null if that is unmanaged. */
  long @Nullable [] masterSize;

  /** Towards {@link Limits#ROWS_PER_APPLICATION}. */
  int rows;

  long masterLastHeard;
  Timers.@Nullable Timer masterTimer;
  Timers.@Nullable Timer avoidanceTimer;

  /** Location ids. */
  @Nullable IntHashSet blacklist;

  /** The nodes on which its earlier masters ran. */
  @Nullable IntHashSet formerMasterNodes;

  /** Whether its master's ask keeps off those nodes. */
  boolean avoiding;

  Application(int number, String user, Queue queue, int priority, Roster containers) {
    this.number = number;
    this.user = user;
    this.queue = queue;
    this.priority = priority;
    this.containers = containers;
  }

  @Nullable Claim findClaim(int partition) {
    if (homePartition == partition) {
      return home;
    }
    for (int i = 1; i < claims.size(); i++) {
      if (claims.get(i).partition.index == partition) {
        return claims.get(i);
      }
    }
    return null;
  }

  Claim claim(int partition) {
    Claim claim = findClaim(partition);
    if (claim == null) {
      throw new IllegalStateException("application " + number + " has no claim there");
    }
    return claim;
  }

  void forEachAsk(IntConsumer visitor) {
    for (int i = 0; i < claims.size(); i++) {
      claims.get(i).forEachAsk(visitor);
    }
  }
}
