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
 *  28  slot in its claim's tournament
 *  32  next ask with the same hash
 *  36  first of all its host and rack rows
 *  40  rows that can take a grant
 *  44  containers for which room is reserved or pledged
 *  48  containers counted in its queue's demand
 *  52  kind
 *  53  partition
 *  54  standing
 *  55  whether any node will do in the end
 *  56  whether every node that it fits is one that it must avoid
 *  57  whether it is set aside for now
 *  58  stage of its wait for locality
 *  59  ticks in which worse-ranked asks were served instead
 *  60  reservations that it gave up in a row
 *  61  whether its host and rack rows are in the map of all such
 *  62  how often those rows have been walked while it waited
 *  63  whether it is spent, and kept for the moment in case it is asked for again
 *  64  first host row still to be tried
 *  68  first rack row still to be tried
 *  72  number of its host and rack rows
 *  76  wanted rows that name a host in the cluster
 *  80  wanted rows that name a rack in the cluster
 *  88  when the stage ends, or when a gang may gather again
 *  96  links: the asks in its stage
 * 104  its position among the parked asks
 * 112  links: the stuck asks
 * 120  the container that it would enlarge
 * 124  the node of the reservation that it last gave up
 * </pre>
 */
final class AskTable extends RowTable {
  // Kinds.
  static final int PLAIN = 0;
  static final int MASTER = 1;
  static final int GANG = 2;
  static final int GROWTH = 3;

  /** A standing: it wants nothing, or its application has not been admitted. */
  static final int IDLE = 0;

  /** A standing: it is in the demand tree. */
  static final int CONTENDING = 1;

  /** A standing: it waits, but has nothing to try. */
  static final int STUCK = 2;

  // Stages.
  static final int NOT_WAITING = 0;
  static final int WAITING_FOR_HOSTS = 1;
  static final int WAITING_FOR_RACKS = 2;
  static final int WAITED = 3;

  private static final int ROW_BYTES = 128;

  private static final int APPLICATION = 0;
  private static final int PRIORITY = 4;
  private static final int REQUEST_ID = 8;
  private static final int SHAPE = 16;
  private static final int COUNT = 20;
  private static final int UNSEEN = 24;
  private static final int SLOT = 28;
  private static final int SAME_HASH = 32;
  private static final int PLACES = 36;
  private static final int WANTED_PLACES = 40;
  private static final int HELD = 44;
  private static final int ACCOUNTED = 48;
  private static final int KIND = 52;
  private static final int PARTITION = 53;
  private static final int STANDING = 54;
  private static final int RELAXED = 55;
  private static final int PARKED = 56;
  private static final int BENCHED = 57;
  private static final int STAGE = 58;
  private static final int PASSED_OVER = 59;
  private static final int PATIENCE = 60;
  private static final int PLACES_MAPPED = 61;
  private static final int WALKS = 62;
  private static final int LINGERING = 63;
  private static final int HOST_CANDIDATES = 64;
  private static final int RACK_CANDIDATES = 68;
  private static final int PLACE_COUNT = 72;
  private static final int PRESENT_HOSTS = 76;
  private static final int PRESENT_RACKS = 80;
  private static final int DEADLINE = 88;
  private static final int STAGE_LINKS = 96;
  private static final int PARKED_AT = 104;
  private static final int STUCK_LINKS = 112;
  private static final int TARGET = 120;
  private static final int SHUNNED_NODE = 124;

  final Links stageLinks = new Links(this, STAGE_LINKS);
  final Links stuckLinks = new Links(this, STUCK_LINKS);

  AskTable() {
    super(ROW_BYTES, Limits.ASKS);
  }

  int create(int application, int priority, long requestId, int kind) {
    int row = allocate();
    clear(row);
    putInt(row, APPLICATION, application);
    putInt(row, PRIORITY, priority);
    putLong(row, REQUEST_ID, requestId);
    kind(row, kind);
    relaxed(row, true);
    places(row, NONE);
    candidates(row, false, NONE);
    candidates(row, true, NONE);
    return row;
  }

  /** Whether the racks that it names will do by now. */
  boolean acceptsRacks(int row) {
    return presentHosts(row) == 0 || stage(row) >= WAITING_FOR_RACKS;
  }

  /** Whether any node will do by now. */
  boolean acceptsAnyNode(int row) {
    return relaxed(row)
        && (wantedPlaces(row) == 0
            || stage(row) == WAITED
            || presentHosts(row) + presentRacks(row) == 0);
  }

  int placeCount(int row) {
    return getInt(row, PLACE_COUNT);
  }

  void addPlaceCount(int row, int delta) {
    addInt(row, PLACE_COUNT, delta);
  }

  boolean placesMapped(int row) {
    return getFlag(row, PLACES_MAPPED);
  }

  void placesMapped(int row, boolean value) {
    putFlag(row, PLACES_MAPPED, value);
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

  int places(int row) {
    return getInt(row, PLACES);
  }

  void places(int row, int value) {
    putInt(row, PLACES, value);
  }

  int wantedPlaces(int row) {
    return getInt(row, WANTED_PLACES);
  }

  void addWantedPlaces(int row, int delta) {
    addInt(row, WANTED_PLACES, delta);
  }

  int held(int row) {
    return getInt(row, HELD);
  }

  void addHeld(int row, int delta) {
    addInt(row, HELD, delta);
  }

  int accounted(int row) {
    return getInt(row, ACCOUNTED);
  }

  void accounted(int row, int value) {
    putInt(row, ACCOUNTED, value);
  }

  int kind(int row) {
    return getByte(row, KIND);
  }

  void kind(int row, int value) {
    putByte(row, KIND, value);
  }

  int partition(int row) {
    return getByte(row, PARTITION);
  }

  void partition(int row, int value) {
    putByte(row, PARTITION, value);
  }

  int standing(int row) {
    return getByte(row, STANDING);
  }

  void standing(int row, int value) {
    putByte(row, STANDING, value);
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

  int parkedAt(int row) {
    return getInt(row, PARKED_AT);
  }

  void parkedAt(int row, int value) {
    putInt(row, PARKED_AT, value);
  }

  boolean benched(int row) {
    return getFlag(row, BENCHED);
  }

  void benched(int row, boolean value) {
    putFlag(row, BENCHED, value);
  }

  int stage(int row) {
    return getByte(row, STAGE);
  }

  void stage(int row, int value) {
    putByte(row, STAGE, value);
  }

  int passedOver(int row) {
    return getByte(row, PASSED_OVER);
  }

  void passedOver(int row, int value) {
    putByte(row, PASSED_OVER, value);
  }

  int patience(int row) {
    return getByte(row, PATIENCE);
  }

  void patience(int row, int value) {
    putByte(row, PATIENCE, value);
  }

  boolean lingering(int row) {
    return getFlag(row, LINGERING);
  }

  void lingering(int row, boolean value) {
    putFlag(row, LINGERING, value);
  }

  int walks(int row) {
    return getByte(row, WALKS);
  }

  void walks(int row, int value) {
    putByte(row, WALKS, value);
  }

  int candidates(int row, boolean racks) {
    return getInt(row, racks ? RACK_CANDIDATES : HOST_CANDIDATES);
  }

  void candidates(int row, boolean racks, int value) {
    putInt(row, racks ? RACK_CANDIDATES : HOST_CANDIDATES, value);
  }

  int presentHosts(int row) {
    return getInt(row, PRESENT_HOSTS);
  }

  int presentRacks(int row) {
    return getInt(row, PRESENT_RACKS);
  }

  void addPresent(int row, boolean racks, int delta) {
    addInt(row, racks ? PRESENT_RACKS : PRESENT_HOSTS, delta);
  }

  long deadline(int row) {
    return getLong(row, DEADLINE);
  }

  void deadline(int row, long value) {
    putLong(row, DEADLINE, value);
  }

  int target(int row) {
    return getInt(row, TARGET);
  }

  void target(int row, int value) {
    putInt(row, TARGET, value);
  }

  int shunnedNode(int row) {
    return getInt(row, SHUNNED_NODE);
  }

  void shunnedNode(int row, int value) {
    putInt(row, SHUNNED_NODE, value);
  }
}
