package dev.heddle.sort;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Finds the latest record of a key in an upward batch. It is an open-addressed table at the top of
 * the arena, where the batch's index may overwrite it once the batch is full. It starts small, to
 * stay in the cache while there are few keys.
 *
 * <pre>
 * slot: | hash (32 bits) | record's address + 1 (32 bits) |, or 0
 * </pre>
 */
final class KeyTable {
  static final int ABSENT = -1;

  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ODD = 0x9e3779b97f4a7c15L;
  private static final int FIRST_SLOTS = 256;

  /** The record that {@link #find} found. */
  final Copy found = new Copy();

  private final Copy moving = new Copy();
  private final Batch batch;
  private final ByteBuffer arena;
  private final int arenaBytes;

  /** Random, so that no input is slow every time. */
  private final long seed = ThreadLocalRandom.current().nextLong();

  private int slots;
  private int keys;

  // Where the last search ended.
  private int slotAddress;
  private int hash;

  KeyTable(Batch batch, int arenaBytes) {
    this.batch = batch;
    this.arena = batch.arena;
    this.arenaBytes = arenaBytes;
    clear();
  }

  /** The batch's records must end at or below this. */
  int firstAddress() {
    return arenaBytes - slots * Long.BYTES;
  }

  void clear() {
    reset(FIRST_SLOTS);
  }

  private void reset(int newSlots) {
    slots = newSlots;
    keys = 0;
    for (int address = firstAddress(); address < arenaBytes; address += Long.BYTES) {
      arena.putLong(address, 0);
    }
  }

  /** Returns the address of the key's record, or {@link #ABSENT}. */
  int find(int partition, byte[] key, int offset, int length) {
    hash = hash(partition, key, offset, length);
    for (int slot = hash; ; slot++) {
      slotAddress = firstAddress() + (slot & (slots - 1)) * Long.BYTES;
      long content = arena.getLong(slotAddress);
      if (content == 0) {
        return ABSENT;
      }
      if ((int) (content >>> Integer.SIZE) == hash) {
        int address = (int) content - 1;
        found.load(arena, address, true);
        if (Arrays.equals(found.bytes, 0, found.keyLength, key, offset, offset + length)) {
          if (found.partition == partition) {
            return address;
          }
          if (found.partition == Header.DEAD) {
            // The key's next record takes over the slot.
            return ABSENT;
          }
        }
      }
    }
  }

  /** Makes this the record of the key that was last searched for. */
  void put(int address) {
    if (arena.getLong(slotAddress) == 0) {
      keys++;
    }
    arena.putLong(slotAddress, ((long) hash << Integer.SIZE) | (address + 1L));
  }

  /** Makes sure of room for another key, or returns false if the records are in the way. */
  boolean makeRoom() {
    if (keys < slots / 2) {
      return true;
    }
    if (arenaBytes - 2L * slots * Long.BYTES < batch.recordBytes()) {
      return keys < slots - slots / 4;
    }
    reset(2 * slots);
    for (int address = 0; address < batch.recordBytes(); ) {
      int word = Records.word(arena, address);
      moving.load(arena, address, false);
      if (moving.partition != Header.DEAD) {
        find(moving.partition, moving.bytes, 0, moving.keyLength);
        put(address);
      }
      address += Header.bytes(word) + moving.keyLength + Records.valueLength(arena, address, word);
    }
    return true;
  }

  private int hash(int partition, byte[] key, int offset, int length) {
    long state = mix(seed ^ (((long) partition << Integer.SIZE) | length));
    int end = offset + length;
    for (; end - offset >= Long.BYTES; offset += Long.BYTES) {
      state = mix(state ^ (long) WORD.get(key, offset));
    }
    long tail = 0;
    if (key.length - offset >= Long.BYTES) {
      tail = (long) WORD.get(key, offset) & ~(-1L << (Byte.SIZE * (end - offset)));
    } else {
      for (int i = end - 1; i >= offset; i--) {
        tail = (tail << Byte.SIZE) | (key[i] & 0xff);
      }
    }
    return (int) ((mix(state ^ tail) * ODD) >>> Integer.SIZE);
  }

  private static long mix(long state) {
    return (state * ODD) ^ Math.multiplyHigh(state, ODD);
  }
}
