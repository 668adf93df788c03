package dev.heddle.resourcemanager;

import dev.heddle.core.ContainerView;

/**
 * A view of one event in the {@link Feed}'s ring. Events are all of one size, so that the reader
 * can look ahead, and each kind sets only the words that it needs.
 *
 * <pre>
 * 0 kind, slot    1 application, node    2 time    3 attempt and sequence
 * 4 is master or has diagnostics; priority, exit status or progress    5 amounts
 * </pre>
 *
 * A heartbeat has its skew in word 3, its millicores in 4 and its memory in 5.
 */
final class FeedEvent {
  // A change, or a completion's diagnostics, is the feed's next attachment.
  static final int CHANGE = 1;
  static final int PROGRESS = 2;
  static final int HEARTBEAT = 3;
  static final int GRANTED = 4;
  static final int RESIZED = 5;
  static final int STARTED = 6;
  static final int COMPLETED = 7;

  private static final int HEAD = 0;
  private static final int OWNERS = 1;
  private static final int TIME = 2;
  private static final int KEY = 3;
  private static final int VALUE = 4;
  private static final int AMOUNTS = 5;

  private final long[] ring;
  private final int width;
  private final int mask;
  private int at;

  /** The number of events that the ring holds must be a power of two. */
  FeedEvent(int events, int types) {
    this(new long[events * (AMOUNTS + types)], AMOUNTS + types);
  }

  private FeedEvent(long[] ring, int width) {
    this.ring = ring;
    this.width = width;
    mask = ring.length / width - 1;
  }

  /** Another view of the same ring. */
  FeedEvent copy() {
    return new FeedEvent(ring, width);
  }

  FeedEvent at(long position) {
    at = ((int) position & mask) * width;
    return this;
  }

  void setChange() {
    ring[at + HEAD] = pair(CHANGE, 0);
  }

  void setHeartbeat(int node, long time, long skew, long memoryMb, int millicores) {
    ring[at + HEAD] = pair(HEARTBEAT, 0);
    ring[at + OWNERS] = pair(0, node);
    ring[at + TIME] = time;
    ring[at + KEY] = skew;
    ring[at + VALUE] = pair(0, millicores);
    ring[at + AMOUNTS] = memoryMb;
  }

  void setProgress(int application, float progress) {
    ring[at + HEAD] = pair(PROGRESS, 0);
    ring[at + OWNERS] = pair(application, 0);
    ring[at + VALUE] = pair(0, Float.floatToRawIntBits(progress));
  }

  void setId(int kind, ContainerView container) {
    ring[at + HEAD] = pair(kind, container.slot());
    ring[at + OWNERS] = pair(container.application(), container.node());
  }

  void setCompletion(ContainerView container, long time, boolean hasDiagnostics) {
    setId(COMPLETED, container);
    ring[at + TIME] = time;
    ring[at + VALUE] = pair(hasDiagnostics ? 1 : 0, container.exitStatus());
  }

  void setContainer(int kind, ContainerView container, long time) {
    setId(kind, container);
    ring[at + TIME] = time;
    ring[at + KEY] = ContainerRecords.key(container.attempt(), container.sequence());
    ring[at + VALUE] = pair(container.isMaster() ? 1 : 0, container.priority());
    for (int type = 0; type < width - AMOUNTS; type++) {
      ring[at + AMOUNTS + type] = container.resource(type);
    }
  }

  int kind() {
    return high(HEAD);
  }

  int slot() {
    return low(HEAD);
  }

  int application() {
    return high(OWNERS);
  }

  int node() {
    return low(OWNERS);
  }

  long time() {
    return ring[at + TIME];
  }

  long key() {
    return ring[at + KEY];
  }

  long skew() {
    return ring[at + KEY];
  }

  long memoryInUseMb() {
    return ring[at + AMOUNTS];
  }

  int millicoresInUse() {
    return low(VALUE);
  }

  int priority() {
    return low(VALUE);
  }

  int exitStatus() {
    return low(VALUE);
  }

  float progress() {
    return Float.intBitsToFloat(low(VALUE));
  }

  boolean isMaster() {
    return high(VALUE) != 0;
  }

  boolean hasDiagnostics() {
    return high(VALUE) != 0;
  }

  long amount(int type) {
    return ring[at + AMOUNTS + type];
  }

  private int high(int word) {
    return (int) (ring[at + word] >> Integer.SIZE);
  }

  private int low(int word) {
    return (int) ring[at + word];
  }

  private static long pair(int high, int low) {
    return (long) high << Integer.SIZE | Integer.toUnsignedLong(low);
  }
}
