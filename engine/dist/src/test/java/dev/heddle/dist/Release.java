package dev.heddle.dist;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What this build made, and what the machine has to run it on. */
final class Release {
  static final Path ROOT = Path.of(System.getProperty("heddle.root")).toAbsolutePath();
  static final String VERSION = System.getProperty("heddle.version");
  static final String NAME = "heddle-" + VERSION;
  static final Path TARBALL = ROOT.resolve("target/" + NAME + ".tar.gz");
  static final Path JDK = Path.of(System.getProperty("java.home"));
  static final boolean BY_ROOT = System.getProperty("user.name").equals("root");

  private Release() {}

  /** Returns the installation's folder. */
  static Path unpack(Terminal terminal) {
    terminal.run("tar -xzf " + Terminal.quote(TARBALL)).succeeded();
    return terminal.folder.resolve(NAME);
  }

  /** A temporary folder is its owner's alone. */
  static Path openToAll(Path folder) throws IOException {
    return Files.setPosixFilePermissions(
        folder.toRealPath(), PosixFilePermissions.fromString("rwxrwxrwx"));
  }

  /** The JDK of that version that lies beside this one, or null. */
  static Path jdk(int version) throws IOException {
    List<Path> candidates = new ArrayList<>(List.of(JDK));
    try (Stream<Path> siblings = Files.list(JDK.getParent())) {
      siblings.sorted().forEach(candidates::add);
    }
    for (Path home : candidates) {
      if (Files.isExecutable(home.resolve("bin/javac")) && Files.exists(home.resolve("release"))) {
        Matcher found =
            Pattern.compile("JAVA_VERSION=\"(\\d+)")
                .matcher(Files.readString(home.resolve("release")));
        if (found.find() && Integer.parseInt(found.group(1)) == version) {
          return home;
        }
      }
    }
    return null;
  }
}
