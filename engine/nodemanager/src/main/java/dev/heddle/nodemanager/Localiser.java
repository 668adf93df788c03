package dev.heddle.nodemanager;

import dev.heddle.config.Printable;
import dev.heddle.protocol.internal.HadoopLaunch;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.TreeMap;

/** Puts a container's files, which have been fetched, in its working folder. */
final class Localiser {
  private Localiser() {}

  static void localise(Launch launch, Path folder) throws LaunchException {
    Map<String, Path> wildcards = new TreeMap<>();
    for (Map.Entry<String, Supplies.Cached> file : launch.supplies().files().entrySet()) {
      if (HadoopLaunch.is(launch.context()) && ("/" + file.getKey()).endsWith("/*")) {
        wildcards.put(file.getKey(), file.getValue().path());
        continue;
      }
      try {
        Path target = target(folder, file.getKey());
        if (file.getValue().copied()) {
          FileTrees.setMode(Files.copy(file.getValue().path(), target), "rwx------");
        } else {
          Files.createSymbolicLink(target, file.getValue().path());
        }
      } catch (IOException | IllegalArgumentException e) {
        throw failure("Cannot place the file ", file.getKey(), folder, e);
      }
    }
    for (Map.Entry<String, byte[]> secret : launch.context().secretFiles().entrySet()) {
      try {
        Path file =
            Files.createFile(
                target(folder, secret.getKey()),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        Files.write(file, secret.getValue());
      } catch (IOException | IllegalArgumentException e) {
        throw failure("Cannot write the secret file ", secret.getKey(), folder, e);
      }
    }
    for (Map.Entry<String, Path> wildcard : wildcards.entrySet()) {
      try {
        linkContents(wildcard.getValue(), folder);
      } catch (IOException e) {
        throw failure("Cannot place the files ", wildcard.getKey(), folder, e);
      }
    }
  }

  /** Hadoop's way to give a container each file of a folder, as for {@code -libjars}. */
  private static void linkContents(Path source, Path folder) throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(source)) {
      for (Path file : files) {
        Path link = folder.resolve(source.relativize(file));
        if (!Files.exists(link, LinkOption.NOFOLLOW_LINKS)) {
          Files.createSymbolicLink(link, file);
        }
      }
    }
  }

  /** Makes the folders on the way, but never through a link, which would lead into the cache. */
  private static Path target(Path folder, String name) throws IOException {
    Path target = folder;
    for (String part : name.split("/", -1)) {
      if (!Files.isDirectory(target, LinkOption.NOFOLLOW_LINKS)) {
        Files.createDirectory(target);
      }
      target = target.resolve(part);
    }
    return target;
  }

  private static LaunchException failure(String start, String name, Path folder, Exception cause) {
    String reason =
        cause instanceof IOException io ? FileTrees.reason(io) : String.valueOf(cause.getMessage());
    return new LaunchException(
        start + Printable.quote(name) + " in " + folder + ": " + Diagnostics.shorten(reason) + ".");
  }
}
