package dev.heddle.core;

/**
 * Asks: all requests of one attempt with one priority and request id. The {@code *} row lives here;
 * host and rack rows are in {@link PlaceTable}.
 *
 * <pre>
 *   0  application number
 *   4  priority
 *   8  request id
 *  16  shape
 *  20  containers wanted; negative when more are on their way than are wanted
 *  24  grants that the master has not acknowledged
 *  28  slot in its application's tournament
 *  32  next ask with the same hash
 *  36  whether any node will do in the end
 *  37  whether every node that it fits is one that it must avoid
 *  38  whether it is in the demand tree
 *  39  stage of its wait for locality
 *  40  first of all its host and rack rows
 *  44  first host row still to be tried
 *  48  first rack row still to be tried
 *  52  rows that can take a grant
 *  56  those that name a host in the cluster
 *  60  those that name a rack in the cluster
 *  64  when the stage ends
 *  72  links: the asks in its stage
 *  80  links: the parked asks
 * </pre>
 */
final class AskTable extends RowTable {
  // Stages.
  static final int NOT_WAITING = 0;
  static final int WAITING_FOR_HOSTS = 1;
  static final int WAITING_FOR_RACKS = 2;
  static final int WAITED = 3;

  private static final int ROW_BYTES = 96;

  private static final int APPLICATION = 0;
  private static final int PRIORITY = 4;
  private static final int REQUEST_ID = 8;
  private static final int SHAPE = 16;
  private static final int COUNT = 20;
  private static final int UNSEEN = 24;
  private static final int SLOT = 28;
  private static final int SAME_HASH = 32;
  private static final int RELAXED = 36;
  private static final int PARKED = 37;
  private static final int CONTENDING = 38;
  private static final int STAGE = 39;
  private static final int PLACES = 40;
  private static final int HOST_CANDIDATES = 44;
  private static final int RACK_CANDIDATES = 48;
  private static final int WANTED_PLACES = 52;
  private static final int PRESENT_HOSTS = 56;
  private static final int PRESENT_RACKS = 60;
  private static final int DEADLINE = 64;
  private static final int STAGE_LINKS = 72;
  private static final int PARKED_LINKS = 80;

  final Links stageLinks = new Links(this, STAGE_LINKS);
  final Links parkedLinks = new Links(this, PARKED_LINKS);

  AskTable() {
    super(ROW_BYTES, Limits.ASKS);
  }

  int create(int application, int priority, long requestId, int shape) {
    int row = allocate();
    putInt(row, APPLICATION, application);
    putInt(row, PRIORITY, priority);
    putLong(row, REQUEST_ID, requestId);
    shape(row, shape);
    count(row, 0);
    putInt(row, UNSEEN, 0);
    relaxed(row, true);
    parked(row, false);
    contending(row, false);
    stage(row, NOT_WAITING);
    places(row, NONE);
    hostCandidates(row, NONE);
    rackCandidates(row, NONE);
    putInt(row, WANTED_PLACES, 0);
    putInt(row, PRESENT_HOSTS, 0);
    putInt(row, PRESENT_RACKS, 0);
    return row;
  }

  /** Whether the racks that it names will do by now. */
  boolean acceptsRacks(int row) {
    return presentHosts(row) == 0 || stage(row) >= WAITING_FOR_RACKS;
  }

  /** Whether any node will do by now. */
  boolean acceptsAnyNode(int row) {
    return relaxed(row) && (presentHosts(row) + presentRacks(row) == 0 || stage(row) == WAITED);
  }

  int application(int row) {
    return getInt(row, APPLICATION);
  }

  int priority(int row) {
    return getInt(row, PRIORITY);
  }

  long requestId(int row) {
    return getLong(row, REQUEST_ID);
  }

  int shape(int row) {
    return getInt(row, SHAPE);
  }

  void shape(int row, int value) {
    putInt(row, SHAPE, value);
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

  int slot(int row) {
    return getInt(row, SLOT);
  }

  void slot(int row, int value) {
    putInt(row, SLOT, value);
  }

  int sameHash(int row) {
    return getInt(row, SAME_HASH);
  }

  void sameHash(int row, int value) {
    putInt(row, SAME_HASH, value);
  }

  boolean relaxed(int row) {
    return getFlag(row, RELAXED);
  }

  void relaxed(int row, boolean value) {
    putFlag(row, RELAXED, value);
  }

  boolean parked(int row) {
    return getFlag(row, PARKED);
  }

  void parked(int row, boolean value) {
    putFlag(row, PARKED, value);
  }

  boolean contending(int row) {
    return getFlag(row, CONTENDING);
  }

  void contending(int row, boolean value) {
    putFlag(row, CONTENDING, value);
  }

  int stage(int row) {
    return getByte(row, STAGE);
  }

  void stage(int row, int value) {
    putByte(row, STAGE, value);
  }

  int places(int row) {
    return getInt(row, PLACES);
  }

  void places(int row, int value) {
    putInt(row, PLACES, value);
  }

  int hostCandidates(int row) {
    return getInt(row, HOST_CANDIDATES);
  }

  void hostCandidates(int row, int value) {
    putInt(row, HOST_CANDIDATES, value);
  }

  int rackCandidates(int row) {
    return getInt(row, RACK_CANDIDATES);
  }

  void rackCandidates(int row, int value) {
    putInt(row, RACK_CANDIDATES, value);
  }

  int wantedPlaces(int row) {
    return getInt(row, WANTED_PLACES);
  }

  void addWantedPlaces(int row, int delta) {
    addInt(row, WANTED_PLACES, delta);
  }

  int presentHosts(int row) {
    return getInt(row, PRESENT_HOSTS);
  }

  void addPresentHosts(int row, int delta) {
    addInt(row, PRESENT_HOSTS, delta);
  }

  int presentRacks(int row) {
    return getInt(row, PRESENT_RACKS);
  }

  void addPresentRacks(int row, int delta) {
    addInt(row, PRESENT_RACKS, delta);
  }

  long deadline(int row) {
    return getLong(row, DEADLINE);
  }

  void deadline(int row, long value) {
    putLong(row, DEADLINE, value);
  }
}
