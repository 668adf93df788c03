package dev.heddle.core;

import static dev.heddle.core.PlaceTable.CANDIDATE;
import static dev.heddle.core.PlaceTable.IDLE;
import static dev.heddle.core.PlaceTable.PARKED;
import static dev.heddle.core.RowTable.NONE;

import java.util.BitSet;
import java.util.function.IntConsumer;

/**
 * Keeps the host and rack rows of asks on the right lists. A row that can take a grant is either a
 * candidate of its ask or, once tried in vain, parked at its location, so it is not tried again
 * until a node there gains room. After any change here, the ask needs {@link Asks#settle}.
 */
final class Places {
  final PlaceTable table = new PlaceTable();
  final PlaceIndex index;

  private final AskTable asks;
  private final Locations locations;

  /** By location id: whether any row is parked there. Asking the location would miss the cache. */
  private final BitSet hasParked = new BitSet();

  Places(AskTable asks, Locations locations) {
    this.asks = asks;
    this.locations = locations;
    this.index = new PlaceIndex(asks, table);
  }

  boolean anyParkedAt(int location) {
    return hasParked.get(location);
  }

  /** The ask's row for a location if it still wants containers there, or {@code NONE}. */
  int findWanting(int ask, int location) {
    int place = index.find(ask, location);
    return place != NONE && table.count(place) > 0 ? place : NONE;
  }

  /** Visits the rows that can take a grant at a location. The visitor must not move them. */
  void forEachWanting(int location, IntConsumer visitor) {
    Links links = table.locationLinks;
    for (int place = locations.candidates(location); place != NONE; place = links.next(place)) {
      visitor.accept(place);
    }
    if (anyParkedAt(location)) {
      Waiters waiters = locations.get(location).waiters();
      for (int position = 0; position < waiters.size(); position++) {
        visitor.accept(waiters.get(position));
      }
    }
  }

  int create(Application application, int ask, int location) {
    locations.retain(location);
    int place = table.create(ask, location);
    asks.places(ask, table.askLinks.push(asks.places(ask), place));
    index.add(ask, location, place);
    application.rows++;
    return place;
  }

  /** Follows a change of the row's counts. Frees it if it is of no further use. */
  void settle(Application application, int place) {
    int location = table.location(place);
    int ask = table.ask(place);
    if (table.count(place) > 0 && table.relaxed(place)) {
      if (table.state(place) == IDLE) {
        nominate(place, ask, location);
        countWanted(ask, location, 1);
      }
      return;
    }
    if (table.state(place) != IDLE) {
      retire(place, ask, location);
    }
    freeIfSpent(application, place);
  }

  /** A grant has been made where the row wanted one. */
  void lower(int place) {
    table.addUnseen(place, 1);
    table.addCount(place, -1);
    if (table.count(place) == 0 && table.state(place) != IDLE) {
      retire(place, table.ask(place), table.location(place));
    }
  }

  /** The master has seen such a grant. */
  void seen(Application application, int place) {
    table.addUnseen(place, -1);
    freeIfSpent(application, place);
  }

  void countPresent(int ask, int location, int delta) {
    asks.addPresent(ask, Locations.isRack(location), delta);
  }

  /** Parks a candidate of an ask in this leaf. */
  void park(int place, QueueShare leaf) {
    int location = table.location(place);
    int ask = table.ask(place);
    unlist(place, ask, location);
    table.state(place, PARKED);
    table.parkedAt(place, locations.get(location).waiters().add(place, asks.shape(ask), leaf));
    hasParked.set(location);
  }

  void wake(int place) {
    if (table.state(place) == PARKED) {
      unpark(place, table.location(place));
      nominate(place, table.ask(place), table.location(place));
    }
  }

  private void retire(int place, int ask, int location) {
    if (table.state(place) == CANDIDATE) {
      unlist(place, ask, location);
    } else {
      unpark(place, location);
    }
    table.state(place, IDLE);
    countWanted(ask, location, -1);
  }

  private void freeIfSpent(Application application, int place) {
    if (table.count(place) <= 0 && table.unseen(place) == 0) {
      int location = table.location(place);
      int ask = table.ask(place);
      index.remove(ask, location);
      asks.places(ask, table.askLinks.remove(asks.places(ask), place));
      locations.release(location);
      table.destroy(place);
      application.rows--;
    }
  }

  private void countWanted(int ask, int location, int delta) {
    asks.addWantedPlaces(ask, delta);
    if (locations.isPresent(location)) {
      countPresent(ask, location, delta);
    }
  }

  private void nominate(int place, int ask, int location) {
    boolean rack = Locations.isRack(location);
    table.state(place, CANDIDATE);
    asks.candidates(ask, rack, table.candidateLinks.push(asks.candidates(ask, rack), place));
    locations.candidates(location, table.locationLinks.push(locations.candidates(location), place));
  }

  private void unlist(int place, int ask, int location) {
    boolean rack = Locations.isRack(location);
    asks.candidates(ask, rack, table.candidateLinks.remove(asks.candidates(ask, rack), place));
    locations.candidates(
        location, table.locationLinks.remove(locations.candidates(location), place));
  }

  private void unpark(int place, int location) {
    Waiters waiters = locations.get(location).waiters();
    int position = table.parkedAt(place);
    table.parkedAt(waiters.remove(position), position);
    hasParked.set(location, waiters.size() > 0);
  }
}
