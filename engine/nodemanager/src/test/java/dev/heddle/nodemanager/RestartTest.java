package dev.heddle.nodemanager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.config.ContainerSettings;
import dev.heddle.config.FileSettings;
import dev.heddle.config.NodeSettings;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.RetryPolicy;
import dev.heddle.protocol.internal.ContainerEnvironment;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.runtime.StartException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RestartTest extends NodeFixture {
  private Process daemon;

  /** What the daemon is started through. */
  private List<String> wrapper = List.of();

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
  void aNewNodeAdoptsWhatTheOldLeft() throws Exception {
    adoption();
  }

  @Test
  void aNewNodeAdoptsWhatTheOldLeftWithoutCgroups() throws Exception {
    settings.put(ContainerSettings.CGROUPS.key(), "off");
    adoption();
  }

  private void adoption() throws Exception {
    settings.put(ContainerSettings.MONITOR_INTERVAL.key(), "100");
    settings.put(ContainerSettings.LEAST_RETRY_INTERVAL.key(), "0");
    settings.putAll(
        Map.of("yarn.resource-types", "gpu", "yarn.nodemanager.resource-type.gpu", "2"));
    startDaemon();
    Container master = grant(KEYS, ATTEMPT, nodeId, true, Duration.ofMinutes(10));
    caller().start(master, shell("echo ${HEDDLE_RELAY#*:}; " + gate("later") + "exit 3"));
    long relayPort = pids(master.id(), 1).get(0);
    ContainerId meanwhile = start(shell(StopTest.SCATTER + gate("now") + "echo gone >&2; exit 9"));
    List<Long> daemons = pids(meanwhile, 5);
    ContainerId retried =
        start(
            shell("echo 1; " + gate("now") + "exit 4").toBuilder()
                .retryPolicy(RetryPolicy.always(1, Duration.ZERO))
                .build());
    pids(retried, 1);
    ContainerId lost = start(shell("echo $PPID; echo $$; exec sleep 300"));
    List<Long> lostPids = pids(lost, 2);
    size = List.of(64L, 1L, 1L);
    ContainerId greedy = start(shell("echo $$; " + gate("later") + PolicingTest.hog(200)));
    pids(greedy, 1);
    ContainerId stopped = start(shell("echo $$; exec sleep 300"));
    List<Long> stoppedPids = pids(stopped, 1);

    daemon.destroyForcibly().waitFor();
    Files.createFile(folder.resolve("now"));
    ProcessHandle.of(lostPids.get(0)).orElseThrow().destroyForcibly();
    await()
        .until(
            () -> SupervisorRecord.read(records().resolve(meanwhile + ".record")).exitCode() == 9);
    settings.put(NodeSettings.HTTP_ADDRESS.key(), nodeId.toString());
    startNode();

    assertThat(node.relayAddress().getPort()).isEqualTo(relayPort);
    assertThat(manager.registrations.get(1).containers())
        .containsEntry(master.id(), ExitStatus.INVALID)
        .containsKeys(meanwhile, retried, lost, greedy, stopped);
    assertThat(end(meanwhile).exitStatus()).isEqualTo(9);
    assertThat(end(meanwhile).diagnostics()).endsWith("gone");
    assertThat(daemons).noneMatch(NodeFixture::isAlive);
    assertThat(end(retried).diagnostics()).contains("status 4, in the last of 2 runs");
    assertThat(end(lost).exitStatus()).isEqualTo(ExitStatus.ABORTED);
    assertThat(lostPids).noneMatch(NodeFixture::isAlive);
    refused(Kind.CONFLICT, "at most once", () -> caller().start(master, LaunchContext.of("true")));
    refused(Kind.UNAVAILABLE, "only 0 are free", () -> start(LaunchContext.of("true")));

    assertThat(stoppedPids).allMatch(NodeFixture::isAlive);
    manager.stop(stopped, ExitStatus.PREEMPTED, "needed elsewhere");
    assertThat(end(stopped).exitStatus()).isEqualTo(ExitStatus.PREEMPTED);
    assertThat(stoppedPids).noneMatch(NodeFixture::isAlive);
    Files.createFile(folder.resolve("later"));
    assertThat(end(master.id()).exitStatus()).isEqualTo(3);
    assertThat(end(greedy).exitStatus()).isEqualTo(ExitStatus.KILLED_EXCEEDED_PMEM);

    assertThat(manager.held).containsExactly(APP);
    manager.finish(APP);
    await().until(() -> workingFiles().isEmpty());
  }

  @Test
  void anEndThatTheResourceManagerNeverHeardIsReportedAfterARestart() throws Exception {
    startDaemon();
    int port = manager.hub.address().getPort();
    output(LaunchContext.of("true"));
    manager.close();
    ContainerId id = start(shell("exit 5"));
    await().until(() -> caller().statuses(List.of(id)).only().exitStatus() == 5);
    daemon.destroyForcibly().waitFor();

    manager = StandInManager.listen(port, KEYS);
    settings.put(NodeSettings.HTTP_ADDRESS.key(), nodeId.toString());
    startNode();
    assertThat(end(id).exitStatus()).isEqualTo(5);
  }

  @Test
  void aNodeKeepsItsVersionTwoTreeAcrossARestart() throws Exception {
    Path own = OwnCgroups.read().folder(OwnCgroups.UNIFIED);
    assumeTrue(own != null && Files.isWritable(own), "needs a writable cgroup of version 2");
    Path unit = Files.createDirectory(own.resolve("heddle-test-" + UUID.randomUUID()));
    Path leaf = unit.resolve(Delegation.LEAF);
    String enter = "echo 0 >\"$0/cgroup.procs\" && exec \"$@\"";
    try {
      settings.put(ContainerSettings.CGROUPS.key(), "v2");
      wrapper = List.of("sh", "-c", enter, unit.toString());
      startDaemon();
      if (!Files.exists(leaf)) {
        // This machine has no controller to give, so the node has had no cause to move.
        Delegation delegation = new Delegation(unit);
        assertThatThrownBy(() -> delegation.enable(List.of("absent"), daemon.pid()))
            .isInstanceOf(IOException.class);
        assertThat(leaf).doesNotExist();
        assertThat(delegation.enable(List.of(), 1)).contains("with other processes");
        assertThat(unit.resolve(Cgroup.PROCESSES)).hasContent("" + daemon.pid());
        assertThat(delegation.enable(List.of(), daemon.pid())).isEmpty();
      }
      assertThat(leaf.resolve(Cgroup.PROCESSES)).hasContent("" + daemon.pid());
      ContainerId old = start(shell("echo $$; " + gate("go") + "exit 3"));
      pids(old, 1);

      daemon.destroyForcibly().waitFor();
      settings.put(NodeSettings.HTTP_ADDRESS.key(), nodeId.toString());
      wrapper = List.of("sh", "-c", enter, leaf.toString());
      startDaemon();
      assertThat(output(shell("grep ^0:: /proc/self/cgroup")))
          .contains(unit.getFileName() + "/heddle-container_");
      Files.createFile(folder.resolve("go"));
      assertThat(end(old).exitStatus()).isEqualTo(3);
      assertThat(FileTrees.names(unit))
          .filteredOn(name -> name.startsWith("heddle-"))
          .containsExactly(Delegation.LEAF);
    } finally {
      leaveNothing();
      await().until(new Cgroup(List.of(unit))::remove);
    }
  }

  @Test
  void aContainerWhoseSupervisorNeverRanIsSaidNotToHaveRun() throws Exception {
    startNode();
    node.close();
    Container granted = grant();
    Launch launch =
        new Launch(ContainerToken.verify(granted.token(), KEYS), granted.token(), shell("true"));
    Path record = records().resolve(granted.id() + ".record");
    SupervisorRecord.create(record, launch);
    SupervisorRecord.notePlace(
        record, new Execution.Place(folder, folder, false, null, ProcessTable.ticksNow()));

    settings.put(NodeSettings.HTTP_ADDRESS.key(), nodeId.toString());
    startNode();
    assertThat(end(granted.id()).diagnostics()).isEqualTo(ContainerEnvironment.NEVER_RAN);
    refused(Kind.CONFLICT, "at most once", () -> caller().start(granted, shell("true")));
  }

  @Test
  void aNodeWithAnotherNameKillsWhatTheOldLeft() throws Exception {
    startDaemon();
    List<Long> pids = pids(start(shell("echo $$; exec sleep 300")), 1);
    daemon.destroyForcibly().waitFor();
    settings.put(NodeSettings.HOSTNAME.key(), "localhost");
    startNode();
    assertThat(pids).noneMatch(NodeFixture::isAlive);
    assertThat(manager.registrations.get(1).containers()).isEmpty();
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

  @Test
  void aRestartKeepsTheFilesInUseAndTellsServicesOfLiveApplications() throws Exception {
    settings.put(FileSettings.AUX_SERVICES.key(), "diary");
    settings.put(FileSettings.CACHE_MB.key(), "0");
    startDaemon();
    Path jar = Files.write(folder.resolve("a.jar"), UnpackerTest.zip("entry"));
    ContainerId id =
        start(
            shell("echo $$; until [ -e '" + folder + "/go' ]; do sleep 0.01; done; test -s a/entry")
                .toBuilder()
                .localResource("a", LocalResource.file(jar).unpacked())
                .serviceData("diary", new byte[] {'k'})
                .build());
    pids(id, 1);
    daemon.destroyForcibly().waitFor();

    AuxServicesTest.EVENTS.clear();
    settings.put(NodeSettings.HTTP_ADDRESS.key(), nodeId.toString());
    startNode();
    assertThat(AuxServicesTest.EVENTS).containsExactly(APP + " etl k");
    Files.createFile(folder.resolve("go"));
    assertThat(end(id).exitStatus()).isZero();
    node.close();
    assertThat(AuxServicesTest.EVENTS).containsExactly(APP + " etl k", "-" + id, "-" + APP, "stop");
    assertThat(FileTrees.names(folder.resolve("local one/filecache"))).isEmpty();
    assertThat(FileTrees.names(folder.resolve("local2/filecache"))).isEmpty();
  }

  private void startDaemon() throws IOException {
    daemon = NodeProcess.start(this, wrapper);
  }
}
