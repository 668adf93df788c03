package dev.heddle.nodemanager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.heddle.config.Config;
import dev.heddle.config.HealthSettings;
import dev.heddle.config.NodeSettings;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.LaunchContext;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HealthTest extends NodeFixture {
  @BeforeEach
  void checkOften() {
    settings.put(HealthSettings.DISK_INTERVAL.key(), "20");
    settings.put(HealthSettings.SCRIPT_INTERVAL.key(), "20");
  }

  @Test
  void oneBadDiskOfTwoIsAvoidedUntilItIsMended() throws IOException, InterruptedException {
    Path bad = Files.createFile(folder.resolve("local2"));
    startNode();
    assertThat(manager.status.healthy()).isTrue();
    assertThat(manager.status.report())
        .contains("1 of 2 yarn.nodemanager.local-dirs", bad + " cannot be written");
    for (int i = 0; i < 4; i++) {
      assertThat(output(shell("pwd; echo $LOCAL_DIRS"))).doesNotContain("local2");
    }
    Files.delete(bad);
    await().until(() -> manager.status.report().isEmpty());
    assertThat(output(shell("echo $LOCAL_DIRS"))).contains("local2");
  }

  @Test
  void aDiskThatFailsBetweenChecksFailsOnlyTheLaunch() throws IOException, InterruptedException {
    settings.put(HealthSettings.DISK_INTERVAL.key(), "600000");
    startNode();
    ContainerId running = start(shell("echo 1; " + gate("go")));
    pids(running, 1);
    Files.move(folder.resolve("logs"), folder.resolve("moved"));
    Files.createFile(folder.resolve("logs"));

    ContainerId id = start(LaunchContext.of("true"));
    assertThat(end(id).exitStatus()).isEqualTo(ExitStatus.DISKS_FAILED);
    assertThat(end(id).diagnostics()).contains("1 of 1 yarn.nodemanager.log-dirs");
    await().until(() -> !manager.status.healthy());
    Files.createFile(folder.resolve("go"));
    assertThat(end(running).exitStatus()).isZero();
  }

  @Test
  void aHungDiskClosesTheNodeUntilItAnswers() throws Exception {
    settings.put(HealthSettings.DISK_TIMEOUT.key(), "1000");
    // Opening a pipe that nobody reads blocks as a dead mount does.
    Path pipe =
        Files.createDirectories(folder.resolve("local2/appcache"))
            .resolve(".heddle-probe-" + ProcessHandle.current().pid());
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor()).isZero();
    startNode();
    assertThat(manager.status.healthy()).isFalse();
    assertThat(manager.status.report())
        .contains("local2 has not answered in 1000 ms", HealthSettings.DISK_TIMEOUT.key());
    assertThat(output(shell("pwd; echo $LOCAL_DIRS"))).doesNotContain("local2");

    try (InputStream written = new FileInputStream(pipe.toFile())) {
      assertThat(written.transferTo(OutputStream.nullOutputStream())).as("probes").isEqualTo(1);
    }
    await().until(() -> manager.status.healthy() && manager.status.report().isEmpty());
  }

  @Test
  void noErrorIsMissedForHowItIsPrinted() throws IOException, InterruptedException {
    Path printed = folder.resolve("printed");
    settings.put(HealthSettings.SCRIPT_ARGUMENTS.key(), printed.toString());
    HealthScript script = new HealthScript(config(), Path.of("/bin/cat"), folder.resolve("out"));
    for (String text :
        List.of("\ufeffERROR fan\r\n", "fine\rERROR fan", "\033[1;31mERROR\033[0m fan")) {
      Files.writeString(printed, text);
      assertThat(script.run()).endsWith("says: ERROR fan");
    }
    Files.writeString(printed, "fine\n".repeat(300_000) + "ERROR fan\n");
    assertThat(script.run()).contains("more than the 1 MiB");
  }

  @Test
  void editedFilesChangeResourcesAndThresholds() throws IOException, InterruptedException {
    Path conf = folder.resolve("conf");
    settings.put(NodeSettings.MEMORY_MB.key(), "1000");
    settings.put(HealthSettings.DISK_MIN_FREE_MB.key(), "999999999999");
    config().writeTo(conf);
    adopt(NodeManager.start(Config.load(conf, Map.of(NodeSettings.VCORES.key(), "1")), KEYS, clock))
        .awaitRegistered(PATIENCE);
    assertThat(manager.status.healthy()).isFalse();
    assertThat(manager.status.report()).contains("bytes free", "min-free-space-per-disk-mb");

    Files.writeString(conf.resolve("yarn-site.xml"), "<configuration><prop");
    settings.remove(HealthSettings.DISK_MIN_FREE_MB.key());
    settings.put(NodeSettings.MEMORY_MB.key(), "700");
    config().writeTo(conf);
    await().until(() -> manager.status.healthy());
    assertThat(manager.status.resources()).isEqualTo(Map.of("memory-mb", 700L, "vcores", 1L));
    assertThat(manager.registrations).hasSize(1);
  }

  @Test
  void aScriptTakesTheNodeOutOfServiceAndBack() throws IOException, InterruptedException {
    Path verdict = Files.writeString(folder.resolve("verdict"), "echo fine; echo ERROR no $2 $3");
    settings.put(HealthSettings.SCRIPT.key(), "/bin/sh");
    settings.put(HealthSettings.SCRIPT_ARGUMENTS.key(), verdict + ", x, fan, fan");
    settings.put(HealthSettings.SCRIPT_TIMEOUT.key(), "2000");
    startNode();
    assertThat(manager.status.healthy()).isFalse();
    await().until(() -> manager.status.report().endsWith("/bin/sh says: ERROR no fan fan"));

    Files.writeString(verdict, "echo no ERROR; exit 1");
    await().until(() -> manager.status.healthy());

    Files.writeString(verdict, "sleep 300");
    await().until(() -> manager.status.report().contains("more than 2000 ms"));
    node.close();
    await().until(() -> ProcessHandle.current().descendants().findAny().isEmpty());
  }

  @Test
  void aMissingScriptIsAMistake() {
    settings.put(HealthSettings.SCRIPT.key(), folder + "/absent");
    assertThatThrownBy(this::startNode)
        .hasMessageContainingAll(HealthSettings.SCRIPT.key(), "not an executable file");
  }
}
