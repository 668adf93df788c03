package dev.heddle.nodemanager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.heddle.config.Config;
import dev.heddle.config.NodeSettings;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.NodeId;
import dev.heddle.runtime.StartException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RestartTest extends NodeFixture {
  private Process daemon;

  /** A NodeManager in a process of its own, which ends with its standard input. */
  public static final class Daemon {
    public static void main(String[] args) throws IOException {
      try (NodeManager node =
          NodeManager.start(Config.load(Path.of(args[0]), Map.of()), KEYS, Clock.systemUTC())) {
        System.out.println(node.id());
        System.in.transferTo(OutputStream.nullOutputStream());
      }
    }

    private Daemon() {}
  }

  @AfterEach
  void leaveNothing() throws InterruptedException {
    if (daemon != null) {
      daemon.destroyForcibly().waitFor();
      if (node == null) {
        NodeManager.cleanUp(config());
      }
    }
  }

  @Test
  void containersOutliveAKilledNodeUntilItIsCleanedUp() throws Exception {
    startDaemon();
    assertThat(output(LaunchContext.of("echo", "grüße")))
        .as("in the C locale")
        .isEqualTo("grüße\n");
    List<Long> pids =
        new ArrayList<>(pids(start(shell(StopTest.SCATTER + "echo $PPID; sleep 300")), 6));
    ContainerId brief =
        start(
            shell(
                StopTest.SCATTER
                    + "until [ -e '"
                    + folder
                    + "/go' ]; do sleep 0.01; done; echo after >&2; exit 9"));
    pids.addAll(pids(brief, 5));
    assertThatThrownBy(() -> NodeManager.cleanUp(config()))
        .hasMessageContaining("another NodeManager");

    daemon.destroyForcibly().waitFor();
    Files.createFile(folder.resolve("go"));
    await()
        .until(() -> Files.readString(records().resolve(brief + ".record")).endsWith("\nexit=9\n"));
    assertThat(folder.resolve("logs/" + APP + "/" + brief + "/stderr")).hasContent("after");
    assertThat(pids).allMatch(NodeFixture::isAlive);

    assertThat(NodeManager.cleanUp(config())).isEqualTo(2);
    assertThat(pids).noneMatch(NodeFixture::isAlive);
    assertThat(workingFiles()).isEmpty();
  }

  @Test
  void aNewNodeKillsWhatTheOldLeftAndStartsNoIdAgain() throws Exception {
    startDaemon();
    Container container = grant();
    caller().start(container, shell("echo $$; exec sleep 300"));
    List<Long> pids = pids(container.id(), 1);
    daemon.destroyForcibly().waitFor();

    settings.put(NodeSettings.HTTP_ADDRESS.key(), nodeId.toString());
    startNode();
    assertThat(pids).noneMatch(NodeFixture::isAlive);
    assertThat(pids(container.id(), 1)).as("its log").isEqualTo(pids);
    refused(
        Kind.CONFLICT, "at most once", () -> caller().start(container, LaunchContext.of("true")));
  }

  @Test
  void aRecordedPidThatIsNowAStrangersIsLeftAlone() throws Exception {
    Process stranger = new ProcessBuilder("setsid", "sleep", "300").start();
    try {
      Files.createDirectories(records());
      Files.writeString(
          records().resolve("a.record"),
          "heddle-container 1\ntag=gone\npid=" + stranger.pid() + "\n");
      Files.writeString(records().resolve("torn.record"), "heddle-cont");
      Files.writeString(records().resolve("untagged.record"), "heddle-container 1\ntag=");
      assertThat(NodeManager.cleanUp(config())).isEqualTo(1);
      assertThat(stranger.isAlive()).isTrue();
      assertThat(workingFiles()).isEmpty();
    } finally {
      stranger.destroyForcibly();
    }
  }

  @Test
  void aNewerRecordIsRefusedAndKept() throws IOException {
    Path record =
        Files.writeString(
            Files.createDirectories(records()).resolve("a.record"), "heddle-container 2\n");
    assertThatThrownBy(this::startNode)
        .isInstanceOf(StartException.class)
        .hasMessageContainingAll(record.toString(), "newer release");
    assertThat(record).exists();
  }

  @Test
  void spentIdsSurviveATornLineAndAreForgottenOnlyOnceExpired() throws IOException {
    Path file = folder.resolve("spent");
    Duration life = Duration.ofHours(2);
    ContainerId old = ContainerId.of(ATTEMPT, 1, 1);
    ContainerId recent = ContainerId.of(ATTEMPT, 1, 2);
    try (SpentIds ids = SpentIds.open(file, life)) {
      ids.add(old, 0);
      ids.add(recent, 1);
    }
    Files.writeString(file, "\ncontainer_14", StandardOpenOption.APPEND);
    try (SpentIds ids = SpentIds.open(file, life)) {
      assertThat(ids.contains(old)).isTrue();
      for (int i = 0; i < 5000; i++) {
        ids.add(ContainerId.of(ATTEMPT, 0, i), life.toMillis() + 1);
      }
    }
    try (SpentIds ids = SpentIds.open(file, life)) {
      assertThat(ids.contains(old)).isFalse();
      assertThat(ids.contains(recent)).isTrue();
      assertThat(ids.contains(ContainerId.of(ATTEMPT, 0, 4999))).isTrue();
    }
  }

  private Path records() {
    return folder.resolve("local one/state/containers");
  }

  private void startDaemon() throws IOException {
    config().writeTo(folder.resolve("conf"));
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
            "--add-opens=java.base/java.util.zip=ALL-UNNAMED",
            "-Dsun.misc.unsafe.memory.access=allow",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            Daemon.class.getName(),
            folder.resolve("conf").toString());
    builder.environment().put("LC_ALL", "C");
    daemon = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    nodeId = NodeId.parse(daemon.inputReader(StandardCharsets.UTF_8).readLine());
    await().until(() -> !manager.registrations.isEmpty());
  }
}
