package dev.heddle.nodemanager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.config.NodeSettings;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class StopTest extends NodeFixture {
  /** Five processes, each out of reach in its own way, and each printing its pid once it is. */
  static final String SCATTER =
      """
      nap='echo $$; exec sleep 300'
      (sh -c "$nap" &)
      (setsid sh -c "$nap" &)
      (env -i /bin/sh -c "$nap" &)
      (setsid sh -c "trap '' TERM; $nap" &)
      (setsid sh -c "env -i setsid /bin/sh -c 'trap \\"\\" TERM; $nap'; :" &)
      """;

  @Test
  void stoppingEndsTheWholeTreeAndNoOtherContainer() throws InterruptedException {
    startNode();
    ContainerId id = start(shell(SCATTER + "echo $$; sleep 300"));
    List<Long> pids = pids(id, 6);
    List<Long> neighbours = pids(start(shell(SCATTER + "sleep 300")), 5);
    assertThat(pids).allMatch(NodeFixture::isAlive);
    caller().stop(List.of(id));
    assertThat(end(id).exitStatus()).isEqualTo(ExitStatus.KILLED_BY_APPMASTER);
    assertThat(pids).noneMatch(NodeFixture::isAlive);
    assertThat(neighbours).allMatch(NodeFixture::isAlive);
  }

  @Test
  void aNormalExitEndsWhatTheCommandLeft() throws InterruptedException {
    startNode();
    ContainerId id =
        start(shell(SCATTER + "until [ $(wc -l <$LOG_DIRS/stdout) = 5 ]; do sleep 0.01; done"));
    assertThat(end(id).exitStatus()).isZero();
    assertThat(pids(id, 5)).noneMatch(NodeFixture::isAlive);
  }

  @Test
  void termComesFirstAndItsHandlerMayFinish() throws InterruptedException {
    settings.put(NodeSettings.KILL_DELAY.key(), "50000");
    startNode();
    ContainerId id =
        start(
            shell(
                "trap 'sleep 0.2 && echo tidied >&2; exit' TERM; sh -c 'echo $$; exec sleep 300' & wait"));
    pids(id, 1);
    manager.stop(id, ExitStatus.PREEMPTED, "needed elsewhere");
    assertThat(end(id))
        .isEqualTo(ContainerStatus.completed(id, ExitStatus.PREEMPTED, "needed elsewhere"));
    assertThat(log(id, "stderr")).isEqualTo("tidied\n");
  }

  @Test
  void parentsAreSignalledBeforeTheirChildren() throws IOException {
    ProcessIndex processes =
        new ProcessIndex(
            List.of(
                new ProcessTable.Entry(3, 32001, 31999, 8, "", false, false, Usage.NONE),
                new ProcessTable.Entry(32001, 32000, 31999, 7, "", false, false, Usage.NONE),
                new ProcessTable.Entry(32000, 31999, 31999, 7, "", false, false, Usage.NONE),
                new ProcessTable.Entry(31999, 1, 31999, 7, "mine", false, false, Usage.NONE),
                new ProcessTable.Entry(4, 1, 4, 8, "other", false, false, Usage.NONE)));
    assertThat(new ProcessTree("mine", 31999, null, 0, null).members(new ProcessTable(), processes))
        .extracting(ProcessTable.Entry::pid)
        .containsExactly(32000, 32001, 3);
  }

  @Test
  void aCommandThatSignalsItsSupervisorStillEnds() throws InterruptedException {
    startNode();
    assertThat(end(start(shell("trap '' TERM; kill 0; exit 7"))).exitStatus()).isEqualTo(7);
    ContainerId orphan = start(shell("echo $$; kill -9 $PPID; exec sleep 300"));
    assertThat(end(orphan).exitStatus()).isEqualTo(137);
    assertThat(pids(orphan, 1)).noneMatch(NodeFixture::isAlive);
  }

  @Test
  void anOrderToStopWhatNeverStartedSpendsTheId() throws InterruptedException {
    startNode();
    Container container = grant();
    refused(Kind.NOT_FOUND, "not known", () -> caller().stop(List.of(container.id())).only());
    manager.stop(container.id(), ExitStatus.ABORTED, "released");
    assertThat(end(container.id()))
        .isEqualTo(ContainerStatus.completed(container.id(), ExitStatus.ABORTED, "released"));
    refused(Kind.CONFLICT, "taken back", () -> caller().start(container, LaunchContext.of("true")));
  }

  @Test
  void anApplicationsEndKillsItsContainersAndKeepsOnlyLogs()
      throws InterruptedException, IOException {
    Path outside =
        Files.writeString(Files.createDirectory(folder.resolve("outside")).resolve("keep"), "");
    startNode();
    ContainerId id =
        start(
            shell(
                "mkdir -p a/b; touch a/b/c ../shared; chmod 0 a/b; ln -s '"
                    + outside.getParent()
                    + "' link; echo $$; exec sleep 300"));
    List<Long> pids = pids(id, 1);
    manager.finish(-1, -1);
    manager.finish(APP);
    assertThat(end(id).exitStatus()).isEqualTo(ExitStatus.KILLED_AFTER_APP_COMPLETION);
    assertThat(pids).noneMatch(NodeFixture::isAlive);
    await().until(() -> workingFiles().isEmpty());
    assertThat(outside).exists();
    assertThat(pids(id, 1)).isEqualTo(pids);
    refused(Kind.CONFLICT, "application has ended", () -> start(LaunchContext.of("true")));
  }

  @Test
  void nothingEscapesInARush() throws InterruptedException {
    rush(40);
  }

  @Test
  @Tag("slow")
  void nothingEscapesInALongRush() throws InterruptedException {
    rush(1000);
  }

  /** Exits and stops that race with the start of a daemon, and with the launch itself. */
  private void rush(int count) throws InterruptedException {
    startNode();
    List<ContainerId> ids = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      ContainerId id =
          start(shell("setsid env nice sleep 300 & echo $!" + (i % 3 == 0 ? "; sleep 300" : "")));
      ids.add(id);
      if (i % 3 == 0) {
        caller().stop(List.of(id));
      } else if (i % 3 == 1) {
        end(id);
      }
    }
    for (ContainerId id : ids) {
      assertThat(end(id).exitStatus()).isIn(0, ExitStatus.KILLED_BY_APPMASTER);
      assertThat(log(id, "stdout").lines().map(Long::valueOf))
          .as(id.toString())
          .noneMatch(NodeFixture::isAlive);
    }
  }
}
