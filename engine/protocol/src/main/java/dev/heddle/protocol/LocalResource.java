package dev.heddle.protocol;

import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A file that the node copies into a container's working folder before the command starts. */
public final class LocalResource {
  private final URI uri;

  private LocalResource(URI uri) {
    Checks.that(uri.isAbsolute(), "a local resource needs a scheme, as in file:///data/in.txt");
    this.uri = uri;
  }

  /** A plain file. Nodes fetch {@code file:} URIs, from their own file system. */
  public static LocalResource file(URI uri) {
    return new LocalResource(uri);
  }

  /** A plain file that the nodes see at the same path as this process does. */
  public static LocalResource file(Path path) {
    return file(path.toAbsolutePath().toUri());
  }

  public URI uri() {
    return uri;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LocalResource that && uri.equals(that.uri);
  }

  @Override
  public int hashCode() {
    return uri.hashCode();
  }

  @Override
  public String toString() {
    return uri.toString();
  }
}
