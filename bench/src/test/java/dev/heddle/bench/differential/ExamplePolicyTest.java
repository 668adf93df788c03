package dev.heddle.bench.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.bench.differential.Scenario.Job;
import dev.heddle.bench.differential.Scenario.Size;
import dev.heddle.config.Config;
import dev.heddle.spi.policy.Policy;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The guide's example, built against the SPI alone and installed as an operator would. */
class ExamplePolicyTest {
  private static final Path SOURCES =
      Path.of(System.getProperty("heddle.root"), "examples/policy/src/main");

  @TempDir Path folder;

  @Test
  void schedulesFromThePluginsFolder() throws Exception {
    Path plugins = folder.resolve("plugins");
    build(Files.createDirectories(plugins.resolve("express")).resolve("express.jar"));
    Config config =
        Config.defaults()
            .with(
                Map.of(
                    "heddle.plugins.dir", plugins.toString(),
                    "yarn.resourcemanager.scheduler.class", "express",
                    "example.express.percent", "30"));
    Size small = new Size(1024, 1);
    List<Job> jobs =
        List.of(
            new Job("root.default", "ann", small, 100, false),
            new Job("root.default", "bob", small, 100, true),
            new Job("root.express", "cy", small, 100, true));

    Outcome outcome = Outcome.of(jobs, new HeddleSide(config, 2, new Size(50 * 1024, 50)));

    assertThat(outcome.containersByJob()).containsExactly(35, 35, 30);
  }

  private void build(Path jar) throws IOException, URISyntaxException {
    Path spi = Path.of(Policy.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    String classes = folder.resolve("classes").toString();
    List<String> compile = new ArrayList<>(List.of("-cp", spi.toString(), "-d", classes));
    try (Stream<Path> files = Files.walk(SOURCES)) {
      files.map(Path::toString).filter(name -> name.endsWith(".java")).forEach(compile::add);
    }
    run("javac", compile.toArray(String[]::new));
    run("jar", "cf", jar.toString(), "-C", classes, ".", "-C", SOURCES + "/resources", ".");
  }

  private static void run(String tool, String... arguments) {
    assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
        .as(tool)
        .isZero();
  }
}
