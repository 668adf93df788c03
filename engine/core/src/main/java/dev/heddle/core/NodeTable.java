package dev.heddle.core;

/**
 * Nodes.
 *
 * <pre>
 *   0  host: a location id
 *   4  rack: a location id
 *   8  first of its containers
 *  12  state
 *  13  whether its free room is in the fit index
 *  14  whether it is in the queue of offers
 *  15  whether it is in the queue of nodes with new orders
 *  16  when it was last heard
 *  24  first container whose stop order is unsent
 *  28  links: the queue of offers
 *  36  links: the queue of nodes with new orders
 *  48  free amount of each resource, then the capacity of each
 * </pre>
 */
final class NodeTable extends RowTable {
  static final int GONE = 0;
  static final int ACTIVE = 1;
  static final int SUSPECT = 2;

  private static final int HOST = 0;
  private static final int RACK = 4;
  private static final int CONTAINERS = 8;
  private static final int STATE = 12;
  private static final int INDEXED = 13;
  private static final int OFFERED = 14;
  private static final int ANNOUNCED = 15;
  private static final int LAST_HEARD = 16;
  private static final int ORDERS = 24;
  private static final int OFFER_LINKS = 28;
  private static final int ANNOUNCEMENT_LINKS = 36;
  private static final int AMOUNTS = 48;

  final Links offerLinks = new Links(this, OFFER_LINKS);
  final Links announcementLinks = new Links(this, ANNOUNCEMENT_LINKS);
  private final int types;

  NodeTable(int types) {
    super(AMOUNTS + 2 * types * Long.BYTES, Limits.NODES);
    this.types = types;
  }

  int create(int host, int rack, long[] capacity, long now) {
    int row = allocate();
    putInt(row, HOST, host);
    putInt(row, RACK, rack);
    containers(row, NONE);
    state(row, ACTIVE);
    indexed(row, false);
    offered(row, false);
    announced(row, false);
    lastHeard(row, now);
    orders(row, NONE);
    for (int type = 0; type < types; type++) {
      putLong(row, element(AMOUNTS, type, types), capacity[type]);
      putLong(row, element(AMOUNTS, types + type, 2 * types), capacity[type]);
    }
    return row;
  }

  boolean isLive(int row) {
    return row >= 0 && row < extent() && state(row) != GONE;
  }

  long available(int row, int type) {
    return getLong(row, element(AMOUNTS, type, types));
  }

  void addAvailable(int row, int type, long delta) {
    putLong(row, element(AMOUNTS, type, types), available(row, type) + delta);
  }

  long capacity(int row, int type) {
    return getLong(row, element(AMOUNTS, types + type, 2 * types));
  }

  int host(int row) {
    return getInt(row, HOST);
  }

  int rack(int row) {
    return getInt(row, RACK);
  }

  int containers(int row) {
    return getInt(row, CONTAINERS);
  }

  void containers(int row, int value) {
    putInt(row, CONTAINERS, value);
  }

  int state(int row) {
    return getByte(row, STATE);
  }

  void state(int row, int value) {
    putByte(row, STATE, value);
  }

  boolean indexed(int row) {
    return getFlag(row, INDEXED);
  }

  void indexed(int row, boolean value) {
    putFlag(row, INDEXED, value);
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
}
