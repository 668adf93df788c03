package dev.heddle.core;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/** Hosts and racks by name and by id, each kept for as long as something refers to it. */
final class Locations {
  private final Map<String, Location> byName = new HashMap<>();
  private final List<@Nullable Location> byId = new ArrayList<>();
  private final IntArrayList freeIds = new IntArrayList();

  static void checkName(String name) {
    if (name.isEmpty() || name.length() > Limits.NAME_LENGTH) {
      throw new RefusedException(
          "a host or rack name must have 1 to %d characters, not %d"
              .formatted(Limits.NAME_LENGTH, name.length()));
    }
  }

  Location get(int id) {
    return Objects.requireNonNull(byId.get(id));
  }

  @Nullable Location find(String name) {
    return byName.get(name);
  }

  int size() {
    return byName.size();
  }

  Location retain(String name) {
    Location location = byName.get(name);
    if (location == null) {
      location = add(name);
    }
    location.users++;
    return location;
  }

  /** Makes a location that nothing uses yet. */
  Location add(String name) {
    if (freeIds.isEmpty()) {
      freeIds.pushInt(byId.size());
      byId.add(null);
    }
    Location location = new Location(freeIds.popInt(), name);
    byId.set(location.id, location);
    byName.put(name, location);
    return location;
  }

  void release(Location location) {
    if (--location.users == 0) {
      byName.remove(location.name);
      byId.set(location.id, null);
      freeIds.pushInt(location.id);
    }
  }
}
