package dev.heddle.mapreduce.fs;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The local file system, or one that every node mounts at the same path. */
final class LocalFiles implements JobFileSystem {
  @Override
  public Optional<Entry> find(String path) throws IOException {
    Path file = Path.of(path);
    try {
      return Optional.of(entry(file));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public List<Entry> list(String folder) throws IOException {
    List<Entry> entries = new ArrayList<>();
    try (DirectoryStream<Path> children = Files.newDirectoryStream(Path.of(folder))) {
      for (Path child : children) {
        String name = String.valueOf(child.getFileName());
        if (name.indexOf('\uFFFD') >= 0 && !Files.exists(Path.of(folder, name), NOFOLLOW_LINKS)) {
          throw new FileSystemException(child.toString(), null, "its name is not UTF-8; rename it");
        }
        try {
          entries.add(entry(child));
        } catch (FileSystemException e) {
          // Editors leave dangling links, and other jobs' folders come and go.
          if (!name.startsWith(".")) {
            throw e;
          }
        }
      }
    }
    return entries;
  }

  private static Entry entry(Path file) throws IOException {
    BasicFileAttributes about;
    try {
      about = Files.readAttributes(file, BasicFileAttributes.class);
    } catch (NoSuchFileException e) {
      if (Files.isSymbolicLink(file)) {
        throw new FileSystemException(file.toString(), null, "it is a link to nothing");
      }
      throw e;
    }
    if (about.isOther()) {
      throw new FileSystemException(file.toString(), null, "it is not a plain file or a folder");
    }
    return new Entry(String.valueOf(file.getFileName()), about.isDirectory(), about.size());
  }

  @Override
  public List<String> hosts(String file, long offset) {
    return List.of();
  }

  @Override
  public ReadableByteChannel open(String file, long offset) throws IOException {
    return FileChannel.open(Path.of(file)).position(offset);
  }

  @Override
  public WritableByteChannel create(String file) throws IOException {
    return FileChannel.open(Path.of(file), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
  }

  @Override
  public void makeFolder(String folder) throws IOException {
    // The JDK's own call refuses a link to a folder.
    if (!Files.isDirectory(Path.of(folder))) {
      Files.createDirectories(Path.of(folder));
    }
  }

  @Override
  public void rename(String from, String to) throws IOException {
    Files.move(Path.of(from), Path.of(to));
  }

  @Override
  public void delete(String path) throws IOException {
    delete(Path.of(path));
  }

  private static void delete(Path path) throws IOException {
    if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
      try (DirectoryStream<Path> children = Files.newDirectoryStream(path)) {
        for (Path child : children) {
          delete(child);
        }
      } catch (NoSuchFileException e) {
        return;
      }
    }
    Files.deleteIfExists(path);
  }
}
