package dev.heddle.core;

import org.agrona.collections.Int2ObjectHashMap;

/**
 * Containers, from their grant until their master has been told of their end. One cache line each.
 *
 * <pre>
 *   0  application number
 *   4  node
 *   8  attempt and sequence number
 *  16  state
 *  17  whether it is an ApplicationMaster
 *  18  what its master has been told
 *  19  why it is being stopped
 *  20  priority
 *  24  request id
 *  32  position in its application's roster
 *  36  block and slot among its node's residents
 *  40  position among the unstarted; or links: its node's unsent orders
 *  48  when it was granted
 *  56  position of its unsent grant notice; in the end, its exit status
 *  60  whether it is being stopped or is marked for preemption
 *  62  shape
 * </pre>
 */
final class ContainerTable extends RowTable {
  static final int MAX_ATTEMPT = (1 << 10) - 1;

  // States.
  static final int GRANTED = 0;
  static final int RUNNING = 1;
  static final int RESIZE_UNSENT = 2;
  static final int RESIZE_SENT = 3;
  static final int STOP_UNSENT = 4;
  static final int STOP_SENT = 5;

  // What the master has been told. It hears nothing of a SILENT container.
  static final int SILENT = 0;
  static final int GRANT_UNSENT = 1;
  static final int GRANT_SENT = 2;

  private static final int ROW_BYTES = 64;
  private static final int SEQUENCE_BITS = 53;
  private static final StopReason[] STOP_REASONS = StopReason.values();

  private static final int APPLICATION = 0;
  private static final int NODE = 4;
  private static final int KEY = 8;
  private static final int STATE = 16;
  private static final int IS_MASTER = 17;
  private static final int TELLING = 18;
  private static final int STOP_REASON = 19;
  private static final int PRIORITY = 20;
  private static final int REQUEST_ID = 24;
  private static final int ROSTER_POSITION = 32;
  private static final int RESIDENCE = 36;
  private static final int ORDER_LINKS = 40;
  private static final int GRANTED_AT = 48;
  private static final int NOTICE = 56;
  private static final int LEAVING = 60;
  private static final int SHAPE = 62;

  final Links orderLinks = new Links(this, ORDER_LINKS);
  private final Int2ObjectHashMap<String> diagnostics = new Int2ObjectHashMap<>();
  private final Shapes shapes;

  ContainerTable(Shapes shapes) {
    super(ROW_BYTES, Limits.CONTAINERS);
    this.shapes = shapes;
  }

  static long keyOf(int attempt, long sequence) {
    boolean possible = attempt >= 0 && attempt <= MAX_ATTEMPT && sequence >>> SEQUENCE_BITS == 0;
    return possible ? (long) attempt << SEQUENCE_BITS | sequence : 0;
  }

  static int attemptOf(long key) {
    return (int) (key >>> SEQUENCE_BITS);
  }

  static long sequenceOf(long key) {
    return key & ((1L << SEQUENCE_BITS) - 1);
  }

  int create(int application, long key, int node, int shape, long now) {
    int row = allocate();
    putInt(row, APPLICATION, application);
    putInt(row, NODE, node);
    putLong(row, KEY, key);
    state(row, GRANTED);
    telling(row, SILENT);
    leaving(row, false);
    putLong(row, GRANTED_AT, now);
    putShort(row, SHAPE, shape);
    shapes.retain(shape);
    return row;
  }

  void askedAs(int row, int priority, long requestId, boolean master) {
    putInt(row, PRIORITY, priority);
    putLong(row, REQUEST_ID, requestId);
    putFlag(row, IS_MASTER, master);
  }

  void destroy(int row) {
    if (!diagnostics.isEmpty()) {
      diagnostics.remove(row);
    }
    shapes.release(getShort(row, SHAPE));
    free(row);
  }

  /** Whether there are rows for any grant, the largest gang's included. */
  boolean takesGrants() {
    return size() <= Limits.CONTAINERS - Limits.GANG;
  }

  boolean isStopping(int row) {
    return state(row) >= STOP_UNSENT;
  }

  /** What it is charged for. */
  long[] size(int row) {
    return shapes.size(getShort(row, SHAPE));
  }

  void reshape(int row, int shape) {
    shapes.retain(shape);
    shapes.release(getShort(row, SHAPE));
    putShort(row, SHAPE, shape);
  }

  void outcome(int row, int exitStatus, String text) {
    putInt(row, NOTICE, exitStatus);
    if (!text.isEmpty()) {
      diagnostics.put(row, text);
    }
  }

  int exitStatus(int row) {
    return getInt(row, NOTICE);
  }

  String diagnostics(int row) {
    return diagnostics.isEmpty() ? "" : diagnostics.getOrDefault(row, "");
  }

  StopReason stopReason(int row) {
    return STOP_REASONS[getByte(row, STOP_REASON)];
  }

  @SuppressWarnings("EnumOrdinal") // The row never leaves this process.
  void stopReason(int row, StopReason reason) {
    putByte(row, STOP_REASON, reason.ordinal());
  }

  int rosterPosition(int row) {
    return getInt(row, ROSTER_POSITION);
  }

  void rosterPosition(int row, int value) {
    putInt(row, ROSTER_POSITION, value);
  }

  int residence(int row) {
    return getInt(row, RESIDENCE);
  }

  void residence(int row, int value) {
    putInt(row, RESIDENCE, value);
  }

  int unstartedAt(int row) {
    return getInt(row, ORDER_LINKS);
  }

  void unstartedAt(int row, int value) {
    putInt(row, ORDER_LINKS, value);
  }

  int application(int row) {
    return getInt(row, APPLICATION);
  }

  int node(int row) {
    return getInt(row, NODE);
  }

  long key(int row) {
    return getLong(row, KEY);
  }

  int state(int row) {
    return getByte(row, STATE);
  }

  void state(int row, int value) {
    putByte(row, STATE, value);
  }

  boolean isMaster(int row) {
    return getFlag(row, IS_MASTER);
  }

  int telling(int row) {
    return getByte(row, TELLING);
  }

  void telling(int row, int value) {
    putByte(row, TELLING, value);
  }

  int priority(int row) {
    return getInt(row, PRIORITY);
  }

  long requestId(int row) {
    return getLong(row, REQUEST_ID);
  }

  long grantedAt(int row) {
    return getLong(row, GRANTED_AT);
  }

  int notice(int row) {
    return getInt(row, NOTICE);
  }

  void notice(int row, int value) {
    putInt(row, NOTICE, value);
  }

  boolean leaving(int row) {
    return getFlag(row, LEAVING);
  }

  void leaving(int row, boolean value) {
    putFlag(row, LEAVING, value);
  }
}
