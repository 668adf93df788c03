package dev.heddle.resourcemanager;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntConsumer;
import org.agrona.BitUtil;
import org.agrona.BufferUtil;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Every live container as readers see it, off the heap. A row lies at the container's slot in the
 * scheduler, so nothing is looked up, and with two resources it is one cache line. This is a
 * cursor: {@link #at} chooses the row.
 *
 * <pre>
 *  0 older    4 newer    8 application, or 0 if the row is free    12 node    16 attempt and sequence
 * 24 change    32 start time    40 priority    44 is started    45 is master    48 amounts
 * </pre>
 */
final class LiveContainers {
  static final int NONE = -1;

  private static final int OLDER = 0;
  private static final int NEWER = 4;
  private static final int APPLICATION = 8;
  private static final int NODE = 12;
  private static final int KEY = 16;
  private static final int CHANGE = 24;
  private static final int START = 32;
  private static final int PRIORITY = 40;
  private static final int STARTED = 44;
  private static final int MASTER = 45;
  private static final int AMOUNTS = 48;

  private static final int PAGE_BITS = 12;
  private static final int PAGE_MASK = (1 << PAGE_BITS) - 1;

  private final int types;
  private final int rowBytes;
  private UnsafeBuffer[] pages = {};
  private final UnsafeBuffer row = new UnsafeBuffer(0, 0);

  LiveContainers(int types) {
    this.types = types;
    rowBytes = AMOUNTS + types * Long.BYTES;
  }

  LiveContainers at(int slot) {
    // By address, since storing a reference would cost the collector's barrier.
    row.wrap(pages[slot >> PAGE_BITS].addressOffset() + offset(slot), rowBytes);
    return this;
  }

  /** Brings a row into the processor's cache, making room for it if need be. */
  int prepare(int slot) {
    while (slot >> PAGE_BITS >= pages.length) {
      addPage();
    }
    return pages[slot >> PAGE_BITS].getInt(offset(slot));
  }

  /** Fills the row of a container that has just been granted. */
  void grant(FeedEvent event) {
    row.putInt(APPLICATION, event.application());
    row.putInt(NODE, event.node());
    row.putLong(KEY, event.key());
    row.putLong(START, event.time());
    row.putInt(PRIORITY, event.priority());
    row.putByte(STARTED, (byte) 0);
    row.putByte(MASTER, (byte) (event.isMaster() ? 1 : 0));
    resize(event);
  }

  void resize(FeedEvent event) {
    for (int type = 0; type < types; type++) {
      row.putLong(AMOUNTS + type * Long.BYTES, event.amount(type));
    }
  }

  void start() {
    row.putByte(STARTED, (byte) 1);
  }

  void setChange(long change) {
    row.putLong(CHANGE, change);
  }

  void free() {
    row.putInt(APPLICATION, 0);
  }

  /** Puts the row, which is at {@code slot}, after the newest of a list. */
  void link(int slot, int newest) {
    row.putInt(OLDER, newest);
    row.putInt(NEWER, NONE);
    set(newest, NEWER, slot);
  }

  /** Takes the row out of a list, and returns that list's newest. */
  int unlink(int newest) {
    int older = older();
    int newer = newer();
    set(older, NEWER, newer);
    set(newer, OLDER, older);
    return newer == NONE ? older : newest;
  }

  /** An application's containers in the order of their changes. It may look at every row. */
  List<Integer> slotsOf(int application, int count) {
    List<Integer> slots = new ArrayList<>(count);
    for (int slot = 0; slots.size() < count; slot++) {
      if (pages[slot >> PAGE_BITS].getInt(offset(slot) + APPLICATION) == application) {
        slots.add(slot);
      }
    }
    slots.sort(Comparator.comparingLong(slot -> at(slot).change()));
    return slots;
  }

  /** Gives the slots of a node's containers. It looks at every row. */
  void forEachOn(int node, IntConsumer action) {
    for (int slot = 0; slot < pages.length << PAGE_BITS; slot++) {
      UnsafeBuffer rows = pages[slot >> PAGE_BITS];
      if (rows.getInt(offset(slot) + NODE) == node
          && rows.getInt(offset(slot) + APPLICATION) != 0) {
        action.accept(slot);
      }
    }
  }

  int older() {
    return row.getInt(OLDER);
  }

  int newer() {
    return row.getInt(NEWER);
  }

  int application() {
    return row.getInt(APPLICATION);
  }

  int node() {
    return row.getInt(NODE);
  }

  long key() {
    return row.getLong(KEY);
  }

  long change() {
    return row.getLong(CHANGE);
  }

  long startTime() {
    return row.getLong(START);
  }

  int priority() {
    return row.getInt(PRIORITY);
  }

  boolean isStarted() {
    return row.getByte(STARTED) != 0;
  }

  boolean isMaster() {
    return row.getByte(MASTER) != 0;
  }

  /** Writes the container's size into a vector, from that index on. */
  void copyAmountsTo(long[] vector, int first) {
    for (int type = 0; type < types; type++) {
      vector[first + type] = row.getLong(AMOUNTS + type * Long.BYTES);
    }
  }

  /** Adds the container's size to a vector, or with a sign of -1 takes it away. */
  void addAmountsTo(long[] vector, int first, int sign) {
    for (int type = 0; type < types; type++) {
      vector[first + type] += sign * row.getLong(AMOUNTS + type * Long.BYTES);
    }
  }

  private void addPage() {
    pages = Arrays.copyOf(pages, pages.length + 1);
    pages[pages.length - 1] =
        new UnsafeBuffer(
            BufferUtil.allocateDirectAligned(rowBytes << PAGE_BITS, BitUtil.CACHE_LINE_LENGTH));
  }

  private void set(int slot, int field, int value) {
    if (slot != NONE) {
      pages[slot >> PAGE_BITS].putInt(offset(slot) + field, value);
    }
  }

  private int offset(int slot) {
    return (slot & PAGE_MASK) * rowBytes;
  }
}
