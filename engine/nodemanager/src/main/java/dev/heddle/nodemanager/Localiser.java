package dev.heddle.nodemanager;

import dev.heddle.config.Printable;
import dev.heddle.protocol.LocalResource;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Objects;

/** Puts a container's files in its working folder. */
final class Localiser {
  private static final long CHUNK_BYTES = 8 << 20;

  private Localiser() {}

  /** Returns early, with files missing, once the launch has been stopped. */
  static void localise(Launch launch, Path folder) throws LaunchException {
    for (Map.Entry<String, LocalResource> resource : launch.context().localResources().entrySet()) {
      URI uri = resource.getValue().uri();
      try {
        copy(source(uri), target(folder, resource.getKey()), launch);
      } catch (IOException | IllegalArgumentException e) {
        throw failure(
            "Cannot fetch " + Diagnostics.shorten(uri.toString()) + " as ", resource.getKey(), e);
      }
    }
    for (Map.Entry<String, byte[]> secret : launch.context().secretFiles().entrySet()) {
      try {
        Files.write(create(target(folder, secret.getKey()), "rw-------"), secret.getValue());
      } catch (IOException | IllegalArgumentException e) {
        throw failure("Cannot write the secret file ", secret.getKey(), e);
      }
    }
  }

  private static Path source(URI uri) throws IOException {
    if (!uri.getScheme().equalsIgnoreCase("file")) {
      throw new IOException("only file: URIs can be fetched");
    }
    Path source = Path.of(URI.create(uri.toASCIIString()));
    if (!Files.readAttributes(source, BasicFileAttributes.class).isRegularFile()) {
      throw new IOException("it is not a plain file");
    }
    return source;
  }

  private static Path target(Path folder, String name) throws IOException {
    Path target = folder.resolve(name);
    Files.createDirectories(Objects.requireNonNull(target.getParent()));
    return target;
  }

  private static void copy(Path source, Path target, Launch launch) throws IOException {
    create(target, Files.isExecutable(source) ? "rwx------" : "rw-------");
    try (FileChannel in = FileChannel.open(source);
        FileChannel out = FileChannel.open(target, StandardOpenOption.WRITE)) {
      long copied = 0;
      for (long step = 1; step > 0 && !launch.isStopped(); copied += step) {
        step = in.transferTo(copied, CHUNK_BYTES, out);
      }
    }
  }

  private static Path create(Path file, String mode) throws IOException {
    return Files.createFile(
        file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode)));
  }

  private static LaunchException failure(String start, String name, Exception cause) {
    String reason =
        cause instanceof IOException io ? FileTrees.reason(io) : String.valueOf(cause.getMessage());
    return new LaunchException(
        start + Printable.quote(name) + ": " + Diagnostics.shorten(reason) + ".");
  }
}
