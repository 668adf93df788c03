package dev.heddle.core;

/**
 * An attempt's numbered events, from when they happen until its master acknowledges them. A notice
 * at position {@code p} has the number {@code p + 1}. A grant's notice remembers the rows that it
 * lowered.
 */
final class Notices {
  /** In place of an ask: the container has completed. */
  static final int COMPLETION = -2;

  /** In place of an ask: the grant died before it was sent. */
  static final int WITHDRAWN = -3;

  /** In place of an ask: the container will be preempted, will not be after all, or is resized. */
  static final int WARNING = -4;

  static final int REPRIEVE = -5;
  static final int RESIZE = -6;

  /** In place of an ask, less the container's roster position: a completion that has been sent. */
  static final int ENDED = -7;

  /** How many notices fill a cache line. */
  static final int PER_LINE = 4;

  private static final int CONTAINER = 0;
  private static final int ASK = 1;
  private static final int HOST_PLACE = 2;
  private static final int RACK_PLACE = 3;
  private static final int FIELDS = 4;

  private int[] ring = new int[4 * FIELDS];

  /** The position kept at the ring's start. An empty ring starts over, and so stays in cache. */
  private long origin;

  /** The number of the last warning or reprieve. */
  private long lastWarning;

  /** The number of the last notice that is not a completion. */
  private long lastPressing;

  long acknowledged;
  long sent;
  long end;

  /** Returns the position's low bits, which are enough to find it in the ring. */
  int add(int container, int ask, int hostPlace, int rackPlace) {
    if (end == acknowledged) {
      origin = end;
    } else if ((end - acknowledged) * FIELDS == ring.length) {
      grow();
    }
    int at = offset(end);
    ring[at + CONTAINER] = container;
    ring[at + ASK] = ask;
    ring[at + HOST_PLACE] = hostPlace;
    ring[at + RACK_PLACE] = rackPlace;
    if (ask == WARNING || ask == REPRIEVE) {
      lastWarning = end + 1;
    }
    lastPressing = ask == COMPLETION ? lastPressing : end + 1;
    return (int) end++;
  }

  /** Whether completions are unsent, and nothing else. */
  boolean onlyEndsAreUnsent() {
    return sent < end && sent >= lastPressing;
  }

  /** Withdraws an unsent grant, and any warning about its container. */
  void withdraw(long position, int container) {
    ring[offset(position) + ASK] = WITHDRAWN;
    for (long later = sent; later < lastWarning; later++) {
      if (container(later) == container && (ask(later) == WARNING || ask(later) == REPRIEVE)) {
        ring[offset(later) + ASK] = WITHDRAWN;
      }
    }
  }

  void reset() {
    lastWarning = 0;
    lastPressing = 0;
    acknowledged = 0;
    sent = 0;
    end = 0;
  }

  /** Valid until the notice is sent. */
  int container(long position) {
    return ring[offset(position) + CONTAINER];
  }

  /** Keeps what names the container of a completion that has been sent, whose row is now free. */
  void keepEnd(long position, int node, long key, int rosterPosition) {
    int at = offset(position);
    ring[at + ASK] = ENDED - rosterPosition;
    ring[at + CONTAINER] = node;
    ring[at + HOST_PLACE] = (int) (key >>> Integer.SIZE);
    ring[at + RACK_PLACE] = (int) key;
  }

  /** Of a notice that has this in place of an ask. */
  static int rosterPosition(int ended) {
    return ENDED - ended;
  }

  /** Reads where the next notice will go. */
  int touchEnd() {
    return ask(end);
  }

  int endedOn(long position) {
    return container(position);
  }

  long endedKey(long position) {
    return (long) hostPlace(position) << Integer.SIZE | Integer.toUnsignedLong(rackPlace(position));
  }

  int ask(long position) {
    return ring[offset(position) + ASK];
  }

  int hostPlace(long position) {
    return ring[offset(position) + HOST_PLACE];
  }

  int rackPlace(long position) {
    return ring[offset(position) + RACK_PLACE];
  }

  private int offset(long position) {
    return ((int) (position - origin) * FIELDS) & (ring.length - 1);
  }

  private void grow() {
    // With two copies, every position finds its notice under the wider mask.
    int[] grown = new int[2 * ring.length];
    System.arraycopy(ring, 0, grown, 0, ring.length);
    System.arraycopy(ring, 0, grown, ring.length, ring.length);
    ring = grown;
  }
}
