package dev.heddle.cli;

import static dev.heddle.cli.Sandbox.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cli.Sandbox.Command;
import dev.heddle.client.ClusterClient;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.internal.JsonObject;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands against one cluster of three nodes, which must survive all that they do. */
class DevClusterIT {
  private static Sandbox box;
  private static ClusterClient cluster;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    box = new Sandbox(folder);
    box.startCluster("--nodes", "3", "-D", "yarn.nodemanager.resource.cpu-vcores=2");
    cluster = ClusterClient.of(Path.of(box.conf));
  }

  @AfterEach
  void onlyTheDaemonsRemain() {
    soon().untilAsserted(() -> assertThat(box.processes()).hasSize(4));
    soon()
        .untilAsserted(() -> assertThat(cluster.nodes()).allMatch(node -> node.containers() == 0));
  }

  @AfterAll
  static void stop() {
    try {
      box.stopCluster();
      box.assertNothingIsLeft();
    } finally {
      box.close();
    }
  }

  @Test
  void printsEachIndex() {
    Command run =
        box.heddle(
            "run", "--conf", box.conf, "-n", "4", "--", "sh", "-c", "echo $HEDDLE_TASK_INDEX");

    assertThat(run.exits(0).lines()).containsExactlyInAnyOrder("0", "1", "2", "3");
    assertThat(run.err()).isEmpty();
  }

  @Test
  void aFailingCommandGivesOneAndItsStderr() {
    assertThat(box.onCluster("run", "sh", "-c", "echo broken >&2; exit 3").exits(1).err())
        .startsWith("broken\n")
        .contains("task 0 exited with status 3");
  }

  @Test
  void aDetachedJobCanBeFollowedAwaitedAndRead() {
    String script = "echo out; until [ -e \"$0\" ]; do sleep 0.1; done; echo err >&2";
    String gate = box.folder.resolve("gate").toString();
    String id =
        box.onCluster("run", "--detach", "--name", "a\n\u001b[2J", "sh", "-c", script, gate)
            .exits(0)
            .out()
            .strip();

    Command following = box.onCluster("app", "logs", "-f", id);
    soon().until(() -> following.lines().contains("out"));
    assertThat(box.onCluster("app", "list").exits(0).out())
        .contains(id, "RUNNING", "a\\u000a\\u001b[2J");
    box.start(List.of("touch", gate)).exits(0);

    assertThat(box.onCluster("app", "wait", id).exits(0).out()).isEqualTo("SUCCEEDED\n");
    assertThat(following.exits(0).lines()).containsSubsequence("out", "err");
    assertThat(box.onCluster("app", "logs", id).exits(0).out()).isEqualTo(following.out());
    assertThat(box.onCluster("app", "logs", id, "--json").exits(0).json().objects("logs"))
        .extracting(log -> log.string("text"))
        .containsExactlyInAnyOrder("out\n", "err\n");
    JsonObject status = box.onCluster("app", "status", id, "--json").exits(0).json();
    assertThat(List.of(status.string("id"), status.string("state"), status.string("finalStatus")))
        .containsExactly(id, "FINISHED", "SUCCEEDED");
    assertThat(box.onCluster("app", "list").exits(0).out()).doesNotContain(id);
    assertThat(box.onCluster("app", "list", "--all", "--json").exits(0).json().objects("apps"))
        .extracting(app -> app.string("id"))
        .contains(id);
  }

  @Test
  void killEndsTheJobAndItsRun() {
    Command run = box.onCluster("run", "-n", "2", "sh", "-c", "echo started; sleep 600");
    soon().until(() -> run.lines().size() == 2);
    String id = latest().id().toString();

    assertThat(box.onCluster("app", "kill", id).exits(0).out()).isEqualTo("KILLED\n");

    assertThat(run.exits(1).err()).contains(id + " was killed");
    box.onCluster("app", "wait", id).exits(1);
  }

  @Test
  void ctrlCKillsTheApplication() {
    Command run = box.onCluster("run", "sh", "-c", "echo started; sleep 600");
    soon().until(() -> run.out().equals("started\n"));

    box.signal("INT", run.process().pid());

    run.exits(130);
    assertThat(latest().state()).isEqualTo(ApplicationState.KILLED);
  }

  @Test
  void impossibleJobsAreRefused() {
    box.onCluster("run", "--queue", "nowhere", "true").isRefused(2, "nowhere", "default");
    box.onCluster("run", "--memory", "9g", "true")
        .isRefused(2, "9216", "8192", "yarn.scheduler.maximum-allocation-mb");
    box.onCluster("run", "--vcores", "3", "true").isRefused(2, "3 vcores", "2 vcores");
    String unknown = new ApplicationId(1, 1).toString();
    box.onCluster("app", "status", unknown).isRefused(2, unknown);
    box.onCluster("app", "logs", unknown).isRefused(2, unknown);
  }

  @Test
  void malformedAndTruncatedMessagesHarmNothing() throws IOException {
    Config config = Config.load(Path.of(box.conf), Map.of());
    byte[] noise = new byte[1000];
    new Random(1).nextBytes(noise);
    byte[] truncated =
        "POST /ws/v1/cluster/apps HTTP/1.1\r\nContent-Length: 99\r\n\r\n{".getBytes(UTF_8);
    for (InetSocketAddress address :
        List.of(
            config.get(ClusterSettings.RM_HTTP_ADDRESS).resolve(),
            config.get(ClusterSettings.RM_RELAY_ADDRESS).resolve(),
            new InetSocketAddress(
                InetAddress.getLoopbackAddress(), cluster.nodes().get(0).id().port()))) {
      for (byte[] message : List.of(noise, truncated, Arrays.copyOf(noise, 3))) {
        try (Socket socket = new Socket(address.getAddress(), address.getPort())) {
          socket.getOutputStream().write(message);
        }
      }
    }
    try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      for (int length : new int[] {1, 7, 32, 1000}) {
        socket.send(
            new DatagramPacket(
                noise, length, config.get(ClusterSettings.RM_AERON_ADDRESS).resolve()));
      }
    }

    assertThat(box.onCluster("run", "-n", "6", "echo", "well").exits(0).lines()).hasSize(6);
    assertThat(box.onCluster("node", "list").exits(0).lines())
        .filteredOn(line -> line.contains("RUNNING"))
        .hasSize(3);
    assertThat(box.cluster.resolve("logs/rm.log")).content().containsIgnoringCase("malformed");
  }

  @Test
  void theExampleMasterCompilesAndRuns() throws IOException {
    Path master = Sandbox.ROOT.resolve("examples/hello/src/main/java/HelloMaster.java");
    assertThat(Files.readAllLines(master)).hasSizeLessThan(80);
    String classes = box.folder.resolve("classes").toString();
    String jar = box.folder.resolve("hello.jar").toString();
    String submitter = master.resolveSibling("SubmitHello.java").toString();
    tool("javac", "-cp", Sandbox.JAR.toString(), "-d", classes, master.toString(), submitter);
    tool("jar", "cf", jar, "-C", classes, ".");

    String classPath = Sandbox.JAR + ":" + jar;
    String conf = "YARN_CONF_DIR=" + box.conf;
    Command submit =
        box.start(List.of("env", conf, Sandbox.JAVA, "-cp", classPath, "SubmitHello", jar, "8"));

    assertThat(submit.exits(0).out()).endsWith("SUCCEEDED: 8 of 8 containers said hello\n");
    assertThat(box.onCluster("app", "logs", latest().id().toString()).exits(0).lines())
        .filteredOn(line -> line.startsWith("Hello from container_"))
        .hasSize(8);
  }

  private static void tool(String name, String... arguments) {
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }

  private static ApplicationReport latest() {
    return cluster.applications().stream().max((a, b) -> a.id().compareTo(b.id())).orElseThrow();
  }
}
