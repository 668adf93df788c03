package dev.heddle.nodemanager;

import dev.heddle.protocol.LocalResource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One fetched resource on disk. Its name, {@code 1-KEY-shared|own-BYTES-STAMP-SERIAL}, holds all
 * that a restarted node needs to know of it; 1 is the version.
 *
 * @param stamp when a plain file was written, which shows whether a container has since changed it
 */
record CacheFolder(Path path, String key, boolean shared, long bytes, long stamp) {
  private static final Pattern NAME =
      Pattern.compile("1-([0-9a-f]+)-(shared|own)-([0-9]{1,18})-([0-9]{1,18})-.*");

  private static final long MAX_COPIED_BYTES = 4 << 20;

  /** Null for a draft, or for another release's. */
  static @Nullable CacheFolder of(Path path) {
    Matcher name = NAME.matcher(String.valueOf(path.getFileName()));
    return name.matches()
        ? new CacheFolder(
            path,
            name.group(1),
            name.group(2).equals("shared"),
            Long.parseLong(name.group(3)),
            Long.parseLong(name.group(4)))
        : null;
  }

  /** Gives a finished draft its name. */
  static CacheFolder publish(Path draft, Wanted wanted, long bytes) throws IOException {
    String name =
        String.join(
            "-",
            "1",
            wanted.key(),
            wanted.isShared() ? "shared" : "own",
            Long.toString(bytes),
            Long.toString(stamp(draft, wanted)),
            String.valueOf(draft.getFileName()).replace("draft-", ""));
    Path path = Files.move(draft, draft.resolveSibling(name), StandardCopyOption.ATOMIC_MOVE);
    return Objects.requireNonNull(of(path));
  }

  String name() {
    return String.valueOf(path.getFileName());
  }

  Path payload(Wanted wanted) {
    return path.resolve(wanted.name());
  }

  /**
   * Whether each container gets a copy rather than a link. Python and its like look for a script's
   * neighbours beside the link's target, and scripts are small.
   */
  boolean isCopiedOut(Wanted wanted) {
    return !shared && isFile(path, wanted) && bytes <= MAX_COPIED_BYTES;
  }

  boolean isIntact(Wanted wanted) {
    try {
      return stamp(path, wanted) == stamp
          && (!isFile(path, wanted) || Files.size(payload(wanted)) == bytes);
    } catch (IOException e) {
      return false;
    }
  }

  private static long stamp(Path folder, Wanted wanted) throws IOException {
    FileTime time =
        Files.getLastModifiedTime(folder.resolve(wanted.name()), LinkOption.NOFOLLOW_LINKS);
    return isFile(folder, wanted) ? Math.max(0, time.toMillis()) : 0;
  }

  private static boolean isFile(Path folder, Wanted wanted) {
    return wanted.resource().type() == LocalResource.Type.FILE
        && !Files.isDirectory(folder.resolve(wanted.name()));
  }
}
