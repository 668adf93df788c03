package dev.heddle.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.config.HadoopJars;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The packaged daemons, as {@code heddle dev start --hadoop} runs them. */
public final class DevCluster implements AutoCloseable {
  public static final Path ROOT = Path.of(System.getProperty("heddle.root")).toAbsolutePath();

  /** What a program printed, on both streams. */
  public record Result(int status, String output) {
    public String succeeded() {
      assertThat(status).as("the exit status, after:%n%s", output).isZero();
      return output;
    }
  }

  private final Path folder;

  /** Each option is an argument of {@code dev start}. */
  public DevCluster(Path folder, String... options) {
    assumeTrue(
        Runtime.version().feature() <= StockHadoop.NEWEST_JDK,
        "Hadoop 3.4's classes fail on later JDKs");
    this.folder = folder;
    List<String> arguments = new ArrayList<>(List.of("dev", "start", state(), "--hadoop"));
    arguments.addAll(List.of(options));
    heddle(arguments.toArray(String[]::new)).succeeded();
  }

  public Path conf() {
    return Path.of(state(), "conf");
  }

  public Result heddle(String... arguments) {
    ProcessBuilder command = heddle(Path.of(System.getProperty("java.home")), arguments);
    command.environment().put("YARN_CONF_DIR", arguments[0].equals("dev") ? "" : conf().toString());
    return run(command, folder);
  }

  /** The command, on that JDK. */
  public static ProcessBuilder heddle(Path jdk, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                jdk.resolve("bin/java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-D"
                    + HadoopJars.FOLDER_PROPERTY
                    + "="
                    + ROOT.resolve("engine/hadoop-gateway/target/hadoop"),
                "-jar",
                ROOT.resolve("engine/cli/target/heddle.jar").toString()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().remove("HADOOP_CONF_DIR");
    return builder;
  }

  public static Result run(ProcessBuilder command, Path folder) {
    try {
      Path output = Files.createTempFile(folder, "output", ".txt");
      Process process =
          command
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .redirectOutput(output.toFile())
              .start();
      if (!process.waitFor(10, TimeUnit.MINUTES)) {
        process.destroy();
      }
      return new Result(
          process.waitFor(), new String(Files.readAllBytes(output), StandardCharsets.UTF_8));
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void close() {
    heddle("dev", "stop", state()).succeeded();
  }

  private String state() {
    return folder.resolve("cluster").toString();
  }
}
