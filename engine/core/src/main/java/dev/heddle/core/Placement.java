package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.util.function.IntPredicate;

/** Chooses the node for an ask: a host that it names, then a rack that it names, then any. */
final class Placement {
  /** With no more fitting nodes than this, looking at each beats trying a large ask's rows. */
  private static final int FEW_NODES = 4;

  /**
   * An unopposed ask with no more rows than this tries them all again, which is cheaper than
   * parking.
   */
  private static final int FEW_ROWS = 64;

  /** Where there is room to spare, nodes are used in a row, and so are fetched 16 at a time. */
  private static final int AHEAD_SHIFT = 4;

  private static final int UNUSABLE = 0;
  private static final int ANY_NODE = 1;
  private static final int NAMED_RACK = 2;
  private static final int NAMED_HOST = 3;

  private final State state;
  private final AskTable table;
  private final NodeTable nodes;
  private final Places places;
  private final Locations locations;
  private final Steps steps;
  private final Exclusions exclusions;

  /** Where the next search of all nodes starts, so that containers spread over them. */
  private int cursor;

  /** The same for {@link #forEachUsable}. */
  private int surveyCursor;

  /** The group of nodes that was last fetched ahead. */
  private int fetched;

  Placement(State state) {
    this.state = state;
    this.table = state.askTable;
    this.nodes = state.nodeTable;
    this.places = state.places;
    this.locations = state.locations;
    this.steps = state.steps;
    this.exclusions = state.exclusions;
  }

  /**
   * Returns the node, or {@code NONE} after parking everything that the ask had to try.
   *
   * @param unopposed whether no one else waits, so that the ask is likely to be served whole
   */
  int choose(Claim claim, int ask, boolean unopposed) {
    Application application = claim.application;
    Partition partition = claim.partition;
    int shape = table.shape(ask);
    if (state.advice.packs) {
      cursor = 0;
    }
    boolean brisk = unopposed && table.wantedPlaces(ask) <= FEW_ROWS && table.acceptsAnyNode(ask);
    int node = table.wantedPlaces(ask) > 0 ? namedNode(claim, ask, brisk) : NONE;
    if (node == NONE && table.acceptsAnyNode(ask) && !table.parked(ask)) {
      if (table.kind(ask) == AskTable.GROWTH) {
        node = partition.reach.fits(growingOn(ask), shape) ? growingOn(ask) : NONE;
      } else {
        // Shared labels lend their nodes only when the unlabelled ones are full.
        node = anyNode(application, partition.fit, shape);
        if (unopposed && node != NONE && node >> AHEAD_SHIFT != fetched) {
          fetched = node >> AHEAD_SHIFT;
          state.lookahead.nodes(fetched << AHEAD_SHIFT, 1 << AHEAD_SHIFT);
        }
        if (node == NONE && partition.reach != partition.fit) {
          node = anyNode(application, partition.reach, shape);
        }
      }
      if (node == NONE) {
        state.asks.park(ask, claim.user.leaf);
      }
    }
    return node == NONE && brisk ? namedNode(claim, ask, false) : node;
  }

  /** Whether something other than its rows keeps an ask off a node. */
  boolean bars(Application application, int ask, int node) {
    return table.kind(ask) == AskTable.GROWTH
        ? node != growingOn(ask)
        : exclusions.excludes(application, node);
  }

  /** Whether the ask would take one of its own partition's nodes now, if that had room. */
  boolean mayUse(int ask, int node) {
    return nodes.takesWork(node)
        && nodes.partition(node) == table.partition(ask)
        && !bars(state.applicationOfAsk(ask), ask, node)
        && locality(ask, node) != UNUSABLE;
  }

  /**
   * Visits the nodes that an ask {@link #mayUse}, until the visitor returns false. A node may come
   * twice. Successive surveys start at different nodes.
   */
  void forEachUsable(int ask, IntPredicate visitor) {
    IntPredicate ifUsable = node -> !mayUse(ask, node) || visitor.test(node);
    if (table.kind(ask) == AskTable.GROWTH) {
      boolean unused = ifUsable.test(growingOn(ask));
    } else if (table.acceptsAnyNode(ask)) {
      boolean more = true;
      for (int left = nodes.extent(); left > 0 && more; left--) {
        surveyCursor = (surveyCursor + 1) % nodes.extent();
        more = ifUsable.test(surveyCursor);
      }
    } else {
      int place = table.places(ask);
      while (place != NONE && locations.get(places.table.location(place)).forEachNode(ifUsable)) {
        place = places.table.askLinks.next(place);
      }
    }
  }

  private int growingOn(int ask) {
    return state.containerTable.node(table.target(ask));
  }

  /**
   * A node that the ask names, or now and then another that will do.
   *
   * @param brisk whether to leave the rows that are tried in vain as they are
   */
  private int namedNode(Claim claim, int ask, boolean brisk) {
    int node = NONE;
    if (!brisk
        && table.wantedPlaces(ask) > FEW_NODES
        && claim.partition.reach.count(table.shape(ask), FEW_NODES + 1) <= FEW_NODES) {
      node = mostLocal(claim, ask);
    }
    if (node == NONE) {
      node = tryPlaces(claim, ask, false, brisk);
    }
    return node == NONE && table.acceptsRacks(ask) ? tryPlaces(claim, ask, true, brisk) : node;
  }

  private int mostLocal(Claim claim, int ask) {
    FitIndex reach = claim.partition.reach;
    int shape = table.shape(ask);
    int best = NONE;
    int bestLocality = UNUSABLE;
    int first = nextRound(reach, cursor, shape);
    for (int node = first; node != NONE; ) {
      int locality = exclusions.excludes(claim.application, node) ? UNUSABLE : locality(ask, node);
      boolean borrowed = best != NONE && nodes.partition(best) != claim.partition.index;
      if (locality > bestLocality || (locality == bestLocality && borrowed)) {
        best = node;
        bestLocality = locality;
      }
      node = nextRound(reach, node + 1, shape);
      node = node == first ? NONE : node;
    }
    if (best != NONE) {
      cursor = best + 1;
    }
    return best;
  }

  private int locality(int ask, int node) {
    if (places.findWanting(ask, nodes.host(node)) != NONE) {
      return NAMED_HOST;
    }
    int rack = table.acceptsRacks(ask) ? places.findWanting(ask, nodes.rack(node)) : NONE;
    if (rack != NONE && places.table.relaxed(rack)) {
      return NAMED_RACK;
    }
    return table.acceptsAnyNode(ask) ? ANY_NODE : UNUSABLE;
  }

  private int tryPlaces(Claim claim, int ask, boolean racks, boolean brisk) {
    FitIndex reach = claim.partition.reach;
    int shape = table.shape(ask);
    for (int place = table.candidates(ask, racks), next; place != NONE; place = next) {
      int location = places.table.location(place);
      int node = locations.onlyNode(location);
      steps.add(1);
      if (node == Locations.SEVERAL) {
        node = nodeAt(claim.application, locations.get(location), reach, shape);
        if (node != NONE) {
          return node;
        }
      } else if (node != NONE
          && reach.fits(node, shape)
          && !exclusions.excludes(claim.application, node)) {
        return node;
      }
      next = places.table.candidateLinks.next(place);
      if (!brisk) {
        places.park(place, claim.user.leaf);
      }
    }
    return NONE;
  }

  /** Goes once round the location's nodes from its cursor, which is a word and a bit in it. */
  private int nodeAt(Application application, Location location, FitIndex reach, int shape) {
    int words = location.words();
    int position = location.cursor >> 6;
    long wanted = -1L << location.cursor;
    for (int visit = 0; visit <= words; visit++, position++, wanted = -1L) {
      if (position >= words) {
        position = 0;
      }
      int index = location.wordIndex(position);
      steps.add(1);
      long bits = reach.fitsAmong(index, shape) ? location.wordBits(position) & wanted : 0;
      for (; bits != 0; bits &= bits - 1) {
        int bit = Long.numberOfTrailingZeros(bits);
        int node = (index << 6) + bit;
        steps.add(1);
        if (reach.fits(node, shape) && !exclusions.excludes(application, node)) {
          location.cursor = (position << 6) + bit + 1;
          return node;
        }
      }
    }
    return NONE;
  }

  private int anyNode(Application application, FitIndex index, int shape) {
    int first = nextRound(index, cursor, shape);
    int node = first;
    while (node != NONE && exclusions.excludes(application, node)) {
      node = nextRound(index, node + 1, shape);
      node = node == first ? NONE : node;
    }
    if (node != NONE) {
      cursor = node + 1;
    }
    return node;
  }

  private static int nextRound(FitIndex index, int from, int shape) {
    int node = index.next(from, shape);
    return node != NONE ? node : index.next(0, shape);
  }
}
