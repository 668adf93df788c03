package dev.heddle.mapreduce.fs;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A place in a file system.
 *
 * @param root a scheme and an authority; empty for the local file system
 * @param path absolute and literal
 */
public record Location(String root, String path) {
  private static final Pattern URL =
      Pattern.compile("(?s)([A-Za-z][A-Za-z0-9+.-]*)://([^/]*)(/.*)?");

  /** Reads a local path or a URL, as a user types it. A URL's path has no escapes. */
  public static Location parse(String text) {
    if (text.isEmpty()) {
      throw new IllegalArgumentException("a path is empty");
    }
    Matcher url = URL.matcher(text);
    if (!url.matches()) {
      return local(text.startsWith("file:/") ? text.substring("file:".length()) : text);
    }
    String scheme = url.group(1).toLowerCase(Locale.ROOT);
    String path = Objects.toString(url.group(3), "/");
    if (!scheme.equals("file")) {
      return new Location(scheme + "://" + url.group(2), Path.of(path).normalize().toString());
    }
    if (!url.group(2).isEmpty()) {
      throw new IllegalArgumentException(text + " names a host; write file:///PATH");
    }
    return local(path);
  }

  private static Location local(String text) {
    // A ".." is left to the kernel, because it may follow a link.
    Path path = Path.of("/");
    for (Path name : Path.of(text).toAbsolutePath()) {
      path = name.toString().equals(".") ? path : path.resolve(name);
    }
    return new Location("", path.toString());
  }

  public boolean isLocal() {
    return root.isEmpty();
  }

  public Location child(String name) {
    return new Location(root, (path.equals("/") ? "" : path) + "/" + name);
  }

  public Location parent() {
    return new Location(root, path.substring(0, Math.max(1, path.lastIndexOf('/'))));
  }

  @Override
  public String toString() {
    return root + path;
  }
}
