package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;
import static dev.heddle.spi.policy.Amounts.MEMORY;
import static dev.heddle.spi.policy.Amounts.VCORES;

import dev.heddle.spi.policy.Limit;

/** Checks masters' requests, and turns them into asks and their rows. */
final class Requests {
  private final State state;
  private final AskTable table;
  private final Places places;
  private final Asks asks;
  private final long[] size;

  Requests(State state) {
    this.state = state;
    this.table = state.askTable;
    this.places = state.places;
    this.asks = state.asks;
    this.size = new long[state.types];
  }

  void checkLength(long[] resources) {
    if (resources.length != size.length) {
      throw new RefusedException(
          "the cluster has %d resource types, not %d".formatted(size.length, resources.length));
    }
  }

  /** What a container that asks for these resources gets, valid until the next call. */
  long[] normalized(long[] resources) {
    checkLength(resources);
    size[MEMORY] = state.resources[MEMORY].normalize(resources[MEMORY]);
    size[VCORES] = state.resources[VCORES].normalize(resources[VCORES]);
    for (int type = Vector.OTHERS; type < size.length; type++) {
      size[type] = state.resources[type].normalize(resources[type]);
    }
    return size;
  }

  /** As {@link #normalized(long[])}, within a queue's own limit. */
  long[] normalized(long[] resources, Queue queue) {
    normalized(resources);
    long[] largest = queue.largest;
    for (int type = 0; largest != null && type < size.length; type++) {
      if (resources[type] > largest[type]) {
        QueueShare share = queue.share(state.partitions.unlabelled);
        throw new RefusedException(
            "requested %s %d is above the maximum allocation of %d in queue %s.%s"
                .formatted(
                    state.resources[type].name(),
                    resources[type],
                    largest[type],
                    queue.path,
                    new Wording(state).remedy(Limit.CONTAINER_SIZE, share, "", resources)));
      }
      size[type] = Math.min(size[type], largest[type]);
    }
    return size;
  }

  /** Overwrites one row, less the grants that lowered it and that the master has yet to see. */
  void apply(Application application, Request request) {
    check(request);
    String name = request.location;
    // The cached hash settles it for most names, without a look at their characters.
    boolean anywhere =
        name.hashCode() == Scheduler.ANYWHERE.hashCode() && name.equals(Scheduler.ANYWHERE);
    int location = anywhere ? NONE : state.locations.find(name);
    if (!anywhere && location == NONE) {
      Locations.checkName(name);
    }
    int ask = asks.find(application, request.priority, request.requestId);
    int place = ask == NONE || location == NONE ? NONE : places.index.find(ask, location);
    if (ask == NONE || (!anywhere && place == NONE)) {
      if (request.count == 0) {
        return;
      }
      checkRoom(application);
    }
    if (request.count > 0 && (ask == NONE || !isDefinedAs(application, ask, request))) {
      ask = define(application, ask, request, anywhere);
    }
    if (anywhere) {
      table.count(ask, request.count - table.unseen(ask));
      table.relaxed(ask, request.relaxLocality);
    } else {
      if (place == NONE) {
        location = location != NONE ? location : state.locations.add(name);
        place = places.create(application, ask, location);
      }
      places.table.count(place, request.count - places.table.unseen(place));
      places.table.relaxed(place, request.relaxLocality || !Locations.isRack(location));
      places.settle(application, place);
    }
    asks.settle(application.claim(table.partition(ask)), ask, false);
    state.planner.wake();
  }

  /** Asks for the one container of an attempt that has no asks yet. */
  void requestMaster(Application application, long[] masterSize) {
    checkRoom(application);
    int shape = state.room.shapeOf(masterSize);
    int ask = asks.create(application.home, AskTable.MASTER, 0, -1, shape);
    application.masterAsk = ask;
    table.count(ask, 1);
    asks.settle(ask);
    flagIfUnsatisfiable(application.home, shape);
    state.planner.wake();
  }

  void checkRoom(Application application) {
    // One request may add both an ask and a row of it.
    if (application.rows + 2 > Limits.ROWS_PER_APPLICATION) {
      throw new RefusedException(
          "an application may have %d asks, host and rack rows and blacklist entries in all"
              .formatted(Limits.ROWS_PER_APPLICATION));
    }
    if (table.isFull() || places.table.isFull()) {
      throw new RefusedException(
          "the scheduler holds its limit of %d asks or %d host and rack rows"
              .formatted(Limits.ASKS, Limits.PLACES));
    }
  }

  private static void check(Request request) {
    int most = request.gang ? Limits.GANG : Limits.COUNT;
    if (request.count < 0 || request.count > most) {
      throw new RefusedException(
          "a %s may be for 0 to %d containers, not %d"
              .formatted(request.gang ? "gang" : "request", most, request.count));
    }
  }

  /** A quick test that spares {@link #define} for all but the first of an ordinary ask's rows. */
  private boolean isDefinedAs(Application application, int ask, Request request) {
    return !request.gang
        && table.kind(ask) == AskTable.PLAIN
        && request.label.isEmpty()
        && table.partition(ask) == application.homePartition
        && application.queue.largest == null
        && Shapes.same(state.sizeOfAsk(ask), request.resources);
  }

  /** Makes the ask, or gives it the request's size, label and kind. */
  private int define(Application application, int ask, Request request, boolean anywhere) {
    boolean gang = request.gang || (!anywhere && ask != NONE && table.kind(ask) == AskTable.GANG);
    if (gang
        && (!anywhere || !request.relaxLocality || (ask != NONE && table.places(ask) != NONE))) {
      throw new RefusedException("a gang cannot name hosts or racks");
    }
    int kind = gang ? AskTable.GANG : AskTable.PLAIN;
    normalized(request.resources, application.queue);
    Claim claim =
        request.label.isEmpty()
            ? application.home
            : state.memberships.claim(
                application, state.partitions.requested(application.queue, request.label));
    int shape = state.room.shapeOf(size);
    if (ask == NONE) {
      ask = asks.create(claim, kind, request.priority, request.requestId, shape);
    } else if (shape != table.shape(ask)
        || kind != table.kind(ask)
        || claim.partition.index != table.partition(ask)) {
      asks.redefine(ask, claim, kind, shape);
    } else {
      return ask;
    }
    flagIfUnsatisfiable(claim, shape);
    return ask;
  }

  private void flagIfUnsatisfiable(Claim claim, int shape) {
    if (!state.partitions.couldHold(claim.partition, shape) && state.nodeTable.size() > 0) {
      state.listener.askUnsatisfiable(claim.number());
    }
  }
}
