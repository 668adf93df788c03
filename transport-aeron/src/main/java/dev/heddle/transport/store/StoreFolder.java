package dev.heddle.transport.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * One member's folder, which it holds locked. Nothing in it names the member, so a copy serves any.
 *
 * <pre>
 * format           text: the version, the number of members and a check of the key
 * data/key         the key of the log and the snapshot, sealed with the options' key
 * data/snapshot
 * data/committed   how far the log is known to reach
 * data/log/        Aeron's archive
 * data/terms/      Aeron Cluster's list of terms, and this member's last vote
 * damaged/         the last data that was found corrupt and replaced
 * </pre>
 */
final class StoreFolder implements AutoCloseable {
  static final String KEY = "key";
  static final String SNAPSHOT = "snapshot";
  static final String COMMITTED = "committed";
  static final String LOG = "log";
  static final String TERMS = "terms";

  /** Below this the log stops, so that Aeron's mapped files never meet a full disk. */
  private static final long SPARE_BYTES = 8 << 20;

  private static final int VERSION = 1;
  private static final Pattern FIRST_LINE = Pattern.compile("heddle-store (\\d{1,9})\\s");
  private static final Pattern FIELDS =
      Pattern.compile("members\\s*=\\s*(\\d)\\s+key=(\\p{XDigit}{16})");
  private static final Set<String> OWN_NAMES =
      Set.of("lock", "format", "format.new", "data", "incoming", "damaged", "old", "lost+found");

  /** Closing any descriptor of a file frees the process's lock, so none may open it twice. */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  final Path data;

  private final Path root;
  private final Path format;
  private final StoreOptions options;
  private final FileChannel lock;

  private StoreFolder(Path root, StoreOptions options, FileChannel lock) {
    this.root = root;
    this.options = options;
    this.lock = lock;
    data = root.resolve("data");
    format = root.resolve("format");
  }

  static StoreFolder lock(StoreOptions options) throws IOException {
    Path root = StoreFiles.makeFolder(options.folder).toRealPath();
    if (Files.notExists(root.resolve("format"))) {
      for (Path file : StoreFiles.list(root)) {
        if (!OWN_NAMES.contains(file.getFileName().toString())) {
          throw new StoreException(
              "%s holds %s, so it is not a state folder; name a new or an empty one"
                  .formatted(root, file.getFileName()));
        }
      }
    }
    if (HELD.add(root)) {
      FileChannel lock = null;
      try {
        // Only the owner may do this, so a folder that another user made ready is refused.
        Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwx------"));
        lock = StoreFiles.open(root.resolve("lock"));
        if (lock.tryLock() != null) {
          return new StoreFolder(root, options, lock);
        }
      } catch (IOException e) {
        release(root, lock);
        throw e;
      }
      release(root, lock);
    }
    throw new StoreException(
        "the state folder " + root + " is in use by another ResourceManager; give each its own");
  }

  /** Whether it has yet to be created or copied. */
  boolean isNew() throws IOException {
    return Files.notExists(format) && hasNoLog() && Files.notExists(root.resolve("damaged"));
  }

  boolean hasNoLog() throws IOException {
    return LogFiles.segments(data).isEmpty() && Files.notExists(data.resolve(SNAPSHOT));
  }

  boolean hasRoom() {
    return root.toFile().getUsableSpace() >= 2 * SPARE_BYTES;
  }

  boolean isNearlyFull() {
    return root.toFile().getUsableSpace() < SPARE_BYTES;
  }

  String describeFullDisk() {
    return "the disk of the state folder " + root + " has less than 16 MiB free";
  }

  void create() throws IOException {
    StoreFiles.makeFolder(data.resolve(LOG));
    StoreFiles.makeFolder(data.resolve(TERMS));
    StoreFiles.replace(data.resolve(COMMITTED), out -> out.write(CommitMark.encode(0).array()));
    // Not random, because three new members must each arrive at the same one.
    reseal(Seal.derive(options.mainKey(), "data"));
  }

  /** Refuses a folder that is not for this release, this key or this many members. */
  void checkFormat() throws IOException {
    if (Files.notExists(format)) {
      throw new Damage("its file `format` is missing");
    }
    String text;
    try (InputStream in = Files.newInputStream(format)) {
      text = new String(in.readNBytes(1024), UTF_8);
    }
    Matcher first = FIRST_LINE.matcher(text);
    int version = first.find() ? Integer.parseInt(first.group(1)) : 0;
    if (version > VERSION) {
      throw StoreException.newer("the state folder " + root, version, VERSION);
    }
    Matcher fields = FIELDS.matcher(text);
    if (version == 0 || !fields.find()) {
      throw new Damage("its file `format` cannot be read");
    }
    if (options.keys().stream().noneMatch(key -> fields.group(2).equals(keyCheck(key)))) {
      throw new StoreException(
          "the state folder %s was written with another cluster secret; restore that secret, or move the folder away to forget every application"
              .formatted(root));
    }
    if (Integer.parseInt(fields.group(1)) != options.memberCount()) {
      throw new StoreException(
          "the state folder %s is that of a cluster with %s ResourceManager(s), and this one has %d; see docs/high-availability.md on changing the number"
              .formatted(root, fields.group(1), options.memberCount()));
    }
  }

  /** Unseals it, and if that took one of the other keys, seals it with the main one. */
  byte[] dataKey() throws IOException {
    Path file = data.resolve(KEY);
    byte[] sealed =
        Files.exists(file) && Files.size(file) < 1024 ? Files.readAllBytes(file) : new byte[0];
    for (byte[] key : options.keys()) {
      byte[] dataKey = new Seal(key, KEY).open(new byte[0], sealed);
      if (dataKey != null) {
        String formatText = Files.readString(format, StandardCharsets.ISO_8859_1);
        if (!Arrays.equals(key, options.mainKey()) || !formatText.contains(keyCheck(key))) {
          reseal(dataKey);
        }
        return dataKey;
      }
    }
    throw new Damage("its file data/key is missing or unreadable");
  }

  void reseal(byte[] dataKey) throws IOException {
    writeDataKey(dataKey);
    writeFormat();
  }

  /** An empty folder to copy another member's data into. */
  Path incoming() throws IOException {
    StoreFiles.deleteTree(root.resolve("incoming"));
    return StoreFiles.makeFolder(root.resolve("incoming"));
  }

  /** Puts a finished copy in place. A crash half-way leaves no data, which counts as damage. */
  void install(Path incoming, boolean damaged) throws IOException {
    Path aside = root.resolve(damaged ? "damaged" : "old");
    if (Files.exists(data)) {
      StoreFiles.deleteTree(aside);
      StoreFiles.move(data, aside);
    }
    StoreFiles.move(incoming, data);
    writeFormat();
    StoreFiles.deleteTree(root.resolve("old"));
  }

  StoreException refusal(Damage damage) {
    return new StoreException(
        "the state folder %s is corrupt: %s; restore it from a backup, or move it away to forget every application"
            .formatted(root, damage.getMessage()),
        damage);
  }

  @Override
  public void close() {
    release(root, lock);
  }

  private static void release(Path root, @Nullable FileChannel lock) {
    CloseHelper.quietClose(lock);
    HELD.remove(root);
  }

  private void writeDataKey(byte[] dataKey) throws IOException {
    byte[] sealed = new Seal(options.mainKey(), KEY).seal(new byte[0], dataKey, dataKey.length);
    StoreFiles.replace(data.resolve(KEY), out -> out.write(sealed));
  }

  private void writeFormat() throws IOException {
    String text =
        "heddle-store %d\nmembers=%d\nkey=%s\n"
            .formatted(VERSION, options.memberCount(), keyCheck(options.mainKey()));
    StoreFiles.replace(format, out -> out.write(text.getBytes(UTF_8)));
  }

  private static String keyCheck(byte[] key) {
    return HexFormat.of().formatHex(Seal.derive(key, "check"), 0, 8);
  }
}
