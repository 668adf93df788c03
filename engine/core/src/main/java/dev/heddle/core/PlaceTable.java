package dev.heddle.core;

/**
 * Places: the host and rack rows of asks.
 *
 * <pre>
 *   0  ask
 *   4  location id
 *   8  containers wanted there; may be negative, as for an ask
 *  12  grants that lowered it and that the master has not acknowledged
 *  16  state
 *  17  false for a rack whose nodes will not do
 *  20  links: its ask's rows
 *  28  links: its location's candidates
 *  36  links: its ask's candidates; or its position among its location's waiters
 * </pre>
 */
final class PlaceTable extends RowTable {
  /** Can take no grant. */
  static final int IDLE = 0;

  /** To be tried when its ask is next served. */
  static final int CANDIDATE = 1;

  /** Tried in vain; waits for a node there to gain room. */
  static final int PARKED = 2;

  private static final int ROW_BYTES = 48;

  private static final int ASK = 0;
  private static final int LOCATION = 4;
  private static final int COUNT = 8;
  private static final int UNSEEN = 12;
  private static final int STATE = 16;
  private static final int RELAXED = 17;
  private static final int ASK_LINKS = 20;
  private static final int LOCATION_LINKS = 28;
  private static final int CANDIDATE_LINKS = 36;

  final Links askLinks = new Links(this, ASK_LINKS);
  final Links locationLinks = new Links(this, LOCATION_LINKS);
  final Links candidateLinks = new Links(this, CANDIDATE_LINKS);

  PlaceTable() {
    super(ROW_BYTES, Limits.PLACES);
  }

  int create(int ask, int location) {
    int row = allocate();
    putInt(row, ASK, ask);
    putInt(row, LOCATION, location);
    count(row, 0);
    putInt(row, UNSEEN, 0);
    state(row, IDLE);
    relaxed(row, true);
    return row;
  }

  void destroy(int row) {
    putInt(row, LOCATION, NONE);
    free(row);
  }

  int parkedAt(int row) {
    return getInt(row, CANDIDATE_LINKS);
  }

  void parkedAt(int row, int value) {
    putInt(row, CANDIDATE_LINKS, value);
  }

  int ask(int row) {
    return getInt(row, ASK);
  }

  int location(int row) {
    return getInt(row, LOCATION);
  }

  int count(int row) {
    return getInt(row, COUNT);
  }

  void count(int row, int value) {
    putInt(row, COUNT, value);
  }

  void addCount(int row, int delta) {
    addInt(row, COUNT, delta);
  }

  int unseen(int row) {
    return getInt(row, UNSEEN);
  }

  void addUnseen(int row, int delta) {
    addInt(row, UNSEEN, delta);
  }

  int state(int row) {
    return getByte(row, STATE);
  }

  void state(int row, int value) {
    putByte(row, STATE, value);
  }

  boolean relaxed(int row) {
    return getFlag(row, RELAXED);
  }

  void relaxed(int row, boolean value) {
    putFlag(row, RELAXED, value);
  }
}
