package dev.heddle.core;

import org.agrona.BitUtil;

/**
 * Nodes. What a grant touches is in the first cache line.
 *
 * <pre>
 *   0  host: a location id
 *   4  rack: a location id
 *   8  partition
 *  12  state
 *  13  whether it is drained or unhealthy
 *  14  whether it is held for one ask
 *  15  whether its free room is in the fit index
 *  16  when it was last heard
 *  24  first container with an unsent order
 *  28  whether it is in the queue of offers
 *  29  whether it is in the queue of nodes with new orders
 *  32  links: the nodes in the order in which they were heard
 *  40  free amount of each resource; the capacity of each; what masters hold of each;
 *      links of those two queues
 * </pre>
 */
final class NodeTable extends RowTable {
  static final int GONE = 0;
  static final int ACTIVE = 1;
  static final int SUSPECT = 2;

  private static final int HOST = 0;
  private static final int RACK = 4;
  private static final int PARTITION = 8;
  private static final int STATE = 12;
  private static final int CLOSED = 13;
  private static final int RESERVED = 14;
  private static final int INDEXED = 15;
  private static final int LAST_HEARD = 16;
  private static final int ORDERS = 24;
  private static final int OFFERED = 28;
  private static final int ANNOUNCED = 29;
  private static final int SILENCE_LINKS = 32;
  private static final int AMOUNTS = 40;

  final Links silenceLinks = new Links(this, SILENCE_LINKS);
  final Links offerLinks;
  final Links announcementLinks;
  private final int types;

  NodeTable(int types) {
    super(
        BitUtil.align(AMOUNTS + (3 * types + 2) * Long.BYTES, BitUtil.CACHE_LINE_LENGTH),
        Limits.NODES);
    this.types = types;
    offerLinks = new Links(this, AMOUNTS + 3 * types * Long.BYTES);
    announcementLinks = new Links(this, AMOUNTS + (3 * types + 1) * Long.BYTES);
  }

  /** Makes a suspect node with no capacity. */
  int create(int host, int rack, int partition, long now) {
    int row = allocate();
    putInt(row, HOST, host);
    putInt(row, RACK, rack);
    putInt(row, PARTITION, partition);
    state(row, SUSPECT);
    closed(row, false);
    reserved(row, false);
    indexed(row, false);
    offered(row, false);
    announced(row, false);
    lastHeard(row, now);
    orders(row, NONE);
    for (int index = 0; index < 3 * types; index++) {
      putLong(row, element(AMOUNTS, index, 3 * types), 0);
    }
    return row;
  }

  boolean isLive(int row) {
    return row >= 0 && row < extent() && state(row) != GONE;
  }

  boolean takesWork(int row) {
    return state(row) == ACTIVE && !closed(row);
  }

  /** Negative if the resource does not count, or the node has shrunk. */
  long available(int row, int type) {
    return getLong(row, element(AMOUNTS, type, types));
  }

  void addAvailable(int row, int type, long delta) {
    putLong(row, element(AMOUNTS, type, types), available(row, type) + delta);
  }

  void addAvailable(int row, long[] size, int sign) {
    addAvailable(row, Vector.MEMORY, sign * size[Vector.MEMORY]);
    addAvailable(row, Vector.VCORES, sign * size[Vector.VCORES]);
    for (int type = Vector.OTHERS; type < types; type++) {
      addAvailable(row, type, sign * size[type]);
    }
  }

  long capacity(int row, int type) {
    return getLong(row, element(AMOUNTS, types + type, 2 * types));
  }

  long heldByMasters(int row, int type) {
    return getLong(row, element(AMOUNTS, 2 * types + type, 3 * types));
  }

  void addHeldByMasters(int row, long[] size, int sign) {
    for (int type = 0; type < types; type++) {
      long amount = heldByMasters(row, type) + sign * size[type];
      putLong(row, element(AMOUNTS, 2 * types + type, 3 * types), amount);
    }
  }

  void capacity(int row, int type, long amount) {
    addAvailable(row, type, amount - capacity(row, type));
    putLong(row, element(AMOUNTS, types + type, 2 * types), amount);
  }

  int host(int row) {
    return getInt(row, HOST);
  }

  int rack(int row) {
    return getInt(row, RACK);
  }

  int partition(int row) {
    return getInt(row, PARTITION);
  }

  int state(int row) {
    return getByte(row, STATE);
  }

  void state(int row, int value) {
    putByte(row, STATE, value);
  }

  boolean closed(int row) {
    return getFlag(row, CLOSED);
  }

  void closed(int row, boolean value) {
    putFlag(row, CLOSED, value);
  }

  boolean reserved(int row) {
    return getFlag(row, RESERVED);
  }

  void reserved(int row, boolean value) {
    putFlag(row, RESERVED, value);
  }

  boolean indexed(int row) {
    return getFlag(row, INDEXED);
  }

  void indexed(int row, boolean value) {
    putFlag(row, INDEXED, value);
  }

  long lastHeard(int row) {
    return getLong(row, LAST_HEARD);
  }

  void lastHeard(int row, long value) {
    putLong(row, LAST_HEARD, value);
  }

  int orders(int row) {
    return getInt(row, ORDERS);
  }

  void orders(int row, int value) {
    putInt(row, ORDERS, value);
  }

  boolean offered(int row) {
    return getFlag(row, OFFERED);
  }

  void offered(int row, boolean value) {
    putFlag(row, OFFERED, value);
  }

  boolean announced(int row) {
    return getFlag(row, ANNOUNCED);
  }

  void announced(int row, boolean value) {
    putFlag(row, ANNOUNCED, value);
  }
}
