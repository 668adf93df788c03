package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

/**
 * What applications want. An ask is in the demand tree unless everything that it may use has been
 * tried in vain for a reason of its own; lack of room or of quota alone never takes it out.
 */
final class Asks {
  private final AskTable table;
  private final AskIndex index;
  private final Places places;
  private final Locations locations;
  private final LocalityWaits waits;
  private final DemandTree tree;
  private final Shapes shapes;
  private final FitIndex fit;
  private final Timers timers;

  /** Asks that would take any node, but fit only nodes that they must avoid. */
  private int firstParked = NONE;

  Asks(State state) {
    this.table = state.asks;
    this.index = new AskIndex(table);
    this.places = state.places;
    this.locations = state.locations;
    this.waits = state.waits;
    this.tree = state.tree;
    this.shapes = state.shapes;
    this.fit = state.fit;
    this.timers = state.timers;
  }

  /** Overwrites one row, less the grants that lowered it and that the master has yet to see. */
  void request(
      Application application,
      int priority,
      long requestId,
      String name,
      long[] size,
      int count,
      boolean relaxed) {
    boolean anywhere = name.equals(Scheduler.ANYWHERE);
    int ask = index.find(application.number(), priority, requestId);
    int place = ask == NONE || anywhere ? NONE : findPlace(ask, name);
    if (ask == NONE || (!anywhere && place == NONE)) {
      if (count == 0) {
        return;
      }
      checkRoom(application);
    }
    if (ask == NONE) {
      ask = create(application, priority, requestId, shapeOf(size));
    } else if (count > 0) {
      reshape(application, ask, shapeOf(size));
    }
    if (anywhere) {
      table.count(ask, count - table.unseen(ask));
      table.relaxed(ask, relaxed);
    } else {
      if (place == NONE) {
        place = places.create(application, ask, name);
      }
      places.table.count(place, count - places.table.unseen(place));
      places.table.relaxed(place, relaxed);
      places.settle(application, place);
    }
    settleAndPublish(application, ask);
  }

  /** Asks for the one container of an attempt that has no asks yet. */
  void requestMaster(Application application, long[] size) {
    checkRoom(application);
    application.masterAsk = create(application, 0, -1, shapeOf(size));
    table.count(application.masterAsk, 1);
    settleAndPublish(application, application.masterAsk);
  }

  /** Changes the counts of the rows that a grant concerns. Places may be {@code NONE}. */
  boolean adjust(
      Application application, int ask, int hostPlace, int rackPlace, int count, int unseen) {
    adjustPlace(application, hostPlace, count, unseen);
    adjustPlace(application, rackPlace, count, unseen);
    table.addCount(ask, count);
    table.addUnseen(ask, unseen);
    return settle(application, ask);
  }

  /** Drops every ask of an application. None may have an unacknowledged grant. */
  void cancelAll(Application application) {
    for (int slot = 0; slot < application.children.slots(); slot++) {
      int ask = application.children.value(slot);
      if (ask >= 0) {
        while (table.places(ask) != NONE) {
          places.table.count(table.places(ask), 0);
          places.settle(application, table.places(ask));
        }
        table.count(ask, 0);
        settle(application, ask);
      }
    }
    tree.publish(application);
  }

  /** Has everything that an application waits for tried again. */
  void wakeAll(Application application) {
    for (int slot = 0; slot < application.children.slots(); slot++) {
      int ask = application.children.value(slot);
      if (ask >= 0) {
        wakeRows(ask);
        settle(application, ask);
      }
    }
    tree.publish(application);
  }

  /** A location got its first node or lost its last, which changes who must wait for it. */
  void presenceChanged(Location location) {
    PlaceTable rows = places.table;
    for (int place = location.places; place != NONE; place = rows.locationLinks.next(place)) {
      if (rows.state(place) != PlaceTable.IDLE) {
        places.countPresent(rows.ask(place), location, location.isPresent() ? 1 : -1);
        settleAndPublish(rows.ask(place));
      }
    }
  }

  void widenDue() {
    for (int ask = waits.widenOne(); ask != NONE; ask = waits.widenOne()) {
      settleAndPublish(ask);
    }
  }

  int firstParked() {
    return firstParked;
  }

  void park(int ask) {
    table.parked(ask, true);
    firstParked = table.parkedLinks.push(firstParked, ask);
  }

  void unpark(int ask) {
    if (table.parked(ask)) {
      table.parked(ask, false);
      firstParked = table.parkedLinks.remove(firstParked, ask);
    }
  }

  void settleAndPublish(int ask) {
    settleAndPublish(tree.application(table.application(ask)), ask);
  }

  private void settleAndPublish(Application application, int ask) {
    if (settle(application, ask)) {
      tree.publish(application);
    }
  }

  /**
   * Follows any change of an ask or its rows, and frees it if it is of no further use. Returns
   * whether its application needs {@link DemandTree#publish}.
   */
  private boolean settle(Application application, int ask) {
    waits.settle(ask);
    boolean contending = table.count(ask) > 0 && hasSomethingToTry(ask);
    boolean changed = contending != table.contending(ask);
    if (changed) {
      table.contending(ask, contending);
      if (contending) {
        tree.contend(application, ask);
      } else {
        application.children.clear(table.slot(ask));
      }
    }
    if (table.count(ask) <= 0 && table.unseen(ask) == 0 && table.places(ask) == NONE) {
      destroy(application, ask);
    }
    return changed;
  }

  private boolean hasSomethingToTry(int ask) {
    return (table.acceptsAnyNode(ask) && !table.parked(ask))
        || table.hostCandidates(ask) != NONE
        || (table.acceptsRacks(ask) && table.rackCandidates(ask) != NONE);
  }

  private void adjustPlace(Application application, int place, int count, int unseen) {
    if (place != NONE) {
      places.table.addCount(place, count);
      places.table.addUnseen(place, unseen);
      places.settle(application, place);
    }
  }

  private int findPlace(int ask, String name) {
    Location location = locations.find(name);
    return location == null ? NONE : places.find(ask, location.id);
  }

  private void checkRoom(Application application) {
    Exclusions.checkRowLimit(application);
    if (table.isFull() || places.table.isFull()) {
      throw new RefusedException(
          "the scheduler holds its limit of %d asks or %d host and rack rows"
              .formatted(Limits.ASKS, Limits.PLACES));
    }
  }

  private int shapeOf(long[] size) {
    int shape = shapes.find(size);
    if (shape == NONE) {
      shape = shapes.define(size, timers.now());
      fit.define(shape);
    }
    return shape;
  }

  private int create(Application application, int priority, long requestId, int shape) {
    int ask = table.create(application.number(), priority, requestId, shape);
    table.slot(ask, application.children.add(ask));
    shapes.retain(shape);
    index.add(ask);
    application.rows++;
    return ask;
  }

  private void reshape(Application application, int ask, int shape) {
    if (shape != table.shape(ask)) {
      shapes.release(table.shape(ask), timers.now());
      shapes.retain(shape);
      table.shape(ask, shape);
      wakeRows(ask);
      if (table.contending(ask)) {
        tree.contend(application, ask);
        tree.publish(application);
      }
    }
  }

  private void wakeRows(int ask) {
    unpark(ask);
    Links rows = places.table.askLinks;
    for (int place = table.places(ask); place != NONE; place = rows.next(place)) {
      places.wake(place);
    }
  }

  private void destroy(Application application, int ask) {
    unpark(ask);
    index.remove(ask);
    shapes.release(table.shape(ask), timers.now());
    application.children.remove(table.slot(ask));
    application.rows--;
    if (ask == application.masterAsk) {
      application.masterAsk = NONE;
    }
    table.free(ask);
  }
}
