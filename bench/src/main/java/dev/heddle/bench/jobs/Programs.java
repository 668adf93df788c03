package dev.heddle.bench.jobs;

import dev.heddle.config.Config;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs Hadoop's and Heddle's programs from a checkout, which is the working folder by default. */
final class Programs {
  static final Path ROOT = Path.of(System.getProperty("heddle.root", "")).toAbsolutePath();
  private static final Path JARS = ROOT.resolve("engine/stock-hadoop/target");

  /** All that an installation of Hadoop has. */
  static final String HADOOP = JARS.resolve("client") + "/*:" + JARS.resolve("server") + "/*";

  private static final long LONGEST_MINUTES = 30;
  private static final int QUOTED_CHARACTERS = 2000;

  private Programs() {}

  static String jar(String artifact) {
    return JARS.resolve("client").resolve(artifact + "-3.4.2.jar").toString();
  }

  static List<String> java(Path conf, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx1g", "-Djava.net.preferIPv4Stack=true"));
    command.addAll(
        List.of("--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", conf + ":" + HADOOP));
    command.addAll(List.of(arguments));
    return command;
  }

  static Process start(List<String> command, Path log) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(log.resolveSibling("").toFile())
            .redirectInput(new File("/dev/null"))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.matches("(HADOOP|YARN)_.*|GLIBC_TUNABLES"));
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("MALLOC_ARENA_MAX", "4");
    return builder.start();
  }

  /** Returns its output, or throws with the end of that if it fails. */
  static String run(List<String> command, Path log) throws IOException, InterruptedException {
    Process process = start(command, log);
    try {
      boolean ended = process.waitFor(LONGEST_MINUTES, TimeUnit.MINUTES);
      String output = Files.readString(log);
      if (!ended || process.exitValue() != 0) {
        throw new IOException(
            String.join(" ", command)
                + " failed:\n"
                + output.substring(Math.max(0, output.length() - QUOTED_CHARACTERS)));
      }
      return output;
    } finally {
      process.destroyForcibly();
    }
  }

  /** Writes each key to the site file in which Hadoop looks for it. */
  static Path writeConf(Path folder, Map<String, String> settings) throws IOException {
    Config.defaults().with(settings).writeTo(folder);
    Files.writeString(
        folder.resolve("log4j.properties"),
        """
        log4j.rootLogger=INFO,out
        log4j.appender.out=org.apache.log4j.ConsoleAppender
        log4j.appender.out.layout=org.apache.log4j.PatternLayout
        log4j.appender.out.layout.ConversionPattern=%d %p %c{1}: %m%n
        """);
    return folder;
  }
}
