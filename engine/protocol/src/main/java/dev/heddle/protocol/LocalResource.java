package dev.heddle.protocol;

import java.net.URI;
import java.nio.file.Path;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * A file or archive that the node puts in a container's working folder before the command starts.
 * Nodes fetch {@code file:}, {@code http:} and {@code https:} URIs, once for all who share them.
 */
public final class LocalResource {
  /** What the node makes of the source. */
  public enum Type {
    FILE,
    /** A folder with the contents of a zip, jar, tar or gzipped tar. */
    ARCHIVE,
    /** A folder with the archive itself, and those of its entries that match a pattern. */
    PATTERN
  }

  /** Who shares a node's copy. Sharing beyond one application takes a {@link #timestamp}. */
  public enum Visibility {
    /** Every user. */
    PUBLIC,
    /** One user's applications. */
    PRIVATE,
    /** One application's containers. */
    APPLICATION
  }

  /** The size or timestamp of a resource that states none. */
  public static final long UNKNOWN = -1;

  private final URI uri;
  private final Type type;
  private final String pattern;
  private final Visibility visibility;
  private final long size;
  private final long timestamp;

  private LocalResource(
      URI uri, Type type, String pattern, Visibility visibility, long size, long timestamp) {
    Checks.that(uri.isAbsolute(), "a local resource needs a scheme, as in file:///data/in.txt");
    Checks.atMost("a local resource's URI", uri.toString(), 16_384);
    this.uri = uri;
    this.type = type;
    this.pattern = pattern;
    this.visibility = Objects.requireNonNull(visibility, "visibility");
    this.size = size;
    this.timestamp = timestamp;
  }

  public static LocalResource file(URI uri) {
    return new LocalResource(uri, Type.FILE, "", Visibility.APPLICATION, UNKNOWN, UNKNOWN);
  }

  /** A plain file that the nodes see at the same path as this process does. */
  public static LocalResource file(Path path) {
    return file(path.toAbsolutePath().toUri());
  }

  /** The same source as an {@link Type#ARCHIVE}. */
  public LocalResource unpacked() {
    return new LocalResource(uri, Type.ARCHIVE, "", visibility, size, timestamp);
  }

  /**
   * The same source as a {@link Type#PATTERN}.
   *
   * @param pattern a regular expression that must match an entry's whole name
   */
  public LocalResource unpacked(String pattern) {
    Checks.atMost("a local resource's pattern", pattern, 1024);
    try {
      Pattern.compile(pattern);
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException(
          Checks.quoted(pattern) + " is not a regular expression: " + e.getDescription(), e);
    }
    return new LocalResource(uri, Type.PATTERN, pattern, visibility, size, timestamp);
  }

  public LocalResource withVisibility(Visibility visibility) {
    return new LocalResource(uri, type, pattern, visibility, size, timestamp);
  }

  /** Has the node refuse a source of any other length. */
  public LocalResource withSize(long bytes) {
    Checks.notNegative("a local resource's size", bytes);
    return new LocalResource(uri, type, pattern, visibility, bytes, timestamp);
  }

  /** Has the node refuse a source that was last modified at any other time. */
  public LocalResource withTimestamp(long epochMillis) {
    Checks.notNegative("a local resource's timestamp", epochMillis);
    return new LocalResource(uri, type, pattern, visibility, size, epochMillis);
  }

  public URI uri() {
    return uri;
  }

  public Type type() {
    return type;
  }

  /** Empty unless the type is {@link Type#PATTERN}. */
  public String pattern() {
    return pattern;
  }

  public Visibility visibility() {
    return visibility;
  }

  /** In bytes, or {@link #UNKNOWN}. */
  public long size() {
    return size;
  }

  /** In milliseconds since 1970, or {@link #UNKNOWN}. */
  public long timestamp() {
    return timestamp;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LocalResource that
        && uri.equals(that.uri)
        && type == that.type
        && pattern.equals(that.pattern)
        && visibility == that.visibility
        && size == that.size
        && timestamp == that.timestamp;
  }

  @Override
  public int hashCode() {
    return uri.hashCode();
  }

  /** The URI without a password or query, which may be secret. */
  @Override
  public String toString() {
    return uri.toString().replaceFirst("\\?.*", "?...").replaceFirst("//[^/]*@", "//");
  }
}
