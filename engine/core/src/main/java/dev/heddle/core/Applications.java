package dev.heddle.core;

import java.util.Collection;
import java.util.Objects;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Applications by number. */
final class Applications {
  private final Int2ObjectHashMap<Application> byNumber = new Int2ObjectHashMap<>();

  /** By the low bits of the number. Numbers are consecutive, so few share a slot. */
  private @Nullable Application[] recent = new Application[16];

  @Nullable Application find(int number) {
    int slot = number & (recent.length - 1);
    Application found = recent[slot];
    if (found == null || found.number != number) {
      found = recent[slot] = byNumber.get(number);
    }
    return found;
  }

  /** The application that a row names, which outlives its rows. */
  Application get(int number) {
    return Objects.requireNonNull(find(number));
  }

  /** For a command: one that has not ended. */
  Application live(int number) {
    Application found = find(number);
    if (found == null || found.removed) {
      throw new RefusedException("application " + number + " is unknown or has ended");
    }
    return found;
  }

  /** For a master's command. */
  Application withMaster(int number) {
    Application found = live(number);
    if (!found.attemptRunning || found.masterAsk != RowTable.NONE) {
      throw new RefusedException("application " + number + " has no running master");
    }
    return found;
  }

  Collection<Application> all() {
    return byNumber.values();
  }

  void add(Application application) {
    byNumber.put(application.number, application);
    if (2 * byNumber.size() > recent.length) {
      recent = new Application[2 * recent.length];
    }
  }

  void remove(Application application) {
    byNumber.remove(application.number);
    recent[application.number & (recent.length - 1)] = null;
  }
}
