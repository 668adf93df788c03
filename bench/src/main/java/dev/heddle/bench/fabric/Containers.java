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
    private final int[] first;
    private final int[] next = new int[count];
    private final int[] sizes;

    private Index(int groups, IntUnaryOperator groupOf) {
      first = new int[groups];
      sizes = new int[groups];
      for (int i = 0; i < count; i++) {
        int group = groupOf.applyAsInt(i);
        next[i] = first[group];
        first[group] = i;
        sizes[group]++;
      }
    }

    int size(int group) {
      return sizes[group];
    }

    void forEach(int group, Visitor visitor) {
      for (int left = sizes[group], i = first[group]; left > 0; left--, i = next[i]) {
        visitor.visit(running[2 * i], running[2 * i + 1]);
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

  /** Starts the next container, if its time has come. */
  boolean startOne(long nowNanos, Visitor visitor) {
    if (starting.isEmpty() || nowNanos - starting.peekLong() < 0) {
      return false;
    }
    starting.removeLong();
    long place = starting.removeLong();
    long id = starting.removeLong();
    running[2 * count] = place;
    running[2 * count++ + 1] = id;
    visitor.visit(place, id);
    return true;
  }

  /** Ends a random one, so that ends follow no order that the ResourceManager's caches could. */
  void endOne(Visitor visitor) {
    int index = 2 * random.nextInt(count--);
    long place = running[index];
    long id = running[index + 1];
    running[index] = running[2 * count];
    running[index + 1] = running[2 * count + 1];
    freeSlots.pushInt(slot(place));
    visitor.visit(place, id);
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
