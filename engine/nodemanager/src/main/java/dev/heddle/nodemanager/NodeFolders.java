package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.HealthSettings;
import dev.heddle.config.NodeSettings;
import dev.heddle.config.Setting;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.runtime.StartException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Where a node keeps things, held against other NodeManagers by a lock.
 *
 * <pre>
 * first local dir/state/lock, spent, relay, epoch
 * first local dir/state/containers/CONTAINER.record, CONTAINER.sh
 * first local dir/state/applications/APPLICATION, state/services/SERVICE/, state/archive/
 * any local dir/filecache/                           fetched files and archives
 * any local dir/appcache/APPLICATION/CONTAINER/      the working folder
 * any log dir/APPLICATION/CONTAINER/stdout, stderr
 * </pre>
 */
final class NodeFolders implements AutoCloseable {
  static final String RECORD_SUFFIX = ".record";
  static final String SCRIPT_SUFFIX = ".sh";

  private static final Set<PosixFilePermission> OWNER_ONLY =
      PosixFilePermissions.fromString("rwx------");

  static final Set<PosixFilePermission> PASSABLE = PosixFilePermissions.fromString("rwx--x--x");

  /** Closing any channel on a file drops the whole process's lock, so a second is never opened. */
  private static final Set<Path> CLAIMED = ConcurrentHashMap.newKeySet();

  private final Path state;
  private final List<Path> caches;
  private final List<Path> logRoots;
  private final FileChannel lock;
  private volatile Set<Path> avoided = Set.of();
  private volatile Set<PosixFilePermission> cacheMode = OWNER_ONLY;

  private NodeFolders(Path state, List<Path> caches, List<Path> logRoots) {
    this.state = state;
    this.caches = caches;
    this.logRoots = logRoots;
    lock = lock(state);
  }

  static boolean wereUsed(Config config) {
    return Files.isDirectory(stateFolder(config));
  }

  static NodeFolders claim(Config config) {
    Path state = create(stateFolder(config), NodeSettings.LOCAL_DIRS, true);
    create(state.resolve("containers"), NodeSettings.LOCAL_DIRS, true);
    return new NodeFolders(
        state,
        createAll(config, NodeSettings.LOCAL_DIRS, "appcache"),
        createAll(config, NodeSettings.LOG_DIRS, ""));
  }

  Path state() {
    return state;
  }

  Path spentIds() {
    return state.resolve("spent");
  }

  Path relayPort() {
    return state.resolve("relay");
  }

  Path healthOutput() {
    return state.resolve("health-script.out");
  }

  List<Path> localRoots() {
    return caches;
  }

  List<Path> logRoots() {
    return logRoots;
  }

  /** Keeps new containers out of these roots, for as long as there are others. */
  void avoid(Set<Path> roots) {
    avoided = Set.copyOf(roots);
  }

  /** Whether the local or log folder that holds a path passes the disk check. */
  boolean isUsable(Path path) {
    return avoided.stream()
        .noneMatch(root -> path.startsWith(caches.contains(root) ? root.getParent() : root));
  }

  /** Lets other users through to their applications' folders, which have modes of their own. */
  void admitUsers() {
    cacheMode = PASSABLE;
    caches.forEach(cache -> cache.toFile().setExecutable(true, false));
  }

  /** Makes a root again, as on a disk that has been replaced. */
  void restore(Path root) throws IOException {
    if (!Files.isDirectory(root)) {
      Files.createDirectories(root);
      if (caches.contains(root)) {
        Files.setPosixFilePermissions(root, cacheMode);
      }
    }
  }

  /** The application's folder on each local disk that takes new containers. */
  List<Path> usableLocalFolders(ApplicationId id) {
    return under(usable(caches), id);
  }

  Path records() {
    return state.resolve("containers");
  }

  Path record(ContainerId id) {
    return records().resolve(id + RECORD_SUFFIX);
  }

  Path script(ContainerId id) {
    return records().resolve(id + SCRIPT_SUFFIX);
  }

  /** The application's folder on each local disk. */
  List<Path> localFolders(ApplicationId id) {
    return under(caches, id);
  }

  /** The application's folder on each log disk. */
  List<Path> logFolders(ApplicationId id) {
    return under(logRoots, id);
  }

  /** The choice changes with the disks' health, so ask once. */
  Path workingFolder(ContainerId id) {
    return choose(usableLocalFolders(id.applicationId()), id);
  }

  /** Creates the container's log folder, which other users of the machine cannot enter. */
  Path createLogFolder(ContainerId id) throws IOException {
    return Files.createDirectories(
        choose(under(usable(logRoots), id.applicationId()), id),
        PosixFilePermissions.asFileAttribute(OWNER_ONLY));
  }

  /** Looks on every disk, since the list may have changed since the container ran. */
  @Nullable Path findLogFolder(ContainerId id) {
    for (Path application : logFolders(id.applicationId())) {
      Path folder = application.resolve(id.toString());
      if (Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)) {
        return folder;
      }
    }
    return null;
  }

  /** The log folder of each of the application's containers. */
  SortedMap<ContainerId, Path> containerLogFolders(ApplicationId application) {
    SortedMap<ContainerId, Path> found = new TreeMap<>();
    for (Path root : logFolders(application)) {
      for (String name : FileTrees.names(root)) {
        try {
          ContainerId id = ContainerId.parse(name);
          if (id.applicationId().equals(application)) {
            found.putIfAbsent(id, root.resolve(name));
          }
        } catch (IllegalArgumentException e) {
          // Not a container's folder.
        }
      }
    }
    return found;
  }

  /** Those that have ended, and whose logs are still here. */
  Set<ApplicationId> applicationsWithOnlyLogs() {
    Set<ApplicationId> ended = applicationsIn(logRoots);
    ended.removeAll(applicationsWithFiles());
    return ended;
  }

  Set<ApplicationId> applicationsWithFiles() {
    return applicationsIn(caches);
  }

  @Override
  public void close() {
    try {
      lock.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      CLAIMED.remove(state);
    }
  }

  private List<Path> usable(List<Path> roots) {
    List<Path> usable = roots.stream().filter(root -> !avoided.contains(root)).toList();
    return usable.isEmpty() ? roots : usable;
  }

  /** One that cannot be made is left to the disk check, unless none can. */
  private static List<Path> createAll(Config config, Setting<List<Path>> setting, String child) {
    List<Path> roots = new ArrayList<>();
    List<StartException> failures = new ArrayList<>();
    for (Path folder : config.get(setting)) {
      try {
        roots.add(create(folder.resolve(child), setting, !child.isEmpty()));
      } catch (StartException e) {
        roots.add(folder.resolve(child).toAbsolutePath());
        failures.add(e);
      }
    }
    if (failures.size() == roots.size()
        || (!failures.isEmpty() && !config.get(HealthSettings.DISK_CHECK))) {
      throw failures.get(0);
    }
    return List.copyOf(roots);
  }

  private static Path stateFolder(Config config) {
    return config.get(NodeSettings.LOCAL_DIRS).get(0).resolve("state");
  }

  private static List<Path> under(List<Path> roots, ApplicationId id) {
    List<Path> folders = new ArrayList<>();
    for (Path root : roots) {
      folders.add(root.resolve(id.toString()));
    }
    return folders;
  }

  private static Path choose(List<Path> applicationFolders, ContainerId id) {
    return applicationFolders
        .get(Math.floorMod(id.hashCode(), applicationFolders.size()))
        .resolve(id.toString());
  }

  private static Set<ApplicationId> applicationsIn(List<Path> roots) {
    Set<ApplicationId> ids = new HashSet<>();
    for (Path root : roots) {
      for (String name : FileTrees.names(root)) {
        try {
          ids.add(ApplicationId.parse(name));
        } catch (IllegalArgumentException e) {
          // Somebody else's, and so not ours to delete.
        }
      }
    }
    return ids;
  }

  private static Path create(Path folder, Setting<?> setting, boolean ownerOnly) {
    try {
      Files.createDirectories(folder);
      if (ownerOnly) {
        Files.setPosixFilePermissions(folder, OWNER_ONLY);
      }
      if (!Files.isWritable(folder)) {
        throw new AccessDeniedException(folder.toString());
      }
      return folder.toRealPath();
    } catch (IOException e) {
      throw new StartException(
          "cannot use the folder "
              + folder
              + ": "
              + FileTrees.reason(e)
              + "; check "
              + setting.key(),
          e);
    }
  }

  private static FileChannel lock(Path state) {
    if (CLAIMED.add(state)) {
      try {
        FileChannel channel =
            FileChannel.open(
                state.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (channel.tryLock() != null) {
          return channel;
        }
        channel.close();
        CLAIMED.remove(state);
      } catch (IOException e) {
        CLAIMED.remove(state);
        throw new StartException("cannot lock " + state + ": " + FileTrees.reason(e), e);
      }
    }
    throw new StartException(
        "another NodeManager is using "
            + state.getParent()
            + "; stop it, or give this one its own "
            + NodeSettings.LOCAL_DIRS.key());
  }
}
