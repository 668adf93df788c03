package dev.heddle.resourcemanager;

import dev.heddle.config.Config;
import dev.heddle.config.PlacementSettings;
import dev.heddle.config.Printable;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.runtime.Pools;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Finds users' groups, on threads of its own, since the system may ask a directory. Thread-safe.
 */
final class Groups implements AutoCloseable {
  private static final int THREADS = 4;
  private static final int MOST_WAITING = 1024;
  private static final int MOST_REMEMBERED = 100_000;

  private record Lookup(CompletableFuture<User> user, long time) {}

  private final ThreadPoolExecutor threads = Pools.bounded("rm-groups", THREADS, MOST_WAITING);
  private final Map<String, Lookup> remembered = new HashMap<>();
  private Map<String, List<String>> fixed = Map.of();
  private long keepNanos;
  private Duration timeout = Duration.ZERO;

  Groups(Config config) {
    configure(config);
  }

  /** Also forgets what the system has said. */
  synchronized void configure(Config config) {
    fixed = config.get(PlacementSettings.STATIC_GROUPS);
    keepNanos = TimeUnit.SECONDS.toNanos(config.get(PlacementSettings.GROUPS_CACHE_SECONDS));
    timeout = config.get(PlacementSettings.LOOKUP_TIMEOUT);
    remembered.clear();
  }

  /** A user whom the system does not know has no groups. */
  synchronized CompletableFuture<User> of(String user) {
    List<String> groups = fixed.get(user);
    if (groups != null) {
      return CompletableFuture.completedFuture(new User(user, groups));
    }
    Lookup lookup = remembered.get(user);
    if (lookup == null || isStale(lookup)) {
      if (remembered.size() >= MOST_REMEMBERED) {
        remembered.clear();
      }
      lookup = new Lookup(start(user, timeout), System.nanoTime());
      remembered.put(user, lookup);
    }
    return lookup.user();
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private boolean isStale(Lookup lookup) {
    return lookup.user().isCompletedExceptionally()
        || (lookup.user().isDone() && System.nanoTime() - lookup.time() >= keepNanos);
  }

  private CompletableFuture<User> start(String user, Duration limit) {
    try {
      return CompletableFuture.supplyAsync(() -> new User(user, ask(user, limit)), threads);
    } catch (RejectedExecutionException e) {
      throw new HeddleException(
          Kind.UNAVAILABLE,
          MOST_WAITING + " users' groups are being looked up; try again shortly",
          e);
    }
  }

  private static List<String> ask(String user, Duration limit) {
    try {
      // Only -z keeps a name with a space whole, but not every id has it.
      String names = Program.run(List.of("id", "-Gnz", "--", user), limit).output();
      if (names.isEmpty()) {
        names =
            Program.run(List.of("id", "-Gn", "--", user), limit)
                .output()
                .strip()
                .replace(' ', '\0');
      }
      return Arrays.stream(names.split("\0")).filter(name -> !name.isEmpty()).toList();
    } catch (IOException e) {
      throw new HeddleException(
          Kind.UNAVAILABLE,
          "cannot find the groups of "
              + Printable.quote(user)
              + " with 'id': "
              + e.getMessage()
              + "; "
              + PlacementSettings.STATIC_GROUPS
              + " can list them",
          e);
    }
  }
}
