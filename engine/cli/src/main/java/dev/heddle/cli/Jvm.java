package dev.heddle.cli;

import dev.heddle.config.HadoopJars;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** How to start another JVM like this one. */
final class Jvm {
  private Jvm() {}

  /** Options that reuse the launcher's class-data archive, if it has one. */
  static List<String> archiveOptions() {
    String archive = System.getProperty("heddle.archive");
    // An archive that has gone stale is skipped, with a warning on stdout unless that is disabled.
    return archive == null
        ? List.of()
        : List.of("-XX:SharedArchiveFile=" + archive, "-Xlog:disable");
  }

  /** The command line of a daemon, up to its own arguments. */
  static List<String> daemon(String firstOption) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add(firstOption);
    command.add("-XX:-UsePerfData");
    command.add("-Dsun.misc.unsafe.memory.access=allow");
    command.addAll(archiveOptions());
    for (String name : List.of("heddle.home", HadoopJars.FOLDER_PROPERTY, "java.io.tmpdir")) {
      if (System.getProperty(name) != null) {
        command.add("-D" + name + "=" + Path.of(System.getProperty(name)).toAbsolutePath());
      }
    }
    command.add("-jar");
    command.add(Path.of(System.getProperty("java.class.path")).toAbsolutePath().toString());
    return command;
  }
}
