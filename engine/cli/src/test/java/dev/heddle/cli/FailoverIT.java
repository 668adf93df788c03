package dev.heddle.cli;

import static dev.heddle.cli.Sandbox.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cli.Sandbox.Command;
import dev.heddle.client.ClusterClient;
import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.Address;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.HaSettings;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.internal.HttpCaller;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Commands and jobs that ride through the death of a ResourceManager. */
class FailoverIT extends SandboxTestBase {
  private static final String CORES = "yarn.nodemanager.resource.cpu-vcores=4";
  private static final String GATED =
      "echo before; while [ ! -e \"$0\" ]; do sleep 0.1; done; echo after";

  @Test
  void aJobRidesThroughTheLossOfTheLeader() throws IOException {
    box.startCluster("--rms", "3", "-D", CORES);
    int first = leader();
    HttpURLConnection standby = open((first + 1) % 3, "/ws/v1/cluster/apps?states=RUNNING");
    assertThat(standby.getResponseCode()).isEqualTo(307);
    assertThat(standby.getHeaderField("Location"))
        .isEqualTo("http://" + addresses().get(first) + "/ws/v1/cluster/apps?states=RUNNING");
    Command run = startJob();

    box.killDaemon("rm-" + (first + 1));

    assertThat(box.onCluster("run", "echo", "next").exits(0).lines()).containsExactly("next");
    finish(run);
    box.heddle("dev", "start", "cluster", "--rms", "1").isRefused(2, "made with --rms 3");
    box.stopCluster();
    box.onCluster("app", "list").isRefused(1, "cannot reach the ResourceManager", "start it");
  }

  @Test
  @Tag("slow")
  void aPausedLeaderStandsDownAndLeadsAgainLater() throws IOException {
    box.startCluster("--rms", "3", "-D", CORES);
    Command run = startJob();
    int paused = leader();
    box.signal("STOP", box.pid("rm-" + (paused + 1)));
    int second = soon().until(() -> activeAmongOthers(paused), index -> index >= 0);
    box.signal("CONT", box.pid("rm-" + (paused + 1)));
    soon().ignoreExceptions().until(() -> open(paused, "/x").getResponseCode() == 307);

    box.killDaemon("rm-" + (second + 1));
    box.onCluster("run", "true").exits(0);
    box.startCluster();

    finish(run);
    box.stopCluster();
  }

  @Test
  @Tag("slow")
  void commandsWaitForTheOnlyResourceManagerToRestart() throws IOException {
    box.startCluster("-D", CORES);
    Command run = startJob();
    String id = ClusterClient.of(Path.of(box.conf)).applications().get(0).id().toString();
    Command wait = box.onCluster("app", "wait", id);
    Command logs = box.onCluster("app", "logs", id, "-f");
    soon().until(() -> logs.out().contains("before"));
    box.onCluster("app", "status", id).exits(0);

    box.killDaemon("rm");
    box.startCluster();

    finish(run);
    wait.exits(0);
    assertThat(logs.exits(0).out()).contains("after");
    box.stopCluster();
    Files.delete(box.cluster.resolve("state/rm-state/rm/data/log/0-0.rec"));
    box.heddle("dev", "start", "cluster").isRefused(1, "rm did not start", "is corrupt");
  }

  @Test
  void mistakesInTheSetUpAreNamed() {
    String prefix = "-Dyarn.resourcemanager.";
    List<String> rm = new ArrayList<>(List.of("rm", prefix + "ha.enabled=true"));
    for (int i = 1; i <= 3; i++) {
      rm.add(prefix + "hostname.rm" + i + "=127.0.0." + i);
    }
    Map.of("rm1,rm2", "it takes three", "rm1,rm2,rm3", "ha.id: must be set")
        .forEach(
            (ids, words) ->
                box.heddle(
                        Stream.concat(rm.stream(), Stream.of(prefix + "ha.rm-ids=" + ids))
                            .toArray(String[]::new))
                    .isRefused(2, words));
    box.heddle("dev", "start", "cluster", "--rms", "2").isRefused(2, "must be 1 or 3");
  }

  private Command startJob() {
    String gate = box.folder.resolve("gate").toString();
    Command run = box.onCluster("run", "-n", "2", "sh", "-c", GATED, gate);
    soon().until(() -> run.lines().size() == 2);
    return run;
  }

  private void finish(Command run) throws IOException {
    Files.createFile(box.folder.resolve("gate"));
    assertThat(run.exits(0).lines()).containsExactly("before", "before", "after", "after");
  }

  private int leader() {
    return soon().until(() -> activeAmongOthers(-1), index -> index >= 0);
  }

  private int activeAmongOthers(int skipped) {
    ClusterAccess access = ClusterAccess.withSecret(config());
    for (int i = 0; i < 3; i++) {
      try {
        if (i != skipped
            && new HttpCaller("ResourceManager", addresses().get(i).toString(), access.credential())
                .get("/ws/v1/cluster/info", json -> json.object("clusterInfo").string("haState"))
                .equals("ACTIVE")) {
          return i;
        }
      } catch (HeddleException e) {
        // It is dead, or changing its role.
      }
    }
    return -1;
  }

  private HttpURLConnection open(int member, String path) throws IOException {
    URI uri = URI.create("http://" + addresses().get(member) + path);
    HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
    connection.setInstanceFollowRedirects(false);
    return connection;
  }

  private List<Address> addresses() {
    return HaSettings.addresses(config(), ClusterSettings.RM_HTTP_ADDRESS);
  }

  private Config config() {
    return Config.load(Path.of(box.conf), Map.of());
  }
}
