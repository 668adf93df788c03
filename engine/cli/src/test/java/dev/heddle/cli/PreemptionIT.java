package dev.heddle.cli;

import static dev.heddle.cli.LocalCluster.GIGABYTE;
import static dev.heddle.cli.Sandbox.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cli.LocalCluster.Master;
import dev.heddle.cli.Sandbox.Command;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.ResourceRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Preemption as masters and users see it. */
class PreemptionIT extends LocalClusterTestBase {
  @Test
  void aMasterIsWarnedAndThenReprieved() throws Exception {
    start(600_000);
    cluster.addNode(2048);
    Master greedy = cluster.master("a");
    greedy.obtain(ResourceRequest.of(GIGABYTE, 2));
    Master starved = cluster.master("b");
    starved.client.request(ResourceRequest.of(GIGABYTE, 1));
    soon().until(() -> greedy.warned.size() == 1);
    cluster.awaitWhy(starved.id, "preempted");

    starved.client.request(ResourceRequest.of(GIGABYTE, 0));
    soon().until(() -> greedy.reprieved.equals(greedy.warned));
    assertThat(greedy.completed).isEmpty();
  }

  @Test
  void aPreemptedTaskRunsAgainWithoutRetries() throws Exception {
    start(100);
    cluster.addNode(4096);
    Path go = box.folder.resolve("go");
    Command run =
        box.onCluster(
            "run",
            "--queue",
            "a",
            "-n",
            "3",
            "--",
            "sh",
            "-c",
            "echo up; until [ -e \"$0\" ]; do sleep 0.1; done",
            go.toString());
    soon().until(() -> run.lines().size() == 3);
    cluster.master("b").obtain(ResourceRequest.of(GIGABYTE, 1));
    Files.createFile(go);
    assertThat(run.exits(0).lines()).hasSize(4);
    assertThat(run.err()).containsOnlyOnce("was preempted");
  }

  @Test
  void aPreemptedMasterDoesNotUseUpItsOnlyAttempt() throws Exception {
    start(100);
    cluster.addNode(4096);
    ApplicationId id =
        cluster.submit(
            cluster
                .application()
                .queue("a")
                .maxAttempts(1)
                .masterResource(Resource.of(3072, 1))
                .masterLaunch(LaunchContext.of("sleep", "600")));
    soon().until(() -> cluster.client.report(id).launchTime() > 0);
    Master starved = cluster.master("b");
    starved.obtain(ResourceRequest.of(Resource.of(2048, 1), 1));
    soon().until(() -> cluster.client.report(id).currentAttempt().attempt() == 2);
    assertThat(cluster.client.report(id).diagnostics()).contains("preempted");

    cluster.client.kill(starved.id);
    soon().until(() -> cluster.client.report(id).runningContainers() == 1);
  }

  private void start(int graceMillis) {
    String prefix = "yarn.resourcemanager.monitor.capacity.preemption.";
    cluster.start(
        twoQueues(
            "yarn.resourcemanager.scheduler.monitor.enable=true",
            prefix + "monitoring_interval=100",
            prefix + "max_wait_before_kill=" + graceMillis));
  }
}
