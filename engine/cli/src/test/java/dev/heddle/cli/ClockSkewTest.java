package dev.heddle.cli;

import static dev.heddle.cli.Sandbox.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.client.ClusterClient;
import dev.heddle.client.MasterClient;
import dev.heddle.config.Config;
import dev.heddle.nodemanager.NodeManager;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.ResourceRequest;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.resourcemanager.ResourceManager;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real ResourceManager, and a real node whose clock is wrong. */
class ClockSkewTest {
  private volatile Duration ahead = Duration.ofMinutes(15);
  private final Clock clock =
      new Clock() {
        @Override
        public Instant instant() {
          return Instant.now().plus(ahead);
        }

        @Override
        public ZoneId getZone() {
          return ZoneOffset.UTC;
        }

        @Override
        public Clock withZone(ZoneId zone) {
          return this;
        }
      };

  @Test
  void tokensGoByTheResourceManagersClock(@TempDir Path folder) throws InterruptedException {
    Config config =
        Config.defaults()
            .with(
                Map.of(
                    "hadoop.tmp.dir", folder.toString(),
                    "yarn.resourcemanager.webapp.address", "127.0.0.1:0",
                    "heddle.resourcemanager.relay.address", "127.0.0.1:0",
                    "yarn.nodemanager.webapp.address", "127.0.0.1:0",
                    "yarn.nodemanager.disk-health-checker.enable", "false",
                    "yarn.log-aggregation-enable", "false",
                    "yarn.resourcemanager.rm.container-allocation.expiry-interval-ms", "5000"));
    ClusterKeys keys = ClusterKeys.withoutSecret();
    try (ResourceManager manager = ResourceManager.startInProcess(config, keys);
        NodeManager node = NodeManager.startInProcess(config, keys, clock, manager.hub())) {
      node.awaitRegistered(Duration.ofSeconds(60));
      ClusterClient cluster =
          ClusterClient.of(manager.httpAddress().toString(), keys.clusterCredential(1).text());
      ApplicationId id = cluster.createApplication().id();
      cluster.submit(Submission.builder(id).unmanaged(true).build());
      try (MasterClient master = MasterClient.unmanaged(cluster, id)) {
        master.register();
        for (long minutes : List.of(15L, 40L)) {
          ahead = Duration.ofMinutes(minutes);
          soon().until(() -> Math.round(cluster.nodes().get(0).clockSkewMillis() / 6e4) == minutes);
          master.nodes().start(obtain(master), LaunchContext.of("true"));
          assertThat(nextEnd(master).exitStatus()).isZero();
        }

        Container late = obtain(master);
        assertThat(nextEnd(master).diagnostics()).containsIgnoringCase("expired");
        assertThat(cluster.nodes().get(0).used().memoryMb()).isZero();
        soon()
            .untilAsserted(
                () ->
                    assertThatThrownBy(() -> master.nodes().start(late, LaunchContext.of("true")))
                        .hasMessageContaining("expired"));
      }
    }
  }

  private static Container obtain(MasterClient master) {
    master.request(ResourceRequest.of(Resource.of(128, 1), 1));
    List<Container> granted = new ArrayList<>();
    soon().until(() -> granted.addAll(master.allocate(Duration.ofSeconds(1)).granted()));
    return granted.get(0);
  }

  private static ContainerStatus nextEnd(MasterClient master) {
    List<ContainerStatus> ended = new ArrayList<>();
    soon().until(() -> ended.addAll(master.allocate(Duration.ofSeconds(1)).completed()));
    return ended.get(0);
  }
}
