package dev.heddle.cli;

import static dev.heddle.cli.Sandbox.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.client.ClusterClient;
import dev.heddle.config.ClusterSettings;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.Submission;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A ResourceManager process whose policy, from a plugin's jar, throws and then hangs. */
class FaultyPolicyIT extends SandboxTestBase {
  /** An application's priority tells it how to misbehave. */
  private static final String SOURCE =
      """
      import dev.heddle.spi.PluginSettings;
      import dev.heddle.spi.policy.*;
      import java.util.List;

      public class Moody implements PolicyProvider, Policy {
        public String name() { return "moody"; }
        public Policy create(PluginSettings settings) { return new Moody(); }
        public QueueSpec queues() {
          return QueueSpec.parent("root", List.of(QueueSpec.leaf("default")));
        }
        public void rankQueue(QueueView queue, Amounts total, Rank rank) {}
        public void rankApplication(ApplicationView application, Amounts total, Rank rank) {}
        private int mood;
        public double userLimit(LeafView leaf, Amounts total) {
          if (mood == 1) throw new ArithmeticException("out of sorts");
          while (mood == 2) java.util.concurrent.locks.LockSupport.park();
          return Double.POSITIVE_INFINITY;
        }
        public int priority(String path, Caller caller, int requested) {
          try {
            // Slow enough to be in this call when the process is paused, and yet within its time.
            if (requested == 3) {
              System.err.println("pondering");
              for (int i = 0; i < 10; i++) Thread.sleep(100);
            }
          } catch (InterruptedException e) {}
          return mood = requested;
        }
      }
      """;

  @Test
  void aPolicyThatThrowsIsNamedAndReplacedAndOneThatHangsEndsTheProcess() throws Exception {
    box.startCluster(
        "-D",
        "yarn.resourcemanager.scheduler.class=moody",
        "-D",
        ClusterSettings.PLUGINS_DIR.key() + "=" + plugins(),
        "-D",
        "heddle.scheduler.policy-timeout-ms=2500",
        "-D",
        "yarn.nodemanager.resource.memory-mb=4096");
    try {
      ClusterClient cluster = ClusterClient.of(Path.of(box.conf));
      long pid = box.pid("rm");
      CompletableFuture<Void> slow = CompletableFuture.runAsync(() -> submit(cluster, 3));
      soon().until(() -> log().contains("pondering"));
      box.start(List.of("sh", "-c", "kill -STOP $0; sleep 3; kill -CONT $0", Long.toString(pid)))
          .exits(0);
      slow.join();

      assertThat(box.onCluster("run", "--priority", "1", "--", "echo", "served").exits(0).lines())
          .containsExactly("served");
      assertThat(log())
          .containsOnlyOnce("ERROR SchedulerAgent: The policy moody has FAILED")
          .contains("out of sorts");
      assertThat(box.onCluster("queue", "list").exits(0).err())
          .contains("moody has failed", "out of sorts");
      soon().until(() -> cluster.nodes().get(0).containers() == 0);

      box.onCluster("queue", "refresh").exits(0);
      submit(cluster, 2);
      soon().until(() -> box.processes().stream().noneMatch(process -> process.pid() == pid));
      assertThat(log())
          .contains(
              "the policy moody has hung in Moody.userLimit", "heddle.scheduler.policy-timeout-ms");
    } finally {
      box.stopCluster();
    }
  }

  private static void submit(ClusterClient cluster, int priority) {
    Submission.Builder submission =
        Submission.builder(cluster.createApplication().id()).priority(priority);
    cluster.submit(
        priority == 3
            ? submission.unmanaged(true).build()
            : submission.masterLaunch(LaunchContext.of("true")).build());
  }

  private String log() throws IOException {
    return Files.readString(box.cluster.resolve("logs/rm.log"));
  }

  private Path plugins() throws IOException {
    Path classes = box.folder.resolve("classes");
    Path services = Files.createDirectories(classes.resolve("META-INF/services"));
    Files.writeString(services.resolve("dev.heddle.spi.policy.PolicyProvider"), "Moody");
    Path source = Files.writeString(box.folder.resolve("Moody.java"), SOURCE);
    Path plugin = Files.createDirectories(box.folder.resolve("plugins/moody"));
    tool(
        "javac",
        "-proc:none",
        "-cp",
        Sandbox.JAR.toString(),
        "-d",
        classes.toString(),
        source.toString());
    tool("jar", "cf", plugin.resolve("moody.jar").toString(), "-C", classes.toString(), ".");
    return plugin.getParent();
  }

  private static void tool(String name, String... arguments) {
    assertThat(
            java.util.spi.ToolProvider.findFirst(name)
                .orElseThrow()
                .run(System.out, System.err, arguments))
        .isZero();
  }
}
