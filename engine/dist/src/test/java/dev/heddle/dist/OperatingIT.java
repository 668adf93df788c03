package dev.heddle.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows docs/operating.md on three machines. Scripts stand in for scp and systemd, and the
 * accounts {@code daemon} and {@code nobody} for the page's {@code heddle} and {@code ada}.
 */
class OperatingIT {
  private static final List<String> NODES = List.of("node1", "node2");
  private static final List<String> ALL = List.of("rm1", "node1", "node2");
  private static final Map<String, List<String>> PLACES =
      Map.of(
          "# On every machine",
          ALL,
          "# On each node",
          NODES,
          "# On rm1",
          List.of("rm1"),
          "# On rm1, as ada",
          List.of("rm1"));
  private static final String AS_USER =
      "export YARN_CONF_DIR=/etc/heddle HEDDLE_TOKEN_FILE=~/heddle.token\n";

  @TempDir static Path shared;
  private static Machines machines;
  private static String printed;

  /** Once, but for each test so that a skip is reported with its reason. */
  @BeforeEach
  void followThePage() throws IOException {
    if (machines != null) {
      return;
    }
    machines = new Machines(Release.openToAll(shared), ALL);
    for (String machine : ALL) {
      root(machine, "ln -s " + Terminal.quote(Release.TARBALL));
    }
    printed = follow(false);
  }

  @AfterAll
  static void stop() throws IOException, InterruptedException {
    if (machines != null) {
      // A NodeManager removes its containers' cgroups, which no namespace does.
      NODES.forEach(node -> machines.run(node, "root", "systemctl stop heddle-nm"));
      machines.destroy();
    }
  }

  @Test
  void theJobRunsOnTheNodesOverTls() {
    assertThat(printed.lines()).filteredOn(NODES::contains).hasSize(4);
    assertThat(printed)
        .containsPattern("node1:8042 +RUNNING")
        .containsPattern("node2:8042 +RUNNING")
        .contains("https://rm1:8088/sign-in?token=", "CN=node2 is good until");
    String status = "curl -so /dev/null -w '%{http_code}' --cacert /etc/heddle/ca.crt ";
    assertThat(root("node1", status + "https://rm1:8088/ws/v1/cluster/apps")).isEqualTo("401");
    assertThat(machines.run("rm1", "nobody", "cat /etc/heddle/secret").err()).contains("denied");
  }

  @Test
  @Tag("slow")
  void doctorKnowsTheRunningDaemonsAndANameThatLeadsToLoopback() {
    assertThat(root("node1", "heddle doctor nm --conf /etc/heddle"))
        .contains("a running daemon has the NodeManager's 8042/tcp", "is active, with 2 nodes");
    assertThat(machines.run("node1", "root", "heddle doctor rm --conf /etc/heddle").out())
        .containsPattern("problem +ports .* rm1:8088 is not this machine's");
    String misnamed =
        """
        echo '127.0.1.1 rm1' >hosts
        HEDDLE_OPTS=-Djdk.net.hosts.file=hosts heddle doctor rm --conf /etc/heddle
        """;
    assertThat(root("rm1", misnamed)).contains("rm1 resolves to 127.0.1.1 here");
  }

  @Test
  @Tag("slow")
  void anUpgradeKeepsARunningJobAndMapReduceWorksAfterIt() throws IOException {
    Path starts = shared.resolve("starts");
    String task = "id -un >>\"$0/starts\"; until [ -e \"$0/gate\" ]; do sleep 0.2; done";
    String id = user("heddle run --detach -n 2 -- sh -c '" + task + "' " + shared).strip();
    await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> Files.exists(starts) && Files.readAllLines(starts).size() == 2);

    root(
        "rm1",
        "cd %s; tar -czf heddle-NEW.tar.gz -C /opt --transform s/^%s/heddle-NEW/ %2$s"
            .formatted(shared, Release.NAME));
    ALL.forEach(machine -> root(machine, "ln -s " + shared.resolve("heddle-NEW.tar.gz")));
    follow(true);
    Files.createFile(shared.resolve("gate"));

    user("heddle app wait " + id);
    assertThat(Files.readAllLines(starts)).containsExactly("nobody", "nobody");
    assertThat(root("rm1", "cat /proc/[0-9]*/cmdline 2>&1 | tr '\\0' ' ' || true"))
        .containsPattern("(-jar /opt/heddle-NEW/heddle.jar [rn]m --conf.*){3}");
    assertThat(
            user(
                "cd %s; echo 'a b a' >in; heddle mr wordcount in out; cat out/part*"
                    .formatted(shared)))
        .endsWith("a\t2\nb\t1\n");
  }

  @Test
  @Tag("slow")
  void aRelayStartsAndReachesTheResourceManager() {
    String commands = Page.doc("large-clusters").commands().replace("chown heddle", "chown daemon");
    assertThat(root("node2", commands)).contains("the relay can listen on 8039/tcp, 8038/tcp");
    assertThat(root("node1", "curl -sf --cacert /etc/heddle/ca.crt https://node2:8039/ready"))
        .contains("status");
  }

  /** Runs either the blocks under "Upgrade" or the others, each where its first line says. */
  private static String follow(boolean upgrade) {
    StringBuilder output = new StringBuilder();
    for (Page.Block block : Page.doc("operating").blocks("sh")) {
      if (block.heading().equals("Upgrade") == upgrade) {
        String place = block.code().lines().findFirst().orElseThrow();
        assertThat(PLACES).containsKey(place);
        String script =
            block
                .code()
                .replace("~ada", Machines.home("nobody"))
                .replaceAll("\\bada\\b", "nobody")
                .replace("chown heddle", "chown daemon");
        for (String machine : PLACES.get(place)) {
          output.append(run(machine, place.endsWith("ada") ? "nobody" : "root", script));
        }
      }
    }
    return output.toString();
  }

  private static String root(String machine, String script) {
    return run(machine, "root", script);
  }

  private static String user(String script) {
    return run("rm1", "nobody", AS_USER + script);
  }

  private static String run(String machine, String user, String script) {
    Terminal.Result result = machines.run(machine, user, script);
    if (result.status() != 0) {
      System.err.println(machines.logs(machine));
    }
    return result.succeeded();
  }
}
