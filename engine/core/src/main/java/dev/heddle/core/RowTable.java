package dev.heddle.core;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.agrona.BitUtil;
import org.agrona.BufferUtil;
import org.agrona.UnsafeApi;

/**
 * Fixed-size rows in off-heap pages that never move, named by {@code int} handles. Subclasses own
 * the layout. The page look-up is the bounds check: a handle outside the pages throws, and offsets
 * are constants or checked indexes within the row.
 */
abstract class RowTable {
  static final int NONE = -1;

  private static final int PAGE_SHIFT = 12;
  private static final int PAGE_ROWS = 1 << PAGE_SHIFT;
  private static final int MAX_SLAB_BYTES = 16 << 20;

  private final int rowBytes;
  private final int limit;

  /** Keeps the memory behind {@link #addresses} alive. */
  private final List<ByteBuffer> slabs = new ArrayList<>();

  private long[] addresses = {};
  private int firstFree = NONE;
  private int extent;
  private int size;

  /** A free row's first four bytes link it to the next free one. */
  RowTable(int rowBytes, int limit) {
    this.rowBytes = BitUtil.align(rowBytes, 16);
    this.limit = limit;
  }

  /** Returns a row with stale contents: the one freed last, which is likeliest to be cached. */
  final int allocate() {
    if (isFull()) {
      throw new IllegalStateException("table is full at " + limit + " rows");
    }
    size++;
    int row = firstFree;
    if (row != NONE) {
      firstFree = getInt(row, 0);
      return row;
    }
    if (extent == addresses.length * PAGE_ROWS) {
      addPages();
    }
    return extent++;
  }

  final void clear(int row) {
    long address = address(row);
    for (int offset = 0; offset < rowBytes; offset += Long.BYTES) {
      UnsafeApi.putLong(address + offset, 0);
    }
  }

  final void free(int row) {
    putInt(row, 0, firstFree);
    firstFree = row;
    size--;
  }

  final boolean isFull() {
    return size == limit;
  }

  final int size() {
    return size;
  }

  /** One more than the highest handle ever given out. */
  final int extent() {
    return extent;
  }

  /** Doubles the table, up to a size at which the C library can back it with huge pages. */
  private void addPages() {
    int pageBytes = PAGE_ROWS * rowBytes;
    int first = addresses.length;
    int count = Math.max(1, Math.min(first, MAX_SLAB_BYTES / pageBytes));
    ByteBuffer slab =
        BufferUtil.allocateDirectAligned(count * pageBytes, BitUtil.CACHE_LINE_LENGTH);
    slabs.add(slab);
    addresses = Arrays.copyOf(addresses, first + count);
    for (int page = 0; page < count; page++) {
      addresses[first + page] =
          BufferUtil.address(slab) + slab.position() + (long) page * pageBytes;
    }
  }

  private long address(int row) {
    return addresses[row >> PAGE_SHIFT] + (long) (row & (PAGE_ROWS - 1)) * rowBytes;
  }

  /** The offset of one of {@code length} longs that start at {@code offset}. */
  static int element(int offset, int index, int length) {
    return offset + Objects.checkIndex(index, length) * Long.BYTES;
  }

  final int getByte(int row, int offset) {
    return UnsafeApi.getByte(address(row) + offset);
  }

  final void putByte(int row, int offset, int value) {
    UnsafeApi.putByte(address(row) + offset, (byte) value);
  }

  final int getShort(int row, int offset) {
    return UnsafeApi.getShort(address(row) + offset);
  }

  final void putShort(int row, int offset, int value) {
    UnsafeApi.putShort(address(row) + offset, (short) value);
  }

  final boolean getFlag(int row, int offset) {
    return getByte(row, offset) != 0;
  }

  final void putFlag(int row, int offset, boolean value) {
    putByte(row, offset, value ? 1 : 0);
  }

  final int getInt(int row, int offset) {
    return UnsafeApi.getInt(address(row) + offset);
  }

  final void putInt(int row, int offset, int value) {
    UnsafeApi.putInt(address(row) + offset, value);
  }

  final void addInt(int row, int offset, int delta) {
    putInt(row, offset, getInt(row, offset) + delta);
  }

  final long getLong(int row, int offset) {
    return UnsafeApi.getLong(address(row) + offset);
  }

  final void putLong(int row, int offset, long value) {
    UnsafeApi.putLong(address(row) + offset, value);
  }
}
