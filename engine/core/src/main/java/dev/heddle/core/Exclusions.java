package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import org.agrona.collections.IntHashSet;

/** The nodes that an application keeps off: its blacklist, and where its masters failed. */
final class Exclusions {
  /** The other nodes may stay full, and a doubtful node is better than none for ever. */
  private static final long AVOID_MILLIS = 30_000;

  private final State state;
  private final NodeTable nodes;
  private final Locations locations;

  Exclusions(State state) {
    this.state = state;
    this.nodes = state.nodeTable;
    this.locations = state.locations;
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
    int known = locations.find(name);
    if (known == NONE || !application.blacklist.contains(known)) {
      state.requests.checkRoom(application);
      Location location = locations.get(locations.retain(name));
      application.blacklist.add(location.id);
      application.rows++;
      location.forEachNode(
          node -> {
            state.reservations.dropIfFor(application, node);
            state.gangs.releaseIfFor(application, node);
            return true;
          });
    }
  }

  void unblacklist(Application application, String name) {
    int known = locations.find(name);
    if (known != NONE && application.blacklist != null && application.blacklist.remove(known)) {
      locations.release(known);
      application.rows--;
      application.forEachAsk(state.asks::wake);
      state.planner.wake();
    }
  }

  /** What is free of one resource on the usable nodes that a claim's owner has blacklisted. */
  long availableOnBlacklist(Claim claim, int type) {
    IntHashSet blacklist = claim.application.blacklist;
    if (blacklist == null) {
      return 0;
    }
    long[] sum = {0};
    for (int id : blacklist) {
      Location location = locations.get(id);
      location.forEachNode(
          node -> {
            boolean countedWithRack = !Locations.isRack(id) && blacklist.contains(nodes.rack(node));
            if (nodes.takesWork(node)
                && nodes.partition(node) == claim.partition.index
                && !countedWithRack) {
              sum[0] += nodes.available(node, type);
            }
            return true;
          });
    }
    return sum[0];
  }

  /** Keeps a new master off its predecessors' nodes for a while, if another node could hold it. */
  void avoidFormerNodes(Application application, long[] size) {
    if (application.formerMasterNodes == null || !anotherNodeCouldHold(application, size)) {
      return;
    }
    application.avoiding = true;
    application.avoidanceTimer =
        state.timers.start(
            state.timers.after(AVOID_MILLIS),
            () -> {
              application.avoiding = false;
              application.forEachAsk(state.asks::wake);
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
      application.blacklist.forEachInt(locations::release);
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
      if (nodes.takesWork(node)
          && application.home.partition.reaches(state.partitions.ofNode(node))
          && !ranMaster(application, node)
          && state.room.countWhenEmpty(node, size) > 0) {
        return true;
      }
    }
    return false;
  }
}
