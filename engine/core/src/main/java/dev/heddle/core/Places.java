package dev.heddle.core;

import static dev.heddle.core.PlaceTable.CANDIDATE;
import static dev.heddle.core.PlaceTable.IDLE;
import static dev.heddle.core.PlaceTable.PARKED;
import static dev.heddle.core.RowTable.NONE;

import java.util.BitSet;
import org.agrona.collections.Hashing;
import org.agrona.collections.Long2LongHashMap;

/**
 * Keeps the host and rack rows of asks on the right lists. A row that can take a grant is either a
 * candidate of its ask or, once tried in vain, parked at its location, so it is not tried again
 * until a node there gains room. After any change here, the ask needs {@link Asks#settle}.
 */
final class Places {
  /** Walking this many of an ask's own rows costs less than one miss in the index of all rows. */
  private static final int MAX_WALKED = 24;

  final PlaceTable table = new PlaceTable();
  private final Long2LongHashMap byAskAndLocation = new Long2LongHashMap(NONE);
  private final AskTable asks;
  private final Locations locations;

  /** By location id: whether any row is parked there. Asking the location would miss the cache. */
  private final BitSet hasParked = new BitSet();

  Places(AskTable asks, Locations locations) {
    this.asks = asks;
    this.locations = locations;
  }

  boolean anyParkedAt(int location) {
    return hasParked.get(location);
  }

  int find(int ask, int location) {
    if (asks.placesIndexed(ask)) {
      return (int) byAskAndLocation.get(Hashing.compoundKey(ask, location));
    }
    int place = asks.places(ask);
    while (place != NONE && table.location(place) != location) {
      place = table.askLinks.next(place);
    }
    return place;
  }

  /** The ask's row for a location if it still wants containers there, or {@code NONE}. */
  int findWanting(int ask, int location) {
    int place = find(ask, location);
    return place != NONE && table.count(place) > 0 ? place : NONE;
  }

  /** Reads what {@link #settle} will need of a row, and returns something of it. */
  int touch(int place) {
    return asks.count(table.ask(place)) + locations.get(table.location(place)).users;
  }

  int create(Application application, int ask, Location location) {
    location.users++;
    int place = table.create(ask, location.id);
    asks.places(ask, table.askLinks.push(asks.places(ask), place));
    location.places = table.locationLinks.push(location.places, place);
    application.rows++;
    asks.addPlaceCount(ask, 1);
    if (asks.placesIndexed(ask)) {
      index(place);
    } else if (asks.placeCount(ask) > MAX_WALKED) {
      asks.placesIndexed(ask, true);
      for (int row = place; row != NONE; row = table.askLinks.next(row)) {
        index(row);
      }
    }
    return place;
  }

  /** Follows a change of the row's counts. Frees it if it is of no further use. */
  void settle(Application application, int place) {
    Location location = locations.get(table.location(place));
    int ask = table.ask(place);
    boolean wanted = table.count(place) > 0 && (!location.isRack || table.relaxed(place));
    if (wanted != (table.state(place) != IDLE)) {
      move(place, location, wanted ? CANDIDATE : IDLE);
      asks.addWantedPlaces(ask, wanted ? 1 : -1);
      if (location.isPresent()) {
        countPresent(ask, location, wanted ? 1 : -1);
      }
    }
    if (table.count(place) <= 0 && table.unseen(place) == 0) {
      asks.addPlaceCount(ask, -1);
      if (asks.placesIndexed(ask)) {
        byAskAndLocation.remove(Hashing.compoundKey(ask, location.id));
        asks.placesIndexed(ask, asks.placeCount(ask) > 0);
      }
      asks.places(ask, table.askLinks.remove(asks.places(ask), place));
      location.places = table.locationLinks.remove(location.places, place);
      locations.release(location);
      table.free(place);
      application.rows--;
    }
  }

  void countPresent(int ask, Location location, int delta) {
    if (location.isRack) {
      asks.addPresentRacks(ask, delta);
    } else {
      asks.addPresentHosts(ask, delta);
    }
  }

  void park(int place) {
    move(place, locations.get(table.location(place)), PARKED);
  }

  void wake(int place) {
    if (table.state(place) == PARKED) {
      move(place, locations.get(table.location(place)), CANDIDATE);
    }
  }

  private void index(int place) {
    byAskAndLocation.put(Hashing.compoundKey(table.ask(place), table.location(place)), place);
  }

  private void move(int place, Location location, int state) {
    int ask = table.ask(place);
    Links links = table.stateLinks;
    if (table.state(place) == CANDIDATE) {
      candidates(ask, location, links.remove(candidates(ask, location), place));
    } else if (table.state(place) == PARKED) {
      location.parkedPlaces = links.remove(location.parkedPlaces, place);
      hasParked.set(location.id, location.parkedPlaces != NONE);
    }
    table.state(place, state);
    if (state == CANDIDATE) {
      candidates(ask, location, links.push(candidates(ask, location), place));
    } else if (state == PARKED) {
      location.parkedPlaces = links.push(location.parkedPlaces, place);
      hasParked.set(location.id);
    }
  }

  private int candidates(int ask, Location kind) {
    return kind.isRack ? asks.rackCandidates(ask) : asks.hostCandidates(ask);
  }

  private void candidates(int ask, Location kind, int head) {
    if (kind.isRack) {
      asks.rackCandidates(ask, head);
    } else {
      asks.hostCandidates(ask, head);
    }
  }
}
