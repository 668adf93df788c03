package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.ApplicationView;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.Rank;
import java.util.Objects;
import org.agrona.collections.IntHashSet;
import org.agrona.collections.Long2LongHashMap;
import org.jspecify.annotations.Nullable;

/** An application and its current attempt. Its children are its asks. */
final class Application extends Entry implements ApplicationView {
  private final int number;
  private final int priority;

  /** Rows by {@link ContainerTable#keyOf}, earlier attempts' included until they are gone. */
  final Long2LongHashMap containers = new Long2LongHashMap(NONE);

  final Notices notices = new Notices();

  /** The latest attempt's number, or 0. */
  int attempt;

  boolean attemptRunning;

  /** Set when it has ended but nodes have yet to confirm that its containers are gone. */
  boolean removed;

  boolean announced;
  long lastSequence;
  int masterAsk = NONE;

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

  Application(int number, Queue queue, int priority, Steps steps) {
    super(queue, queue.size(), steps);
    this.number = number;
    this.priority = priority;
  }

  @Override
  void rank(Policy policy, Amounts clusterTotal, Rank rank) {
    policy.rankApplication(this, clusterTotal, rank);
  }

  @Override
  public int number() {
    return number;
  }

  @Override
  public int priority() {
    return priority;
  }

  @Override
  public Queue queue() {
    return Objects.requireNonNull(parent);
  }
}
