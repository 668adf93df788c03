package dev.heddle.resourcemanager;

import dev.heddle.config.Printable;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.runtime.LogFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A folder for each application under one root, and how much each holds. Callers lock it. */
final class ApplicationFolders {
  /** What a file is taken to cost besides its bytes. */
  static final int BLOCK = 4096;

  private static final Logger log = LoggerFactory.getLogger(ApplicationFolders.class);

  private final Path root;
  private final Map<ApplicationId, Long> sizes = new HashMap<>();
  private long total;
  private boolean measured;

  ApplicationFolders(Path root) {
    this.root = root;
  }

  Path of(ApplicationId id) {
    return root.resolve(id.toString());
  }

  /** Makes the application's folder if need be, and marks it as written now. */
  Path touch(ApplicationId id) throws IOException {
    Path folder =
        Files.createDirectories(
            of(id),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    charge(id, 0);
    return Files.setLastModifiedTime(folder, FileTime.from(Instant.now()));
  }

  long idleMillis(ApplicationId id) {
    return System.currentTimeMillis() - of(id).toFile().lastModified();
  }

  List<ApplicationId> applications() {
    measure();
    return List.copyOf(sizes.keySet());
  }

  long size(ApplicationId id) {
    measure();
    return sizes.getOrDefault(id, 0L);
  }

  long total() {
    measure();
    return total;
  }

  void charge(ApplicationId id, long bytes) {
    measure();
    sizes.merge(id, bytes, Long::sum);
    total += bytes;
  }

  void delete(ApplicationId id) {
    total -= size(id);
    sizes.remove(id);
    try (Stream<Path> paths = Files.walk(of(id))) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    } catch (IOException | UncheckedIOException e) {
      log.warn("Cannot delete all of {}: {}", of(id), Printable.line(e.toString()));
    }
  }

  static List<String> names(Path folder) {
    String[] names = folder.toFile().list();
    return names == null ? List.of() : List.of(names);
  }

  /** Counts what an earlier ResourceManager left, off the start-up path. */
  private void measure() {
    if (measured) {
      return;
    }
    measured = true;
    for (String name : names(root)) {
      try (Stream<Path> paths = Files.walk(root.resolve(name))) {
        ApplicationId id = ApplicationId.parse(name);
        charge(id, 0);
        for (Path path : paths.filter(Files::isRegularFile).toList()) {
          LogFile.Cut cut = new LogFile(path).cut();
          charge(id, BLOCK + Files.size(path) - (cut.to() - cut.from()));
        }
      } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
        log.warn("Cannot count {}: {}", root.resolve(name), Printable.line(e.toString()));
      }
    }
  }
}
