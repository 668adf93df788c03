package dev.heddle.nodemanager;

import dev.heddle.config.Config;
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
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Where a node keeps things, held against other NodeManagers by a lock.
 *
 * <pre>
 * first local dir/state/lock, spent
 * first local dir/state/containers/CONTAINER.record, CONTAINER.sh
 * any local dir/appcache/APPLICATION/CONTAINER/      the working folder
 * any log dir/APPLICATION/CONTAINER/stdout, stderr
 * </pre>
 */
final class NodeFolders implements AutoCloseable {
  static final String RECORD_SUFFIX = ".record";

  private static final Set<PosixFilePermission> OWNER_ONLY =
      PosixFilePermissions.fromString("rwx------");

  /** Closing any channel on a file drops the whole process's lock, so a second is never opened. */
  private static final Set<Path> CLAIMED = ConcurrentHashMap.newKeySet();

  private final Path state;
  private final List<Path> caches;
  private final List<Path> logRoots;
  private final FileChannel lock;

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
    List<Path> caches = new ArrayList<>();
    for (Path root : config.get(NodeSettings.LOCAL_DIRS)) {
      caches.add(create(root.resolve("appcache"), NodeSettings.LOCAL_DIRS, true));
    }
    List<Path> logRoots = new ArrayList<>();
    for (Path root : config.get(NodeSettings.LOG_DIRS)) {
      logRoots.add(create(root, NodeSettings.LOG_DIRS, false));
    }
    return new NodeFolders(state, caches, logRoots);
  }

  Path spentIds() {
    return state.resolve("spent");
  }

  Path records() {
    return state.resolve("containers");
  }

  Path record(ContainerId id) {
    return records().resolve(id + RECORD_SUFFIX);
  }

  Path script(ContainerId id) {
    return records().resolve(id + ".sh");
  }

  /** The application's folder on each local disk. */
  List<Path> localFolders(ApplicationId id) {
    return under(caches, id);
  }

  /** The application's folder on each log disk. */
  List<Path> logFolders(ApplicationId id) {
    return under(logRoots, id);
  }

  Path workingFolder(ContainerId id) {
    return choose(localFolders(id.applicationId()), id);
  }

  /** Creates the container's log folder, which other users of the machine cannot enter. */
  Path createLogFolder(ContainerId id) throws IOException {
    return Files.createDirectories(
        choose(logFolders(id.applicationId()), id),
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

  Set<ApplicationId> applicationsWithFiles() {
    return applicationsIn(caches);
  }

  Set<ApplicationId> applicationsWithLogs() {
    return applicationsIn(logRoots);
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
