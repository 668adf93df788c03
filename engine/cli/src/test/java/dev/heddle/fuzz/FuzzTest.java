package dev.heddle.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.Jazzer;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Has Jazzer try {@link Parser}s, in a JVM of its own. {@code -Dheddle.fuzz.seconds=600} makes it
 * long and unseeded, and {@code -Dheddle.fuzz.parser=TRACE} spends it all on one.
 */
class FuzzTest {
  private static final int RUNS = 4000;

  @Test
  void noInputCrashesOrHangsAParser(@TempDir Path folder) throws Exception {
    Path corpus = Files.createDirectory(folder.resolve("corpus"));
    for (Parser parser : Parser.chosen()) {
      int count = 0;
      for (byte[] seed : parser.seeds()) {
        byte[] input =
            ByteBuffer.allocate(1 + seed.length)
                .put((byte) Parser.chosen().indexOf(parser))
                .put(seed)
                .array();
        Files.write(corpus.resolve(parser + "-" + count++), input);
      }
    }
    Path findings = Files.createDirectories(Path.of("target", "fuzz").toAbsolutePath());
    Long seconds = Long.getLong("heddle.fuzz.seconds");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Djdk.attach.allowAttachSelf=true",
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + folder,
                "-Dheddle.root=" + System.getProperty("heddle.root"),
                "-Dheddle.fuzz.parser=" + System.getProperty("heddle.fuzz.parser", ""),
                "-cp",
                System.getProperty("java.class.path"),
                Jazzer.class.getName(),
                "--target_class=" + Parser.class.getName(),
                "--instrumentation_includes=dev.heddle.**",
                "--custom_hook_includes=dev.heddle.**",
                // Settings name files and patterns by design.
                "--disabled_hooks=com.code_intelligence.jazzer.sanitizers.FilePathTraversal:com.code_intelligence.jazzer.sanitizers.RegexInjection",
                "--reproducer_path=" + folder,
                "-artifact_prefix=" + findings + "/",
                "-max_len=4096",
                "-timeout=60",
                "-print_final_stats=1",
                corpus.toString()));
    command.addAll(
        seconds == null
            ? List.of("-seed=1", "-runs=" + RUNS)
            : List.of("-max_total_time=" + seconds));
    Path log = findings.resolve("log");
    Process jazzer =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();

    int status = jazzer.waitFor();
    String said = new String(Files.readAllBytes(log), UTF_8);
    int finding = said.indexOf("== Java Exception");
    assertThat(status)
        .as(
            "Jazzer's status; the input is in %s. %s",
            findings, said.substring(finding >= 0 ? finding : Math.max(0, said.length() - 4000)))
        .isZero();
    assertThat(said).containsPattern("number_of_executed_units: [0-9]{4}");
  }
}
