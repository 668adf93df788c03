package dev.heddle.nodemanager;

import dev.heddle.config.Printable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Writes an archive's entries into a new folder, and nowhere else. Symbolic links are made last of
 * all, so nothing is ever written through one.
 */
final class ArchiveWriter {
  private static final int MAX_ENTRIES = 500_000;
  private static final int MAX_DEPTH = 100;
  private static final int MAX_LINK_CHARACTERS = 32 << 20;

  private final Path root;
  private final Allowance allowance;
  private final Map<Path, String> links = new LinkedHashMap<>();
  private int entries;
  private long linkCharacters;

  ArchiveWriter(Path root, Allowance allowance) throws IOException {
    this.root = root;
    this.allowance = allowance;
    createFolder(root);
  }

  void folder(String name) throws IOException {
    count();
    // Some services that zip a folder list the folder itself so.
    if (!name.equals("/")) {
      folders(resolve(name), name);
    }
  }

  void file(String name, InputStream content, boolean executable, FileTime modified)
      throws IOException {
    Path file = vacate(name);
    allowance.copy(content, file);
    Files.setLastModifiedTime(file, modified);
    FileTrees.setMode(file, executable ? "r-xr-xr-x" : "r--r--r--");
  }

  /** It may point anywhere, as a virtual environment's does: a container follows it as itself. */
  void symbolicLink(String name, String target) throws IOException {
    linkCharacters += name.length() + target.length();
    if (linkCharacters > MAX_LINK_CHARACTERS) {
      throw new IOException("its symbolic links take more than 32 MiB to spell");
    }
    links.put(vacate(name), target);
  }

  void hardLink(String name, String target) throws IOException {
    Path original = resolve(target);
    String pointee = links.get(original);
    if (pointee != null) {
      symbolicLink(name, pointee);
    } else if (!Files.isRegularFile(original)) {
      throw refusal(name, "is a hard link to a file that has not been unpacked");
    } else if (!original.equals(resolve(name))) {
      Files.createLink(vacate(name), original);
    }
  }

  /** Reads past an entry that is not wanted. It counts all the same, since reading is work. */
  void skip(InputStream content) throws IOException {
    count();
    allowance.copy(content, null);
  }

  void finish() throws IOException {
    for (Map.Entry<Path, String> link : links.entrySet()) {
      Files.createSymbolicLink(link.getKey(), Path.of(link.getValue()));
    }
  }

  static IOException refusal(String name, String problem) {
    return new IOException("its entry " + Printable.quote(name) + " " + problem);
  }

  /** Makes room for an entry. A later one replaces an earlier one of its name, as in tar. */
  private Path vacate(String name) throws IOException {
    count();
    Path path = resolve(name);
    if (Files.isDirectory(path)) {
      throw refusal(name, "has the name of a folder");
    }
    folders(Objects.requireNonNull(path.getParent()), name);
    links.remove(path);
    Files.deleteIfExists(path);
    return path;
  }

  private void folders(Path folder, String name) throws IOException {
    if (Files.isDirectory(folder)) {
      return;
    }
    if (links.containsKey(folder) || Files.exists(folder)) {
      throw refusal(name, "would be written through a link or a file");
    }
    folders(Objects.requireNonNull(folder.getParent()), name);
    createFolder(folder);
  }

  private void createFolder(Path folder) throws IOException {
    allowance.take(Allowance.BLOCK);
    FileTrees.setMode(Files.createDirectory(folder), "rwxr-xr-x");
  }

  private Path resolve(String name) throws IOException {
    List<String> parts = List.of(name.split("/", -1));
    if (name.startsWith("/") || parts.contains("..")) {
      throw refusal(name, "leads outside its folder");
    }
    if (parts.size() > MAX_DEPTH) {
      throw refusal(name, "lies more than " + MAX_DEPTH + " folders deep");
    }
    try {
      return root.resolve(root.getFileSystem().getPath(name).normalize());
    } catch (InvalidPathException e) {
      throw refusal(name, "cannot be named here; is the node's locale UTF-8?");
    }
  }

  private void count() throws IOException {
    allowance.expect(0);
    if (++entries > MAX_ENTRIES) {
      throw new IOException("it has more than " + MAX_ENTRIES + " entries");
    }
  }
}
