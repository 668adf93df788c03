package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.util.function.IntPredicate;

/** Chooses the node for an ask: a host that it names, then a rack that it names, then any. */
final class Placement {
  /** With no more fitting nodes than this, looking at each beats trying the ask's rows. */
  private static final int FEW_NODES = 4;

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

  Placement(State state) {
    this.state = state;
    this.table = state.askTable;
    this.nodes = state.nodeTable;
    this.places = state.places;
    this.locations = state.locations;
    this.steps = state.steps;
    this.exclusions = state.exclusions;
  }

  /** Returns the node, or {@code NONE} after parking everything that the ask had to try. */
  int choose(Claim claim, int ask) {
    Application application = claim.application;
    Partition partition = claim.partition;
    NodeSet fitting = partition.reach.nodesFitting(table.shape(ask));
    if (state.advice.packs) {
      cursor = 0;
    }
    int node = NONE;
    if (table.wantedPlaces(ask) > 0) {
      if (fitting.size() <= FEW_NODES) {
        node = mostLocal(claim, ask, fitting);
      }
      if (node == NONE) {
        node = tryPlaces(application, table.hostCandidates(ask), fitting);
      }
      if (node == NONE && table.acceptsRacks(ask)) {
        node = tryPlaces(application, table.rackCandidates(ask), fitting);
      }
    }
    if (node == NONE && table.acceptsAnyNode(ask) && !table.parked(ask)) {
      if (table.kind(ask) == AskTable.GROWTH) {
        node = fitting.contains(growingOn(ask)) ? growingOn(ask) : NONE;
      } else {
        // Shared labels lend their nodes only when the unlabelled ones are full.
        node = anyNode(application, partition.fit.nodesFitting(table.shape(ask)));
        if (node == NONE && partition.reach != partition.fit) {
          node = anyNode(application, fitting);
        }
      }
      if (node == NONE) {
        state.asks.park(ask);
      }
    }
    return node;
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

  private int mostLocal(Claim claim, int ask, NodeSet fitting) {
    int best = NONE;
    int bestLocality = UNUSABLE;
    for (int left = fitting.size(), node = cursor; left > 0; left--, node++) {
      node = fitting.next(node, steps);
      int locality = exclusions.excludes(claim.application, node) ? UNUSABLE : locality(ask, node);
      boolean borrowed = best != NONE && nodes.partition(best) != claim.partition.index;
      if (locality > bestLocality || (locality == bestLocality && borrowed)) {
        best = node;
        bestLocality = locality;
      }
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

  private int tryPlaces(Application application, int first, NodeSet fitting) {
    for (int place = first, next; place != NONE; place = next) {
      int node = nodeAt(application, locations.get(places.table.location(place)), fitting);
      if (node != NONE) {
        return node;
      }
      next = places.table.stateLinks.next(place);
      places.park(place);
    }
    return NONE;
  }

  /** Goes once round the location's nodes from its cursor, which is a word and a bit in it. */
  private int nodeAt(Application application, Location location, NodeSet fitting) {
    int words = location.words();
    int position = location.cursor >> 6;
    long wanted = -1L << location.cursor;
    steps.add(1);
    for (int visit = 0; visit <= words && words > 0; visit++, position++, wanted = -1L) {
      if (position >= words) {
        position = 0;
      }
      int index = location.wordIndex(position);
      long bits = location.wordBits(position) & fitting.word(index) & wanted;
      for (steps.add(1); bits != 0; bits &= bits - 1) {
        int bit = Long.numberOfTrailingZeros(bits);
        if (!exclusions.excludes(application, (index << 6) + bit)) {
          location.cursor = (position << 6) + bit + 1;
          return (index << 6) + bit;
        }
      }
    }
    return NONE;
  }

  private int anyNode(Application application, NodeSet fitting) {
    for (int left = fitting.size(), node = cursor; left > 0; left--, node++) {
      node = fitting.next(node, steps);
      if (!exclusions.excludes(application, node)) {
        cursor = node + 1;
        return node;
      }
    }
    return NONE;
  }
}
