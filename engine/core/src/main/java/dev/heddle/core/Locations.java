package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Hosts and racks by name and by id, each kept for as long as something refers to it. An id is
 * twice a location's index, plus one for a rack. What each request and grant needs of a location is
 * in flat arrays, which stay in the cache where ten thousand objects would not.
 */
final class Locations {
  /** In place of a location's only node. */
  static final int SEVERAL = -2;

  // A location's row in `hot`.
  private static final int USERS = 0;
  private static final int CANDIDATES = 1;
  private static final int NODE = 2;
  private static final int ROW = 3;

  /** Names whose hashes crowd more slots than this are left to the map, which copes with that. */
  private static final int PROBES = 4;

  private static final long EMPTY = -1;

  private final Map<String, Location> byName = new HashMap<>();
  private final IntArrayList freeIndexes = new IntArrayList();
  private @Nullable Location[] byIndex = new Location[16];
  private @Nullable String[] names = new String[16];
  private int[] hot = new int[16 * ROW];

  /** Before the map: a name's hash above its id. */
  private long[] byHash = emptySlots(32);

  private int extent;

  static void checkName(String name) {
    if (name.isEmpty() || name.length() > Limits.NAME_LENGTH) {
      throw new RefusedException(
          "a host or rack name must have 1 to %d characters, not %d"
              .formatted(Limits.NAME_LENGTH, name.length()));
    }
  }

  static boolean isRack(String name) {
    return name.startsWith("/");
  }

  static boolean isRack(int id) {
    return (id & 1) != 0;
  }

  Location get(int id) {
    return Objects.requireNonNull(byIndex[id >> 1]);
  }

  /** Returns the id, or {@code NONE}. */
  int find(String name) {
    int hash = name.hashCode();
    for (int probe = 0; probe < PROBES; probe++) {
      long entry = byHash[slot(hash, probe)];
      int id = (int) entry;
      if ((int) (entry >> Integer.SIZE) == hash && id != NONE && name.equals(names[id >> 1])) {
        return id;
      }
    }
    Location location = byName.get(name);
    return location == null ? NONE : location.id;
  }

  /** Some id, which is probably that of a name with this hash. */
  int guess(int hash) {
    return Math.max(0, (int) byHash[slot(hash, 0)]);
  }

  int touchName(int id) {
    return names[id >> 1] == null ? 0 : 1;
  }

  int size() {
    return byName.size();
  }

  int retain(String name) {
    int id = find(name);
    if (id == NONE) {
      id = add(name);
    }
    retain(id);
    return id;
  }

  void retain(int id) {
    hot[row(id) + USERS]++;
  }

  void release(int id) {
    if (--hot[row(id) + USERS] == 0) {
      remove(get(id));
    }
  }

  /** Makes a location that nothing uses yet. */
  int add(String name) {
    if (freeIndexes.isEmpty() && extent == byIndex.length) {
      grow();
    }
    int index = freeIndexes.isEmpty() ? extent++ : freeIndexes.popInt();
    Location location = new Location(2 * index + (isRack(name) ? 1 : 0), name);
    byIndex[index] = location;
    names[index] = name;
    hot[index * ROW + CANDIDATES] = NONE;
    hot[index * ROW + NODE] = NONE;
    byName.put(name, location);
    hash(location);
    return location.id;
  }

  /** Its only node, {@code NONE} or {@link #SEVERAL}. */
  int onlyNode(int id) {
    return hot[row(id) + NODE];
  }

  boolean isPresent(int id) {
    return onlyNode(id) != NONE;
  }

  void addNode(int id, int node) {
    get(id).add(node);
    hot[row(id) + NODE] = get(id).onlyNode();
  }

  void removeNode(int id, int node) {
    get(id).remove(node);
    hot[row(id) + NODE] = get(id).onlyNode();
  }

  /** The first of the rows that name it and are still to be tried. */
  int candidates(int id) {
    return hot[row(id) + CANDIDATES];
  }

  void candidates(int id, int place) {
    hot[row(id) + CANDIDATES] = place;
  }

  private static int row(int id) {
    return (id >> 1) * ROW;
  }

  private int slot(int hash, int probe) {
    return ((int) ((hash * 0x9E3779B97F4A7C15L) >>> Integer.SIZE) + probe) & (byHash.length - 1);
  }

  private void hash(Location location) {
    int hash = location.name.hashCode();
    for (int probe = 0; probe < PROBES; probe++) {
      if (byHash[slot(hash, probe)] == EMPTY) {
        byHash[slot(hash, probe)] = (long) hash << Integer.SIZE | location.id;
        return;
      }
    }
  }

  private void remove(Location location) {
    for (int probe = 0; probe < PROBES; probe++) {
      int slot = slot(location.name.hashCode(), probe);
      if ((int) byHash[slot] == location.id) {
        byHash[slot] = EMPTY;
      }
    }
    byName.remove(location.name);
    byIndex[location.id >> 1] = null;
    names[location.id >> 1] = null;
    freeIndexes.pushInt(location.id >> 1);
  }

  private void grow() {
    byIndex = Arrays.copyOf(byIndex, 2 * extent);
    names = Arrays.copyOf(names, 2 * extent);
    hot = Arrays.copyOf(hot, 2 * extent * ROW);
    byHash = emptySlots(4 * extent);
    for (int index = 0; index < extent; index++) {
      hash(get(2 * index));
    }
  }

  private static long[] emptySlots(int count) {
    long[] slots = new long[count];
    Arrays.fill(slots, EMPTY);
    return slots;
  }
}
