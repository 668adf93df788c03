package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.util.Arrays;
import org.agrona.collections.Hashing;
import org.agrona.collections.Long2LongHashMap;

/**
 * Finds an ask's row for a location. Most asks are made and served in one burst, so the rows of the
 * ask in hand are hashed in a small table that never leaves the cache. An ask that is large, or
 * that keeps coming back while it waits, goes in a map of all such rows.
 */
final class PlaceIndex {
  private static final int SLOT_BITS = 9;
  private static final int MAX_IN_HAND = 96;
  private static final int MAX_WALKS = 3;
  private static final int ALWAYS_WALKED = 3;

  private final AskTable asks;
  private final PlaceTable table;
  private final Long2LongHashMap mapped = new Long2LongHashMap(NONE);

  /** A turn above a row. Slots of earlier turns are empty; a row may have been freed since. */
  private final long[] slots = new long[1 << SLOT_BITS];

  private int inHand = NONE;
  private int turn;
  private int filled;

  PlaceIndex(AskTable asks, PlaceTable table) {
    this.asks = asks;
    this.table = table;
  }

  int find(int ask, int location) {
    if (ask != inHand && !takeInHand(ask)) {
      return (int) mapped.get(Hashing.compoundKey(ask, location));
    }
    for (int slot = slotOf(location); isFilled(slot); slot = after(slot)) {
      int place = (int) slots[slot];
      if (table.location(place) == location && table.ask(place) == ask) {
        return place;
      }
    }
    return NONE;
  }

  /** The row is on its ask's list already. */
  void add(int ask, int location, int place) {
    asks.addPlaceCount(ask, 1);
    if (asks.placesMapped(ask)) {
      mapped.put(Hashing.compoundKey(ask, location), place);
    } else if (asks.placeCount(ask) > MAX_IN_HAND) {
      map(ask);
    } else if (ask == inHand && filled < 2 * MAX_IN_HAND) {
      fill(location, place);
    } else {
      inHand = NONE;
    }
  }

  void remove(int ask, int location) {
    asks.addPlaceCount(ask, -1);
    if (asks.placesMapped(ask)) {
      mapped.remove(Hashing.compoundKey(ask, location));
      asks.placesMapped(ask, asks.placeCount(ask) > 0);
    }
  }

  /** The ask has stopped waiting, so its next burst is a new one. */
  void rest(int ask) {
    asks.walks(ask, 0);
    if (asks.placesMapped(ask) && asks.placeCount(ask) <= MAX_IN_HAND * 2 / 3) {
      asks.placesMapped(ask, false);
      for (int place = asks.places(ask); place != NONE; place = table.askLinks.next(place)) {
        mapped.remove(Hashing.compoundKey(ask, table.location(place)));
      }
    }
  }

  /** Returns false if the ask's rows are in the map instead. */
  private boolean takeInHand(int ask) {
    if (asks.placesMapped(ask)) {
      return false;
    }
    if (asks.placeCount(ask) > ALWAYS_WALKED) {
      if (asks.walks(ask) == MAX_WALKS) {
        map(ask);
        return false;
      }
      asks.walks(ask, asks.walks(ask) + 1);
    }
    if (++turn == 0) {
      Arrays.fill(slots, 0);
      turn = 1;
    }
    inHand = ask;
    filled = 0;
    for (int place = asks.places(ask); place != NONE; place = table.askLinks.next(place)) {
      fill(table.location(place), place);
    }
    return true;
  }

  private void map(int ask) {
    inHand = NONE;
    asks.placesMapped(ask, true);
    for (int place = asks.places(ask); place != NONE; place = table.askLinks.next(place)) {
      mapped.put(Hashing.compoundKey(ask, table.location(place)), place);
    }
  }

  private void fill(int location, int place) {
    int slot = slotOf(location);
    while (isFilled(slot)) {
      slot = after(slot);
    }
    slots[slot] = (long) turn << Integer.SIZE | place;
    filled++;
  }

  private boolean isFilled(int slot) {
    return (int) (slots[slot] >> Integer.SIZE) == turn;
  }

  private static int slotOf(int location) {
    return (location * 0x9E3779B9) >>> (Integer.SIZE - SLOT_BITS);
  }

  private static int after(int slot) {
    return (slot + 1) & ((1 << SLOT_BITS) - 1);
  }
}
