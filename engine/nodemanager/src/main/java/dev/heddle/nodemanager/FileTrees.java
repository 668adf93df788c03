package dev.heddle.nodemanager;

import dev.heddle.config.Printable;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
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

  /** Deletes all that it can, read-only folders too, and follows no link. It logs a failure. */
  static void delete(Path path) {
    List<IOException> failures = new ArrayList<>();
    delete(path, failures);
    if (!failures.isEmpty()) {
      log.warn("Cannot delete all of {}: {}", path, Printable.line(failures.get(0).toString()));
    }
  }

  private static void delete(Path path, List<IOException> failures) {
    try {
      if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
        if (!Files.isWritable(path) || !Files.isReadable(path) || !Files.isExecutable(path)) {
          Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
        }
        for (Path child : children(path)) {
          delete(child, failures);
        }
      }
      Files.deleteIfExists(path);
    } catch (IOException e) {
      if (failures.isEmpty()) {
        failures.add(e);
      }
    }
  }

  private static List<Path> children(Path folder) throws IOException {
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder)) {
      List<Path> children = new ArrayList<>();
      stream.forEach(children::add);
      return children;
    } catch (DirectoryIteratorException e) {
      throw e.getCause();
    }
  }
}
