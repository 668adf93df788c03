package dev.heddle.cli;

import static dev.heddle.cli.Sandbox.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.cli.Sandbox.Command;
import dev.heddle.client.ClusterClient;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code kill -9} of the only ResourceManager, and a restart on the same state. */
class ManagerLossIT extends SandboxTestBase {
  private static final String NOTE_AND_WAIT =
      "echo $CONTAINER_ID >>\"$0\"; until [ -e \"$1\" ]; do sleep 0.1; done; echo $HEDDLE_TASK_INDEX";

  @Test
  void finishedRunningAndWaitingApplicationsAreAllStillThere() throws Exception {
    box.startCluster(
        "-Dyarn.nodemanager.resource.memory-mb=4096",
        "-Dyarn.scheduler.capacity.maximum-am-resource-percent=0.01");
    Path runs = Files.createFile(box.folder.resolve("runs"));
    Path gate = box.folder.resolve("gate");
    box.onCluster("run", "sh", "-c", "exit 3").exits(1);
    Command running =
        box.onCluster(
            "run", "-n", "2", "sh", "-c", NOTE_AND_WAIT, runs.toString(), gate.toString());
    soon().until(() -> Files.readAllLines(runs).size() == 2);
    box.onCluster("run", "--detach", "true").exits(0);
    List<ApplicationReport> before = cluster().applications();
    assertThat(before)
        .extracting(ApplicationReport::state)
        .containsExactly(
            ApplicationState.FINISHED, ApplicationState.RUNNING, ApplicationState.ACCEPTED);

    box.killDaemon("rm");
    box.startCluster();

    for (ApplicationReport report : before) {
      JsonObject shown =
          Json.parse(
              Sandbox.read(
                  box.onCluster("app", "status", "--json", report.id().toString())
                      .exits(0)
                      .stdout()));
      assertThat(shown.string("state")).isEqualTo(report.state().name());
      assertThat(cluster().report(report.id()))
          .extracting(ApplicationReport::finalStatus, ApplicationReport::currentAttempt)
          .containsExactly(report.finalStatus(), report.currentAttempt());
    }
    ApplicationId fourth = cluster().createApplication().id();
    assertThat(fourth).isGreaterThan(before.get(2).id());
    assertThatThrownBy(() -> cluster().report(new ApplicationId(fourth.clusterTimestamp(), 99_999)))
        .isInstanceOfSatisfying(
            HeddleException.class,
            e -> assertThat(e.kind()).isEqualTo(HeddleException.Kind.NOT_FOUND));
    Files.createFile(gate);
    assertThat(running.exits(0).lines()).containsExactlyInAnyOrder("0", "1");
    assertThat(Files.readAllLines(runs)).hasSize(2);
    assertThat(cluster().waitFor(before.get(2).id()).finalStatus())
        .isEqualTo(FinalStatus.SUCCEEDED);
    box.stopCluster();
  }

  @Test
  @Tag("slow")
  void aJobInFullFlowRunsEachTaskOnce() throws IOException {
    killAmidTasks(1);
  }

  @Test
  @Tag("slow")
  void aJobInFullFlowRunsEachTaskOnceThroughManyRestarts() throws IOException {
    killAmidTasks(4);
  }

  @Test
  @Tag("slow")
  void aJobThatLosesItsMasterAndItsRecordsRunsNothingAgainUnasked() throws IOException {
    box.startCluster();
    Path runs = Files.createFile(box.folder.resolve("runs"));
    Command run =
        box.onCluster(
            "run",
            "-n",
            "2",
            "sh",
            "-c",
            "echo >>\"$0\"; [ $HEDDLE_TASK_INDEX = 0 ] || sleep 600",
            runs.toString());
    soon().until(() -> Files.readAllLines(runs).size() == 2);
    box.killDaemon("rm");
    box.processes().stream()
        .filter(process -> process.info().commandLine().orElse("").contains("RunMaster"))
        .forEach(ProcessHandle::destroyForcibly);
    box.startCluster();
    assertThat(run.exits(1).err()).contains("no record", "--retries 1");
    assertThat(Files.readAllLines(runs)).hasSize(2);
    box.stopCluster();
  }

  private void killAmidTasks(int times) throws IOException {
    box.startCluster();
    Path runs = Files.createFile(box.folder.resolve("runs"));
    int tasks = 100 * times + 100;
    Command run =
        box.onCluster(
            "run",
            "-n",
            "" + tasks,
            "--memory",
            "1g",
            "sh",
            "-c",
            "echo $HEDDLE_TASK_INDEX | tee -a \"$0\"",
            runs.toString());
    for (int i = 0; i < times; i++) {
      int begun = 100 * i + 20;
      soon().until(() -> Files.readAllLines(runs).size() >= begun || !run.process().isAlive());
      box.killDaemon("rm");
      box.startCluster();
    }
    assertThat(run.exits(0).lines()).hasSize(tasks).doesNotHaveDuplicates();
    assertThat(Files.readAllLines(runs)).hasSize(tasks).doesNotHaveDuplicates();
    box.stopCluster();
  }

  private ClusterClient cluster() {
    return ClusterClient.of(Path.of(box.conf));
  }
}
