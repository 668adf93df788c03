package dev.heddle.core;

import java.util.Collection;
import java.util.Objects;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Applications by number. */
final class Applications {
  private final Int2ObjectHashMap<Application> byNumber = new Int2ObjectHashMap<>();

  @Nullable Application find(int number) {
    return byNumber.get(number);
  }

  /** The application that a row names, which outlives its rows. */
  Application get(int number) {
    return Objects.requireNonNull(byNumber.get(number));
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
  }

  void remove(Application application) {
    byNumber.remove(application.number);
  }
}
