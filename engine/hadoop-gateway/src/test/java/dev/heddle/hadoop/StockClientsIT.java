package dev.heddle.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The kit of stock clients beside the checkout, against two nodes. */
class StockClientsIT {
  private static final Path KIT = DevCluster.ROOT.resolve("../shared/kit/stock-clients");

  @TempDir static Path folder;
  private static DevCluster cluster;

  /** Not before all, where a failed assumption would not be reported as a skip. */
  @BeforeEach
  void startOnce() throws IOException {
    if (cluster != null) {
      return;
    }
    assumeTrue(Files.exists(KIT), "the kit of stock clients is not at " + KIT);
    assumeTrue(
        DevCluster.run(new ProcessBuilder("sh", "-c", "command -v curl && command -v jq"), folder)
                .status()
            == 0,
        "the kit needs curl and jq");
    // TeraSort's public file must be readable by all, through every folder above it.
    Files.setPosixFilePermissions(
        folder, java.nio.file.attribute.PosixFilePermissions.fromString("rwxr-xr-x"));
    cluster = new DevCluster(folder, "--nodes", "2");
  }

  @AfterAll
  static void stop() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  void rest() {
    passes("rest");
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(
      strings = {"dshell", "dshell-fail", "wordcount", "terasort", "cli", "memkill", "spark"})
  void passes(String name) {
    ProcessBuilder command =
        new ProcessBuilder("bash", KIT.toString(), cluster.conf().toString(), name);
    command.environment().put("HEDDLE_KIT_WORK", folder.toString());
    command.environment().put("HEDDLE_KIT_JAVA_HOME", System.getProperty("java.home"));

    String output = DevCluster.run(command, folder).output();

    assumeTrue(!output.contains(name + " SKIPPED"), output);
    assertThat(output).contains(name + " ok ", "1 passed, 0 failed");
  }
}
