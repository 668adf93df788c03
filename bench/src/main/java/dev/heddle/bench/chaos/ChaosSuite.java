package dev.heddle.bench.chaos;

import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.openjdk.jmh.runner.RunnerException;

/** Runs {@link ChaosRun} in namespaces of its own, which take all that it leaves with them. */
public final class ChaosSuite {
  private ChaosSuite() {}

  /** {@code HEDDLE_CHAOS_SEED} repeats a run's choice of faults. */
  public static Map<String, Double> run(boolean quick) throws RunnerException {
    String seed = Objects.requireNonNullElse(System.getenv("HEDDLE_CHAOS_SEED"), "1");
    String launcher = Path.of("heddle").toAbsolutePath().toString();
    try {
      // It may have to build, which takes a network.
      Shell.run(launcher, "rm", "--help");
      Path folder =
          Files.createTempDirectory(
              Files.createDirectories(Path.of("bench/target").toAbsolutePath()), "chaos");
      System.err.println("Seed " + seed + "; the daemons' logs are in " + folder);
      return run(List.of(launcher), folder, Long.parseLong(seed), quick ? 30 : 200);
    } catch (IOException | InterruptedException e) {
      throw new RunnerException(String.valueOf(e.getMessage()));
    }
  }

  static Map<String, Double> run(List<String> heddle, Path folder, long seed, int faults)
      throws IOException, InterruptedException {
    // The shell is process 1 there, and reaps orphans.
    List<String> command =
        isolated(
            "bash",
            "-c",
            "\"$@\"; exit $?",
            "bash",
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-cp",
            System.getProperty("java.class.path"),
            ChaosRun.class.getName(),
            folder.toString(),
            "" + seed,
            "" + faults);
    command.addAll(heddle);
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    try {
      process.getInputStream().transferTo(System.err);
      if (process.waitFor() != 0) {
        throw new IOException(
            "the run with seed " + seed + " did not finish; see the logs in " + folder);
      }
    } finally {
      process.destroyForcibly();
    }
    JsonObject json = Json.parse(Files.readAllBytes(folder.resolve(ChaosRun.FIGURES)));
    Map<String, Double> figures = new LinkedHashMap<>();
    json.fields().keySet().forEach(name -> figures.put(name, json.doubleValue(name, Double.NaN)));
    return figures;
  }

  static List<String> isolated(String... command) {
    List<String> line =
        new ArrayList<>(
            List.of("unshare", "--net", "--mount", "--pid", "--kill-child", "--mount-proc"));
    if (!System.getProperty("user.name").equals("root")) {
      line.add("--map-root-user");
    }
    line.addAll(List.of(command));
    return line;
  }
}
