package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.FileSettings;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.runtime.Pools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The node's copies of local resources, each fetched once for all who want it. A copy stays while a
 * container or an application holds it. After that a shared one stays until the cache outgrows its
 * target, and the one unused for longest goes first. Only the owner's thread touches this.
 */
final class ResourceCache {
  private static final Logger log = LoggerFactory.getLogger(ResourceCache.class);
  private static final long FAREWELL_SECONDS = 2;

  private static final class Entry {
    final String key;
    final CompletableFuture<CacheFolder> fetched = new CompletableFuture<>();
    @Nullable CacheFolder folder;
    int holders;
    volatile boolean dropped;

    Entry(String key) {
      this.key = key;
    }
  }

  private final Fetcher fetcher;
  private final Executor owner;
  private final Consumer<Path> deleter;
  private final long targetBytes;
  private final int laneThreads;
  private final Map<String, Entry> byKey = new HashMap<>();
  private final Map<Object, Set<Entry>> byHolder = new HashMap<>();
  private final Set<Entry> unheld = new LinkedHashSet<>();

  /** Each application fetches on threads of its own, so that a slow server holds up no other. */
  private final Map<ApplicationId, ExecutorService> lanes = new HashMap<>();

  private final Map<Entry, CompletableFuture<?>> underWay = new ConcurrentHashMap<>();
  private long bytes;

  ResourceCache(Config config, Fetcher fetcher, Executor owner, Consumer<Path> deleter) {
    this.fetcher = fetcher;
    this.owner = owner;
    this.deleter = deleter;
    targetBytes = (long) config.get(FileSettings.CACHE_MB) << 20;
    laneThreads = config.get(FileSettings.FETCH_THREADS);
  }

  /** Takes over what an earlier NodeManager left. Live applications hold the folders they used. */
  void recover(List<Path> disks, Map<ApplicationId, Set<String>> used) {
    for (Path disk : disks) {
      for (String name : FileTrees.names(disk)) {
        CacheFolder folder = CacheFolder.of(disk.resolve(name));
        if (folder == null) {
          deleter.accept(disk.resolve(name));
          continue;
        }
        Entry entry = new Entry(folder.key());
        byKey.put(entry.key, entry);
        admit(entry, folder);
        entry.fetched.complete(folder);
        used.forEach(
            (application, names) -> {
              if (names.contains(name)) {
                hold(application, entry);
              }
            });
        if (entry.holders == 0) {
          letGo(entry);
        }
      }
    }
    trim();
  }

  /** Holds the resource for the launch's container. The answer comes on the owner's thread. */
  CompletableFuture<CacheFolder> acquire(Wanted wanted) {
    String key = wanted.key();
    Entry entry = byKey.get(key);
    if (entry != null && entry.folder != null && !entry.folder.isIntact(wanted)) {
      log.warn("{} was changed or lost, and is fetched again", entry.folder.path());
      if (entry.holders == 0) {
        drop(entry);
      }
      entry = null;
    }
    if (entry == null) {
      entry = new Entry(key);
      byKey.put(key, entry);
      fetch(entry, wanted);
    }
    hold(wanted.launch().id(), entry);
    return entry.fetched;
  }

  /** Lets go of all that a container or an application holds. */
  void release(Object holder) {
    for (Entry entry : Objects.requireNonNullElse(byHolder.remove(holder), Set.<Entry>of())) {
      if (--entry.holders == 0) {
        letGo(entry);
      }
    }
    trim();
  }

  void applicationEnded(ApplicationId id) {
    release(id);
    ExecutorService lane = lanes.remove(id);
    if (lane != null) {
      lane.shutdown();
    }
  }

  /** Gives fetches that are no longer wanted a moment to remove their drafts. From any thread. */
  void awaitFetches() {
    CompletableFuture.allOf(underWay.values().toArray(new CompletableFuture<?>[0]))
        .completeOnTimeout(null, FAREWELL_SECONDS, TimeUnit.SECONDS)
        .join();
  }

  private void fetch(Entry entry, Wanted wanted) {
    CompletableFuture<Boolean> over = new CompletableFuture<>();
    underWay.put(entry, over);
    lanes
        .computeIfAbsent(wanted.application(), id -> Pools.unbounded("nm-fetch", laneThreads))
        .execute(
            () -> {
              try {
                CacheFolder folder = fetcher.fetch(wanted, () -> entry.dropped);
                owner.execute(() -> onFetched(entry, wanted, folder));
              } catch (IOException | LaunchException | RuntimeException | LinkageError e) {
                // Archive readers and plugins throw all sorts at bad input.
                owner.execute(() -> onFailed(entry, e));
              }
              underWay.remove(entry);
              over.complete(true);
            });
  }

  private void onFetched(Entry entry, Wanted wanted, CacheFolder folder) {
    if (entry.dropped) {
      deleter.accept(folder.path());
      return;
    }
    admit(entry, folder);
    if (!folder.shared()) {
      hold(wanted.application(), entry);
    }
    trim();
    entry.fetched.complete(folder);
  }

  /** The next container to want it tries again. */
  private void onFailed(Entry entry, Throwable failure) {
    byKey.remove(entry.key, entry);
    entry.fetched.completeExceptionally(failure);
  }

  private void admit(Entry entry, CacheFolder folder) {
    entry.folder = folder;
    bytes += cost(folder);
  }

  private void hold(Object holder, Entry entry) {
    if (byHolder.computeIfAbsent(holder, unused -> new HashSet<>()).add(entry)) {
      entry.holders++;
      unheld.remove(entry);
    }
  }

  private void letGo(Entry entry) {
    if (entry.folder != null && entry.folder.shared() && entry.equals(byKey.get(entry.key))) {
      unheld.add(entry);
    } else {
      drop(entry);
    }
  }

  private void trim() {
    while (bytes > targetBytes && !unheld.isEmpty()) {
      drop(unheld.iterator().next());
    }
  }

  private void drop(Entry entry) {
    entry.dropped = true;
    byKey.remove(entry.key, entry);
    unheld.remove(entry);
    if (entry.folder != null) {
      bytes -= cost(entry.folder);
      deleter.accept(retire(entry.folder));
    }
  }

  /** Renamed first, so that a node that dies in mid-deletion does not take the rest for whole. */
  private static Path retire(CacheFolder folder) {
    try {
      return Files.move(folder.path(), folder.path().resolveSibling("old-" + folder.name()));
    } catch (IOException e) {
      return folder.path();
    }
  }

  private static long cost(CacheFolder folder) {
    return folder.bytes() + 2 * Allowance.BLOCK;
  }
}
