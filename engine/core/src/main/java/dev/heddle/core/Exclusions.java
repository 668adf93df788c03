package dev.heddle.core;

import org.agrona.collections.IntHashSet;

/** The nodes that an application keeps off: its blacklist, and where its masters failed. */
final class Exclusions {
  /** The other nodes may stay full, and a doubtful node is better than none for ever. */
  private static final long AVOID_MILLIS = 30_000;

  private final NodeTable nodes;
  private final Locations locations;
  private final Timers timers;
  private final Asks asks;

  Exclusions(State state, Asks asks) {
    this.nodes = state.nodes;
    this.locations = state.locations;
    this.timers = state.timers;
    this.asks = asks;
  }

  static void checkRowLimit(Application application) {
    // One request may add both an ask and a row of it.
    if (application.rows + 2 > Limits.ROWS_PER_APPLICATION) {
      throw new RefusedException(
          "an application may have %d asks, host and rack rows and blacklist entries in all"
              .formatted(Limits.ROWS_PER_APPLICATION));
    }
  }

  boolean excludes(Application application, int node) {
    IntHashSet blacklist = application.blacklist;
    if (blacklist != null
        && (blacklist.contains(nodes.host(node)) || blacklist.contains(nodes.rack(node)))) {
      return true;
    }
    return application.avoiding && ranMaster(application, node);
  }

  void blacklist(Application application, String name) {
    if (application.blacklist == null) {
      application.blacklist = new IntHashSet();
    }
    Location known = locations.find(name);
    if (known == null || !application.blacklist.contains(known.id)) {
      checkRowLimit(application);
      application.blacklist.add(locations.retain(name).id);
      application.rows++;
    }
  }

  void unblacklist(Application application, String name) {
    Location known = locations.find(name);
    if (known != null && application.blacklist != null && application.blacklist.remove(known.id)) {
      locations.release(known);
      application.rows--;
      asks.wakeAll(application);
    }
  }

  /** What is free of one resource on the active nodes that an application has blacklisted. */
  long availableOnBlacklist(Application application, int type) {
    IntHashSet blacklist = application.blacklist;
    if (blacklist == null) {
      return 0;
    }
    long sum = 0;
    for (IntHashSet.IntIterator ids = blacklist.iterator(); ids.hasNext(); ) {
      Location location = locations.get(ids.nextValue());
      for (int position = 0; position < location.words(); position++) {
        for (long bits = location.wordBits(position); bits != 0; bits &= bits - 1) {
          int node = (location.wordIndex(position) << 6) + Long.numberOfTrailingZeros(bits);
          boolean countedWithRack = !location.isRack && blacklist.contains(nodes.rack(node));
          if (nodes.state(node) == NodeTable.ACTIVE && !countedWithRack) {
            sum += nodes.available(node, type);
          }
        }
      }
    }
    return sum;
  }

  /** Keeps a new master off its predecessors' nodes for a while, if another node could hold it. */
  void avoidFormerNodes(Application application, long[] size) {
    if (application.formerMasterNodes == null || !anotherNodeCouldHold(application, size)) {
      return;
    }
    application.avoiding = true;
    application.avoidanceTimer =
        timers.start(
            timers.after(AVOID_MILLIS),
            () -> {
              application.avoiding = false;
              asks.wakeAll(application);
              return Timeouts.NEVER;
            });
  }

  void masterPlaced(Application application, int node) {
    stopAvoiding(application);
    if (application.formerMasterNodes == null) {
      application.formerMasterNodes = new IntHashSet();
    }
    application.formerMasterNodes.add(node);
  }

  void attemptEnded(Application application) {
    stopAvoiding(application);
    if (application.blacklist != null) {
      application.rows -= application.blacklist.size();
      application.blacklist.forEachInt(id -> locations.release(locations.get(id)));
      application.blacklist = null;
    }
  }

  private static void stopAvoiding(Application application) {
    application.avoiding = false;
    Timers.cancel(application.avoidanceTimer);
  }

  private static boolean ranMaster(Application application, int node) {
    return application.formerMasterNodes != null && application.formerMasterNodes.contains(node);
  }

  private boolean anotherNodeCouldHold(Application application, long[] size) {
    for (int node = 0; node < nodes.extent(); node++) {
      boolean could = nodes.state(node) == NodeTable.ACTIVE && !ranMaster(application, node);
      for (int type = 0; could && type < size.length; type++) {
        could = size[type] <= nodes.capacity(node, type);
      }
      if (could) {
        return true;
      }
    }
    return false;
  }
}
