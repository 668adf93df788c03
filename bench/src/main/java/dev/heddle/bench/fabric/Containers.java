package dev.heddle.bench.fabric;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import org.agrona.collections.IntArrayList;
import org.agrona.collections.LongArrayQueue;

/**
 * The containers that are about to start, and those that run. Each is two numbers: its id within
 * its attempt, and a <em>place</em> that packs its node, its master and the slot of its token.
 */
final class Containers {
  /** Visits one container. */
  interface Visitor {
    void visit(long place, long id);
  }

  /** The running containers, by node or by master. */
  final class Index {
    private final int[] starts;

    /** Each group's lie together, as they would on its own machine. */
    private final long[] sorted = new long[2 * count];

    private Index(int groups, IntUnaryOperator groupOf) {
      starts = new int[groups + 1];
      for (int i = 0; i < count; i++) {
        starts[groupOf.applyAsInt(i)]++;
      }
      Arrays.parallelPrefix(starts, Integer::sum);
      for (int i = 0; i < count; i++) {
        System.arraycopy(running, 2 * i, sorted, 2 * --starts[groupOf.applyAsInt(i)], 2);
      }
    }

    int size(int group) {
      return starts[group + 1] - starts[group];
    }

    void forEach(int group, Visitor visitor) {
      for (int i = starts[group]; i < starts[group + 1]; i++) {
        visitor.visit(sorted[2 * i], sorted[2 * i + 1]);
      }
    }
  }

  static final int SEQUENCE_BITS = 40;
  static final int MAX_TOKEN_BYTES = 127;

  private static final int SLOT_BYTES = MAX_TOKEN_BYTES + 1;
  private static final int SLOT_BITS = 24;
  private static final int NODE_BITS = 21;

  /** How long a master and a node take to start one, so that no start rides with its grant. */
  private static final long START_NANOS = 50_000_000;

  /** In each slot, a length and a token. */
  final byte[] tokens;

  private final long[] running;
  private final LongArrayQueue starting = new LongArrayQueue(Long.MIN_VALUE);
  private final IntArrayList freeSlots = new IntArrayList();
  private final SplittableRandom random = new SplittableRandom(1);
  private int count;
  private int slotsUsed;

  Containers(Fleet fleet) {
    int most = fleet.nodes() * fleet.slots();
    tokens = new byte[most * SLOT_BYTES];
    running = new long[2 * most];
  }

  static int node(long place) {
    return (int) (place >>> SLOT_BITS) & ((1 << NODE_BITS) - 1);
  }

  /** A place that names only a node. */
  static long placeOn(int node) {
    return (long) node << SLOT_BITS;
  }

  static int master(long place) {
    return (int) (place >>> (SLOT_BITS + NODE_BITS));
  }

  /** Where in {@link #tokens} its token starts. Its length is the byte before. */
  static int tokenOffset(long place) {
    return slot(place) * SLOT_BYTES + 1;
  }

  byte[] token(long place) {
    int offset = tokenOffset(place);
    return Arrays.copyOfRange(tokens, offset, offset + tokens[offset - 1]);
  }

  int running() {
    return count;
  }

  /** Returns its place. */
  long grant(int node, int master, long id, long nowNanos) {
    int slot = freeSlots.isEmpty() ? slotsUsed++ : freeSlots.popInt();
    long place = ((long) master << NODE_BITS | node) << SLOT_BITS | slot;
    starting.addLong(nowNanos + START_NANOS);
    starting.addLong(place);
    starting.addLong(id);
    return place;
  }

  boolean hasStart(long nowNanos) {
    return !starting.isEmpty() && nowNanos - starting.peekLong() >= 0;
  }

  /** Starts those whose time has come, and lists them. Returns how many. */
  int start(long nowNanos, int most, long[] places, long[] ids) {
    int started = 0;
    for (; started < most && hasStart(nowNanos); started++, count++) {
      starting.removeLong();
      places[started] = starting.removeLong();
      ids[started] = starting.removeLong();
      running[2 * count] = places[started];
      running[2 * count + 1] = ids[started];
    }
    return started;
  }

  /** Ends random ones, so that ends follow no order that the ResourceManager's caches could. */
  int end(int wanted, long[] places, long[] ids) {
    int ended = 0;
    for (; ended < wanted; ended++) {
      int index = 2 * random.nextInt(count--);
      places[ended] = running[index];
      ids[ended] = running[index + 1];
      running[index] = running[2 * count];
      running[index + 1] = running[2 * count + 1];
      freeSlots.pushInt(slot(places[ended]));
    }
    return ended;
  }

  /** It holds until a container starts or ends. */
  Index byNode(int nodes) {
    return new Index(nodes, i -> node(running[2 * i]));
  }

  Index byMaster(int masters) {
    return new Index(masters, i -> master(running[2 * i]));
  }

  private static int slot(long place) {
    return (int) place & ((1 << SLOT_BITS) - 1);
  }
}
