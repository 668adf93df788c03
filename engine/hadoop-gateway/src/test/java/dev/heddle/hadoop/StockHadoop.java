package dev.heddle.hadoop;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Hadoop's own jars, for programs that run unchanged in processes of their own. */
public final class StockHadoop {
  private static final Path JARS =
      Path.of(System.getProperty("heddle.root"), "engine/stock-hadoop/target").toAbsolutePath();

  /** The clients, masters and example jobs, and none of YARN's daemons. */
  public static final String CLIENT = JARS.resolve("client") + "/*";

  /** Those, and the daemons. */
  public static final String SERVER = CLIENT + ":" + JARS.resolve("server") + "/*";

  /** For a condition on tests: Hadoop 3.4's classes fail on later JDKs. */
  public static final int NEWEST_JDK = 22;

  private StockHadoop() {}

  public static Path jar(String artifact) {
    return JARS.resolve("client").resolve(artifact + "-3.4.2.jar");
  }

  public static ProcessBuilder java(String classPath, List<String> arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.net.preferIPv4Stack=true",
                "-cp",
                classPath));
    command.addAll(arguments);
    return new ProcessBuilder(command).redirectErrorStream(true);
  }
}
