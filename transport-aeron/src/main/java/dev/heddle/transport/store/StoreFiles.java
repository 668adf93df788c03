package dev.heddle.transport.store;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Files that only their owner reads, and that survive a power cut. */
final class StoreFiles {
  private static final Set<PosixFilePermission> FILE = PosixFilePermissions.fromString("rw-------");
  private static final Set<PosixFilePermission> FOLDER =
      PosixFilePermissions.fromString("rwx------");

  /** Writes a file's bytes. */
  @FunctionalInterface
  interface Body {
    void writeTo(OutputStream out) throws IOException;
  }

  private StoreFiles() {}

  static FileChannel open(Path file) throws IOException {
    return FileChannel.open(
        file, Set.of(CREATE, READ, WRITE), PosixFilePermissions.asFileAttribute(FILE));
  }

  static Path makeFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(FOLDER));
      sync(requireNonNull(folder.getParent()));
    }
    return folder;
  }

  /** Makes or replaces a file, whole or not at all. */
  static void replace(Path file, Body body) throws IOException {
    Path draft = file.resolveSibling(file.getFileName() + ".new");
    try (FileChannel channel = open(draft)) {
      body.writeTo(Channels.newOutputStream(channel.truncate(0)));
      channel.force(true);
      move(draft, file);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  static void move(Path from, Path to) throws IOException {
    Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    sync(requireNonNull(to.getParent()));
  }

  /** In order of name; none if the folder is missing. */
  static List<Path> list(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files.sorted().toList();
    }
  }

  /** Aeron makes its files by the umask. */
  static void restrict(Path path) throws IOException {
    try {
      Files.setPosixFilePermissions(path, Files.isDirectory(path) ? FOLDER : FILE);
    } catch (NoSuchFileException e) {
      return;
    }
    for (Path child : list(path)) {
      if (!Files.isSymbolicLink(child) && !child.endsWith("lost+found")) {
        restrict(child);
      }
    }
  }

  static void deleteTree(Path path) throws IOException {
    if (!Files.isSymbolicLink(path)) {
      for (Path child : list(path)) {
        deleteTree(child);
      }
    }
    Files.deleteIfExists(path);
  }

  static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, READ)) {
      channel.force(true);
    }
  }
}
