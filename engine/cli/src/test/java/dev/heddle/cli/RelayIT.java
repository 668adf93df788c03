package dev.heddle.cli;

import static dev.heddle.cli.Sandbox.freeAddress;
import static dev.heddle.cli.Sandbox.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cli.Sandbox.Command;
import dev.heddle.client.ClusterClient;
import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.HaSettings;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLConnection;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Jobs on nodes that reach the ResourceManager through relays, which die. */
class RelayIT extends SandboxTestBase {
  private static final String GATED =
      "echo before; while [ ! -e \"$0\" ]; do sleep 0.1; done; echo after";

  private final List<String> addresses = List.of(freeAddress(), freeAddress());
  private final List<String> pages = List.of(freeAddress(), freeAddress());
  private final Command[] relays = new Command[2];

  @Test
  void noContainerIsLostWithARelay() throws IOException {
    startBehindRelays();
    Command run = startJob();

    int used = usedRelay();
    relays[used].process().destroyForcibly();
    assertThat(box.onCluster("run", "echo", "next").exits(0).lines()).containsExactly("next");

    assertThat(usedRelay()).isEqualTo(1 - used);
    finish(run);
    stop(1 - used);
  }

  @Test
  @Tag("slow")
  void norWithARelayAndTheLeaderAtOnce() throws IOException {
    startBehindRelays("--rms", "3");
    Command run = startJob();

    int used = usedRelay();
    String leader = leader();
    relays[used].process().destroyForcibly();
    box.killDaemon(leader);
    box.onCluster("run", "true").exits(0);

    // A relay that hangs closes no socket.
    startRelay(used);
    box.signal("STOP", relays[1 - used].process().pid());
    box.onCluster("run", "true").exits(0);
    relays[1 - used].process().destroyForcibly();

    finish(run);
    stop(used);
  }

  @Test
  @Tag("slow")
  void nodesPastTheSessionLimitUseTheResourceManagersOwnRelay() throws IOException {
    box.startCluster("--nodes", "2", "-D", "heddle.resourcemanager.max-sessions=1");
    String page = HaSettings.httpAddresses(config());
    soon().until(() -> metrics(page).contains("heddle_rm_relay_connections 1.0"));
    Command run = startJob();

    box.killDaemon("rm");
    box.startCluster();

    finish(run);
    soon().until(() -> metrics(page).contains("heddle_rm_relay_connections 1.0"));
    box.stopCluster();
  }

  @Test
  void mistakesInTheSetUpAreNamed() throws IOException {
    box.heddle("relay", "-Dheddle.relay.hostname=0.0.0.0")
        .isRefused(2, "heddle.relay.address", "the cluster has no secret");
    box.heddle("nm", "-Dheddle.nodemanager.relays=a:1,b:port")
        .isRefused(2, "heddle.nodemanager.relays", "port");
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      box.heddle(
              "relay",
              "-Dheddle.relay.address=127.0.0.1:" + taken.getLocalPort(),
              "-Dheddle.relay.webapp.address=127.0.0.1:0")
          .isRefused(1, "cannot listen on TCP port", "heddle.relay.address");
    }
  }

  private void startBehindRelays(String... options) {
    List<String> line = box.heddleLine("dev", "start", box.cluster.toString(), "--nodes", "1");
    line.add("-Dyarn.nodemanager.resource.cpu-vcores=8");
    line.add("-Dheddle.nodemanager.relays=" + String.join(",", addresses));
    line.addAll(List.of(options));
    Command starting = box.start(line);
    soon()
        .until(
            () -> Files.exists(box.cluster.resolve("nm-1.pid")) || !starting.process().isAlive());
    startRelay(0);
    startRelay(1);
    starting.exits(0);
  }

  private void startRelay(int index) {
    relays[index] =
        box.onCluster(
            "relay",
            "-Dheddle.relay.address=" + addresses.get(index),
            "-Dheddle.relay.webapp.address=" + pages.get(index));
    soon().until(() -> metrics(pages.get(index)).contains("heddle_relay_connections"));
  }

  private void stop(int livingRelay) {
    box.stopCluster();
    relays[livingRelay].process().destroy();
    relays[livingRelay].end();
  }

  private int usedRelay() {
    String one = "heddle_relay_connections 1.0";
    return soon()
        .until(
            () -> pages.stream().map(page -> metrics(page).contains(one)).toList().indexOf(true),
            index -> index >= 0);
  }

  private String leader() {
    var all = HaSettings.addresses(config(), ClusterSettings.RM_HTTP_ADDRESS);
    String up = "heddle_rm_status{status=\"up\"} 1.0";
    return "rm-"
        + soon()
            .until(
                () ->
                    1
                        + all.stream()
                            .map(rm -> metrics(rm.toString()).contains(up))
                            .toList()
                            .indexOf(true),
                number -> number > 0);
  }

  private Command startJob() {
    String gate = box.folder.resolve("gate").toString();
    Command run = box.onCluster("run", "-n", "2", "--retries", "0", "sh", "-c", GATED, gate);
    soon().until(() -> run.lines().size() == 2);
    return run;
  }

  /** Each task ran once, under the first master. */
  private void finish(Command run) throws IOException {
    Files.createFile(box.folder.resolve("gate"));
    assertThat(run.exits(0).lines()).containsExactly("before", "before", "after", "after");
    assertThat(ClusterClient.of(Path.of(box.conf)).applications())
        .allMatch(application -> application.currentAttempt().attempt() == 1);
  }

  /** Empty if the daemon does not answer. */
  private String metrics(String address) {
    try {
      URLConnection connection =
          URI.create("http://" + address + "/metrics").toURL().openConnection(Proxy.NO_PROXY);
      String token = ClusterAccess.withSecret(config()).credential().text();
      connection.setRequestProperty("Authorization", "Bearer " + token);
      try (InputStream in = connection.getInputStream()) {
        return new String(in.readAllBytes(), StandardCharsets.UTF_8);
      }
    } catch (IOException e) {
      return "";
    }
  }

  private Config config() {
    return Config.load(Path.of(box.conf), Map.of());
  }
}
