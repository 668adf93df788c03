package dev.heddle.bench.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.bench.Examples;
import dev.heddle.bench.differential.Scenario.Job;
import dev.heddle.bench.differential.Scenario.Size;
import dev.heddle.config.Config;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The guide's example, built against the SPI alone and installed as an operator would. */
class ExamplePolicyTest {
  @TempDir Path folder;

  @Test
  void schedulesFromThePluginsFolder() throws Exception {
    Path plugins = folder.resolve("plugins");
    Examples.build("policy", plugins.resolve("express"));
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
}
