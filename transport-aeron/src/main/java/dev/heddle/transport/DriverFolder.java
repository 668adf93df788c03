package dev.heddle.transport;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The private folder of one Aeron driver, in shared memory if there is room. Its owner holds a file
 * lock, which the kernel frees however the process ends; that is how a dead folder is known.
 */
public final class DriverFolder {
  public static final Path SHARED_MEMORY = Path.of("/dev/shm");

  /** With fewer bytes free there, a driver uses the temporary folder. */
  public static final long ROOM_NEEDED = 128L << 20;

  private static final Logger LOG = LoggerFactory.getLogger(DriverFolder.class);
  private static final String PREFIX = "heddle-aeron-";
  private static final String LOCK = "lock";
  private static final long STARTING_MILLIS = 60_000;

  /** A sweep must not open these: closing any descriptor of a file frees the process's lock. */
  private static final Set<Path> OWN = new HashSet<>();

  private final Path path;
  private final FileChannel lock;

  private DriverFolder(Path path) throws IOException {
    this.path = path;
    lock = FileChannel.open(path.resolve(LOCK), CREATE, WRITE);
    lock.lock();
    // An empty lock file tells a sweep that its owner may be about to lock it.
    lock.write(ByteBuffer.allocate(1));
  }

  /**
   * Deletes the folders that killed processes left behind. Every hub and uplink does so as it
   * starts.
   *
   * @return how many were deleted
   */
  public static synchronized int sweep() {
    int deleted = 0;
    for (Path parent : List.of(SHARED_MEMORY, temporaryFolder())) {
      try (DirectoryStream<Path> folders = Files.newDirectoryStream(parent, PREFIX + "*")) {
        for (Path folder : folders) {
          if (!OWN.contains(folder) && deleteIfDead(folder)) {
            deleted++;
          }
        }
      } catch (IOException e) {
        LOG.debug("Cannot sweep {}", parent, e);
      }
    }
    return deleted;
  }

  static synchronized DriverFolder create() {
    sweep();
    boolean fits =
        Files.isWritable(SHARED_MEMORY) && SHARED_MEMORY.toFile().getUsableSpace() >= ROOM_NEEDED;
    Path parent = fits ? SHARED_MEMORY : temporaryFolder();
    try {
      Path path = Files.createTempDirectory(parent, PREFIX + ProcessHandle.current().pid() + "-");
      try {
        DriverFolder folder = new DriverFolder(path);
        OWN.add(path);
        return folder;
      } catch (IOException e) {
        deleteTree(path);
        throw e;
      }
    } catch (IOException e) {
      throw new TransportException("cannot make Aeron's folder in " + parent + ": " + e, e);
    }
  }

  Path aeronDirectory() {
    return path.resolve("aeron");
  }

  void delete() {
    synchronized (DriverFolder.class) {
      try {
        deleteTree(path);
      } catch (IOException | UncheckedIOException e) {
        LOG.warn("Cannot delete {}: {}", path, e.toString());
      }
      CloseHelper.quietClose(lock);
      OWN.remove(path);
    }
  }

  private static boolean deleteIfDead(Path folder) {
    try {
      // Another user could swap a folder of theirs for a link while it is being deleted.
      if (!Files.isDirectory(folder, NOFOLLOW_LINKS)
          || !Files.getOwner(folder, NOFOLLOW_LINKS).equals(Files.getOwner(ownFile()))) {
        return false;
      }
      long age = System.currentTimeMillis() - Files.getLastModifiedTime(folder).toMillis();
      boolean mayBeStarting = age < STARTING_MILLIS;
      // Making a missing lock file would stop another sweep from finishing its deletion.
      if (Files.notExists(folder.resolve(LOCK))) {
        if (!mayBeStarting) {
          deleteTree(folder);
        }
        return !mayBeStarting;
      }
      try (FileChannel file = FileChannel.open(folder.resolve(LOCK), WRITE)) {
        if (file.tryLock() == null || (file.size() == 0 && mayBeStarting)) {
          return false;
        }
        deleteTree(folder);
        return true;
      }
    } catch (IOException | UncheckedIOException e) {
      LOG.debug("Leaving {}", folder, e);
      return false;
    }
  }

  /** Something that belongs to this process's user, who may have no name to look up. */
  private static Path ownFile() {
    Path process = Path.of("/proc/self");
    return Files.exists(process) ? process : Path.of(System.getProperty("user.home"));
  }

  private static void deleteTree(Path root) throws IOException {
    try (Stream<Path> tree = Files.walk(root)) {
      for (Path file : tree.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(file);
      }
    }
  }

  private static Path temporaryFolder() {
    return Path.of(System.getProperty("java.io.tmpdir"));
  }
}
