package dev.heddle.nodemanager;

import dev.heddle.config.Printable;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Folder chores. */
final class FileTrees {
  private static final Logger log = LoggerFactory.getLogger(FileTrees.class);

  private FileTrees() {}

  /** The names in a folder; none if it cannot be read. */
  static List<String> names(Path folder) {
    String[] names = folder.toFile().list();
    return names == null ? List.of() : List.of(names);
  }

  static String reason(IOException failure) {
    return failure instanceof FileAlreadyExistsException
        ? "a file is in the way"
        : Printable.reason(failure);
  }

  static void setMode(Path path, String mode) throws IOException {
    Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
  }

  /**
   * Deletes all that it can, read-only folders too, and logs a failure. It goes by open folders, so
   * it follows no link even if the tree's owner swaps one in meanwhile.
   */
  static void delete(Path path) {
    Path parent = Objects.requireNonNull(path.toAbsolutePath().getParent());
    List<IOException> failures = new ArrayList<>();
    try (DirectoryStream<Path> opened = Files.newDirectoryStream(parent)) {
      if (!(opened instanceof SecureDirectoryStream<Path> top)) {
        throw new IOException("this file system cannot be walked safely");
      }
      Deletion deletion = new Deletion(top, new ArrayDeque<>(List.of(path)), failures);
      while (!deletion.pending().isEmpty()) {
        deletion.delete(top, parent.resolve(deletion.pending().remove().getFileName()), 0);
      }
    } catch (IOException e) {
      if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
        failures.add(e);
      }
    }
    if (!failures.isEmpty()) {
      log.warn("Cannot delete all of {}: {}", path, Printable.line(failures.get(0).toString()));
    }
  }

  /** What lies too deep is moved to the top, to wait its turn there. */
  private record Deletion(
      SecureDirectoryStream<Path> top, Deque<Path> pending, List<IOException> failures) {
    private static final int MAX_DEPTH = 14;

    void delete(SecureDirectoryStream<Path> folder, Path path, int depth) {
      Path name = path.getFileName();
      try {
        if (!folder
            .getFileAttributeView(name, BasicFileAttributeView.class, LinkOption.NOFOLLOW_LINKS)
            .readAttributes()
            .isDirectory()) {
          folder.deleteFile(name);
          return;
        }
        // Root is never shut out, and any other user can change only what is its own.
        if (!SystemPrograms.RUN_BY_ROOT
            && (!Files.isWritable(path) || !Files.isReadable(path) || !Files.isExecutable(path))) {
          Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
        }
        if (depth == MAX_DEPTH) {
          Path moved = Path.of(".deleting-" + UUID.randomUUID());
          folder.move(name, top, moved);
          pending.add(moved);
          return;
        }
        try (SecureDirectoryStream<Path> inner =
            folder.newDirectoryStream(name, LinkOption.NOFOLLOW_LINKS)) {
          for (Path child : children(inner)) {
            delete(inner, child, depth + 1);
          }
        }
        folder.deleteDirectory(name);
      } catch (NoSuchFileException e) {
        // It has gone already.
      } catch (IOException e) {
        if (failures.isEmpty()) {
          failures.add(e);
        }
      }
    }
  }

  private static List<Path> children(DirectoryStream<Path> stream) throws IOException {
    try {
      List<Path> children = new ArrayList<>();
      stream.forEach(children::add);
      return children;
    } catch (DirectoryIteratorException e) {
      throw e.getCause();
    }
  }
}
