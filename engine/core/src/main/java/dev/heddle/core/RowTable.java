package dev.heddle.core;

import java.nio.ByteBuffer;
import org.agrona.BitUtil;
import org.agrona.BufferUtil;
import org.agrona.UnsafeApi;

/**
 * Fixed-size rows in one block off the heap, named by {@code int} handles. Subclasses own the
 * layout. The block moves as it grows: finding a row's page at each access would cost a sixth of
 * all scheduling time. Handles from outside the scheduler are checked where they enter, and the
 * rest by assertions.
 */
abstract class RowTable {
  static final int NONE = -1;

  private static final int FIRST_ROWS = 64;

  private final int rowBytes;
  private final int limit;

  /** Keeps the memory at {@link #base} alive. */
  private ByteBuffer block;

  private long base;
  private int capacity = FIRST_ROWS;
  private int firstFree = NONE;
  private int extent;
  private int size;

  /** A free row's first four bytes link it to the next free one. */
  RowTable(int rowBytes, int limit) {
    this.rowBytes = BitUtil.align(rowBytes, 16);
    this.limit = limit;
    block = newBlock(capacity);
    base = start(block);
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
    if (extent == capacity) {
      grow();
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

  /** Reads a row's first and last cache lines. */
  final int touch(int row) {
    return getByte(row, 0) + getByte(row, rowBytes - 1);
  }

  private void grow() {
    int rows = Math.min(limit, capacity + capacity / 2);
    ByteBuffer grown = newBlock(rows);
    UnsafeApi.copyMemory(base, start(grown), (long) extent * rowBytes);
    BufferUtil.free(block);
    block = grown;
    base = start(grown);
    capacity = rows;
  }

  private ByteBuffer newBlock(int rows) {
    return ByteBuffer.allocateDirect(
        Math.toIntExact((long) rows * rowBytes + BitUtil.CACHE_LINE_LENGTH));
  }

  private static long start(ByteBuffer block) {
    return (BufferUtil.address(block) + BitUtil.CACHE_LINE_LENGTH - 1) & -BitUtil.CACHE_LINE_LENGTH;
  }

  private long address(int row) {
    assert row >= 0 && row < capacity;
    return base + (long) row * rowBytes;
  }

  /** The offset of one of {@code length} longs that start at {@code offset}. */
  static int element(int offset, int index, int length) {
    assert index >= 0 && index < length;
    return offset + index * Long.BYTES;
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
