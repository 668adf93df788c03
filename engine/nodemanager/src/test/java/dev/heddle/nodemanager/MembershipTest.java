package dev.heddle.nodemanager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.heddle.config.NodeSettings;
import dev.heddle.config.Setting;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.internal.ContainerEnvironment;
import dev.heddle.runtime.StartException;
import dev.heddle.transport.Hub;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MembershipTest extends NodeFixture {
  @Test
  void aNodeRegistersItsResourcesAndBeats() throws InterruptedException {
    settings.putAll(
        Map.of(
            NodeSettings.MEMORY_MB.key(),
            "3000",
            "yarn.resource-types",
            "gpu",
            "yarn.nodemanager.resource-type.gpu",
            "4"));
    manager.heartbeatMillis = 20;
    startNode();
    await().until(() -> manager.heartbeats.get() >= 3);
    long processors = Runtime.getRuntime().availableProcessors();
    assertThat(manager.registrations)
        .containsExactly(
            new StandInManager.Registration(
                nodeId, Map.of("memory-mb", 3000L, "vcores", processors, "gpu", 4L), Map.of()));
  }

  @Test
  void resourcesAreDetectedAndTooMuchDrawsAWarning() {
    List<String> warnings = new ArrayList<>();
    assertThat(NodeCapacity.of(config(), Resource.of(1000, 4), warnings::add))
        .isEqualTo(Resource.of(800, 4));
    assertThat(warnings).isEmpty();
    settings.putAll(Map.of(NodeSettings.MEMORY_MB.key(), "8192", NodeSettings.VCORES.key(), "8"));
    assertThat(NodeCapacity.of(config(), Resource.of(1000, 4), warnings::add))
        .isEqualTo(Resource.of(8192, 8));
    assertThat(warnings)
        .containsExactly(
            "yarn.nodemanager.resource.memory-mb is 8192, but this machine has 1000 MB",
            "yarn.nodemanager.resource.cpu-vcores is 8, but this machine has 4 processors");
  }

  @Test
  void aNodeRunsOnAnInProcessHubAndLeavesNoThread() throws InterruptedException {
    manager.close();
    manager = new StandInManager(Hub.inProcess(StandInManager.keys(KEYS)));
    adopt(NodeManager.startInProcess(config(), KEYS, clock, manager.hub));
    assertThat(output(LaunchContext.of("echo", "local"))).isEqualTo("local\n");
    node.close();
    await().until(() -> manager.unregistered);
    await()
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .noneMatch(thread -> thread.getName().startsWith("nm-")));
  }

  @Test
  void expiryGoesByTheResourceManagersClock() throws InterruptedException {
    clockAhead.set(Duration.ofMinutes(15).toMillis());
    startNode();
    assertThat(output(LaunchContext.of("echo", "on time"))).isEqualTo("on time\n");
    Container late = grant();
    clockAhead.addAndGet(Duration.ofMinutes(11).toMillis());
    refused(Kind.FORBIDDEN, "expired", () -> caller().start(late, LaunchContext.of("true")));
  }

  @Test
  void aResyncKillsEverythingBeforeTheNodeRegistersAgain() throws InterruptedException {
    startNode();
    List<Long> pids = pids(start(shell("trap '' TERM; echo $$; exec sleep 300")), 1);
    manager.resync();
    await().until(() -> manager.registrations.size() == 2);
    assertThat(pids).noneMatch(NodeFixture::isAlive);
    assertThat(workingFiles()).isEmpty();
    assertThat(manager.registrations.get(1).containers()).isEmpty();
    assertThat(output(LaunchContext.of("echo", "back"))).isEqualTo("back\n");
  }

  @Test
  void aNodeWaitsForAnAbsentResourceManagerAndOutlivesItsRestart() throws InterruptedException {
    int port = manager.hub.address().getPort();
    manager.close();
    adopt(NodeManager.start(config(), KEYS, clock));
    assertThatThrownBy(() -> node.awaitRegistered(Duration.ofMillis(100)))
        .isInstanceOf(StartException.class)
        .hasMessageContaining(":" + port);
    manager = StandInManager.listen(port, KEYS);
    manager.heartbeatMillis = 100;
    node.awaitRegistered(PATIENCE);
    ContainerId running = start(LaunchContext.of("sleep", "300"));

    manager.close();
    ContainerId ended = start(shell("exit 5"));
    await()
        .until(() -> caller().statuses(List.of(ended)).only().state() == ContainerState.COMPLETE);
    manager = StandInManager.listen(port, KEYS);
    await().until(() -> !manager.registrations.isEmpty());
    assertThat(manager.registrations.get(0).containers())
        .isEqualTo(Map.of(running, ExitStatus.INVALID, ended, 5));
  }

  @Test
  void aNewEpochHearsOfUndeliveredEndsAndVoidsUnstartedGrants() throws InterruptedException {
    manager.heartbeatMillis = 100;
    startNode();
    ContainerId heard = start(shell("exit 1"));
    ContainerId unheard = start(shell("exit 2"));
    end(heard);
    end(unheard);
    manager.delivered(heard);
    // Orders are obeyed in turn, so the answer to this one shows that the last has been.
    ContainerId marker = grant().id();
    manager.stop(marker, ExitStatus.ABORTED, "");
    end(marker);
    Container stale = grant();

    replaceManager(2);
    assertThat(manager.registrations.get(0).containers()).isEqualTo(Map.of(unheard, 2));
    caller().start(stale, LaunchContext.of("touch", folder.resolve("ran").toString()));
    assertThat(end(stale.id()).diagnostics()).isEqualTo(ContainerEnvironment.NEVER_RAN);
    assertThat(folder.resolve("ran")).doesNotExist();

    node.close();
    manager.epoch = 1;
    adopt(NodeManager.start(config(), KEYS, clock));
    await()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> node.awaitRegistered(Duration.ZERO))
                    .hasMessageContaining("epoch 1 is older than 2"));
  }

  private void replaceManager(int epoch) {
    int port = manager.hub.address().getPort();
    manager.close();
    manager = StandInManager.listen(port, KEYS);
    manager.epoch = epoch;
    await().until(() -> !manager.registrations.isEmpty());
  }

  @Test
  void aRefusalIsPassedOn() {
    manager.refusal = "too small for the minimum allocation";
    adopt(NodeManager.start(config(), KEYS, clock));
    await()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> node.awaitRegistered(Duration.ZERO))
                    .hasMessageContaining(manager.refusal));
  }

  @Test
  void closingKillsReportsAndLeavesNothing() throws InterruptedException {
    startNode();
    ContainerId id = start(shell(StopTest.SCATTER + "sleep 300"));
    List<Long> pids = pids(id, 5);
    node.close();
    assertThat(pids).noneMatch(NodeFixture::isAlive);
    assertThat(workingFiles()).isEmpty();
    await().until(() -> manager.unregistered);
    assertThat(manager.finished.get(id).exitStatus()).isEqualTo(ExitStatus.ABORTED);
    refused(
        Kind.UNREACHABLE,
        "cannot reach the NodeManager at " + nodeId,
        () -> caller().statuses(List.of(id)));
  }

  @Test
  void aStartThatFailsSaysWhyAndHoldsNothing() throws IOException, InterruptedException {
    try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + busy.getLocalPort();
      cannotStart(NodeSettings.HTTP_ADDRESS, address, "in use");
      cannotStart(NodeSettings.RELAY_ADDRESS, address, "in use");
    }
    cannotStart(
        NodeSettings.LOG_DIRS,
        Files.createFile(folder.resolve("file")).toString(),
        "a file is in the way; check yarn.nodemanager.log-dirs");
    startNode();
    cannotStart(NodeSettings.VCORES, "1", "another NodeManager is using");
    assertThatThrownBy(() -> NodeManager.cleanUp(config()))
        .hasMessageContaining("another NodeManager is using");
  }

  private void cannotStart(Setting<?> setting, String value, String words) {
    assertThatThrownBy(
            () -> NodeManager.start(config().with(Map.of(setting.key(), value)), KEYS, clock))
        .hasMessageContaining(words);
  }
}
