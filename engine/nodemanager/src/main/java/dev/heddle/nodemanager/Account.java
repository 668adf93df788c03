package dev.heddle.nodemanager;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A user as whom a root NodeManager runs containers.
 *
 * @param prefix runs the command that follows it as this user
 */
record Account(int uid, int gid, String home, List<String> prefix) {
  private static final int STICKY_AND_GROUP_WRITABLE = 01770;

  /** Gives away a tree that only the node could enter: the top last, and following no link. */
  void give(Path top) throws IOException {
    try (Stream<Path> tree = Files.walk(top)) {
      for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
        Files.setAttribute(path, "unix:gid", gid, NOFOLLOW_LINKS);
        Files.setAttribute(path, "unix:uid", uid, NOFOLLOW_LINKS);
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** Lets the user write in a folder, yet not swap what the node is preparing there for a link. */
  void share(Path folder) throws IOException {
    Files.setAttribute(folder, "unix:gid", gid);
    Files.setAttribute(folder, "unix:mode", STICKY_AND_GROUP_WRITABLE);
  }
}
