package dev.heddle.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.heddle.client.internal.ApplicationFeed;
import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.Config;
import dev.heddle.nodemanager.NodeManager;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.ResourceRequest;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.resourcemanager.ResourceManager;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The clients against a real ResourceManager and NodeManager. */
@Timeout(120)
class MasterClientTest {
  private static final Resource SMALL = Resource.of(1, 0);
  private static final Duration LONG = Duration.ofSeconds(60);

  private static ResourceManager manager;
  private static NodeManager node;
  private static ClusterAccess access;
  private static ClusterClient cluster;

  private ApplicationId id;
  private MasterClient master;
  private Registration registration;

  @BeforeAll
  static void startCluster(@TempDir Path folder) throws InterruptedException {
    Config config =
        Config.defaults()
            .with(
                Map.of(
                    "hadoop.tmp.dir", folder.toString(),
                    "yarn.resourcemanager.webapp.address", "127.0.0.1:0",
                    "heddle.resourcemanager.relay.address", "127.0.0.1:0",
                    "yarn.nodemanager.webapp.address", "127.0.0.1:0",
                    "yarn.nodemanager.resource.memory-mb", "100000",
                    "yarn.nodemanager.pmem-check-enabled", "false",
                    "heddle.nodemanager.allow-root-containers", "true",
                    "yarn.scheduler.minimum-allocation-mb", "1",
                    "yarn.scheduler.minimum-allocation-vcores", "0"));
    ClusterKeys keys = ClusterKeys.of(new byte[] {1, 2, 3});
    manager = ResourceManager.startInProcess(config, keys);
    node = NodeManager.startInProcess(config, keys, Clock.systemUTC(), manager.hub());
    node.awaitRegistered(LONG);
    access = ClusterAccess.of(manager.httpAddress().toString(), keys);
    cluster = ClusterClient.of(access.address(), access.credential().text());
  }

  @AfterAll
  static void stopCluster() {
    node.close();
    manager.close();
  }

  @BeforeEach
  void register() throws InterruptedException {
    id = cluster.createApplication().id();
    cluster.submit(Submission.builder(id).name("test").unmanaged(true).build());
    master = MasterClient.unmanaged(cluster, id);
    registration = master.register("here", 7, "http://127.0.0.1/track");
  }

  @AfterEach
  void end() {
    master.close();
    cluster.kill(id);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void handsOverNeitherMoreNorFewerThanWanted(long seed) throws InterruptedException {
    Random random = new Random(seed);
    int[] wanted = new int[4];
    List<ContainerId> held = new ArrayList<>();
    Set<ContainerId> handed = new HashSet<>();
    for (int step = 1; step <= 600; step++) {
      int ask = random.nextInt(wanted.length);
      int count = random.nextInt(5);
      switch (random.nextInt(6)) {
        case 0, 1 -> {
          wanted[ask] = count;
          master.request(rows(ask, count));
        }
        case 2 -> {
          wanted[ask] += count;
          master.requestMore(rows(ask, count));
        }
        case 3 -> {
          if (!held.isEmpty()) {
            master.release(held.remove(random.nextInt(held.size())));
          }
        }
        // A round trip, during which grants pile up unseen.
        case 4 -> cluster.report(id);
        default -> take(master.allocate(Duration.ZERO), wanted, held, handed);
      }
      while (step % 100 == 0 && Arrays.stream(wanted).sum() > 0) {
        Allocation news = master.allocate(LONG);
        assertThat(news.hasNews()).as("still owed %s", Arrays.toString(wanted)).isTrue();
        take(news, wanted, held, handed);
      }
    }

    soon()
        .untilAsserted(
            () -> {
              take(master.allocate(Duration.ZERO), wanted, held, handed);
              assertThat(cluster.report(id).runningContainers()).isEqualTo(held.size());
            });
    assertThat(new ApplicationFeed(access.resourceManager(), id).next(Duration.ZERO).containers())
        .as("some grants crossed with a cancellation")
        .hasSizeGreaterThan(handed.size());
  }

  @Test
  void oneMoreAfterTenUnseenGrantsMakesEleven() throws InterruptedException {
    master.request(ResourceRequest.of(SMALL, 10));
    soon().until(() -> cluster.report(id).runningContainers() == 10);
    master.request(ResourceRequest.of(SMALL, 11));

    assertThat(grants(11)).hasSize(11);
    master.finish(FinalStatus.SUCCEEDED, "");
    assertThat(new ApplicationFeed(access.resourceManager(), id).next(Duration.ZERO).containers())
        .hasSize(11);
  }

  @Test
  void aGrantThatHasBecomeTooSmallIsReplaced() throws InterruptedException {
    master.request(ResourceRequest.of(SMALL, 1));
    soon().until(() -> cluster.report(id).runningContainers() == 1);
    master.request(ResourceRequest.of(Resource.of(64, 0), 1));

    assertThat(grants(1).get(0).resource().memoryMb()).isEqualTo(64);
    soon().until(() -> cluster.report(id).allocated().memoryMb() == 64);
  }

  @Test
  void aBlacklistHoldsGrantsBackUntilItIsLifted() throws InterruptedException {
    master.blacklist(node.id().host());
    master.request(ResourceRequest.of(SMALL, 1));
    assertThat(master.allocate(Duration.ofMillis(500)).granted()).isEmpty();

    master.unblacklist(node.id().host());
    assertThat(grants(1)).hasSize(1);
  }

  @Test
  void callbacksRunContainersToTheirEnds() throws Exception {
    List<Integer> statuses = new CopyOnWriteArrayList<>();
    CompletableFuture<Void> ended =
        master.listen(
            new MasterListener() {
              @Override
              public void onGranted(List<Container> containers) {
                for (Container container : containers) {
                  String script = "exit " + container.requestId();
                  master.nodes().start(container, LaunchContext.of("sh", "-c", script));
                }
              }

              @Override
              public void onCompleted(List<ContainerStatus> completed) {
                completed.forEach(status -> statuses.add(status.exitStatus()));
              }
            });
    master.request(ResourceRequest.of(SMALL, 2), ResourceRequest.of(SMALL, 1).withRequestId(3));
    soon().until(() -> statuses.size() == 3);
    master.finish(FinalStatus.FAILED, "one failed");

    ended.get(60, TimeUnit.SECONDS);
    assertThat(statuses).containsExactlyInAnyOrder(0, 0, 3);
    ApplicationReport report = cluster.waitFor(id);
    assertThat(report.finalStatus()).isEqualTo(FinalStatus.FAILED);
    assertThat(report.diagnostics()).contains("one failed");
    assertThat(cluster.applications(Set.of(ApplicationState.FINISHED)))
        .extracting(ApplicationReport::id)
        .contains(id);
  }

  @Test
  void theNodeClientInspectsAndStops() throws InterruptedException {
    master.request(ResourceRequest.of(SMALL, 1));
    Container container = grants(1).get(0);
    master.nodes().start(container, LaunchContext.of("sleep", "600"));
    soon().until(() -> master.nodes().status(container).state() == ContainerState.RUNNING);

    master.nodes().stop(container);

    assertThat(master.allocate(LONG).completed())
        .extracting(ContainerStatus::exitStatus)
        .containsExactly(ExitStatus.KILLED_BY_APPMASTER);
    assertThat(master.nodes().start(Map.of(container, LaunchContext.of("true"))))
        .containsOnlyKeys(container.id());
  }

  @Test
  void heartbeatsCarryProgressWhileTheMasterDoesNothing() throws InterruptedException {
    master.progress(0.5f);

    soon().until(() -> cluster.report(id).progress() == 0.5f);
    ApplicationReport report = cluster.waitFor(id, Duration.ofMillis(10));
    assertThat(report.state()).isEqualTo(ApplicationState.RUNNING);
    assertThat(report.masterHost()).isEqualTo("here");
    soon().until(() -> master.allocate(Duration.ZERO).nodeCount() == 1);
  }

  @Test
  void impossibleRequestsAreRefusedWhole() throws InterruptedException {
    assertThat(registration.minimumResource()).isEqualTo(Resource.of(1, 0));
    assertThat(registration.maximumResource()).isEqualTo(Resource.of(8192, 4));
    assertThatThrownBy(
            () ->
                master.request(
                    ResourceRequest.of(SMALL, 5),
                    ResourceRequest.of(Resource.of(9000, 1), 1).withPriority(1)))
        .isInstanceOf(HeddleException.class)
        .hasMessageContainingAll("9000", "8192");
    assertThatThrownBy(() -> master.request(ResourceRequest.of(SMALL.with("fpga", 1), 1)))
        .hasMessageContaining("no fpga");

    master.request(ResourceRequest.of(SMALL, 1).withPriority(2));
    assertThat(grants(1)).extracting(Container::priority).containsExactly(2);
  }

  @Test
  void aKillEndsAWaitingMaster() {
    assertThat(cluster.kill(id)).isEqualTo(ApplicationState.KILLED);

    assertThatThrownBy(() -> master.allocate(LONG))
        .isInstanceOfSatisfying(
            HeddleException.class,
            e -> assertThat(e.kind()).isEqualTo(HeddleException.Kind.CONFLICT));
  }

  @Test
  void outsideAContainerTheErrorSaysSo() {
    assertThatThrownBy(MasterClient::fromEnvironment).hasMessageContaining("must be submitted");
  }

  /** Asks 0 and 1 take any node; 2 and 3 insist on the node's host. */
  private static ResourceRequest[] rows(int ask, int count) {
    ResourceRequest total =
        ResourceRequest.of(SMALL, count).withPriority(ask % 2).withRequestId(ask);
    return ask < 2
        ? new ResourceRequest[] {total}
        : new ResourceRequest[] {
          total.withResourceName(node.id().host()), total.withRelaxLocality(false)
        };
  }

  private static void take(
      Allocation news, int[] wanted, List<ContainerId> held, Set<ContainerId> handed) {
    for (Container container : news.granted()) {
      assertThat(wanted[(int) container.requestId()]--).as("wanted before a grant").isPositive();
      held.add(container.id());
      handed.add(container.id());
    }
    for (ContainerStatus status : news.completed()) {
      assertThat(handed.contains(status.containerId())).as("%s was handed over", status).isTrue();
    }
  }

  private List<Container> grants(int count) throws InterruptedException {
    List<Container> granted = new ArrayList<>();
    while (granted.size() < count) {
      granted.addAll(master.allocate(LONG).granted());
    }
    return granted;
  }

  private static ConditionFactory soon() {
    return await().atMost(LONG).pollInterval(Duration.ofMillis(10)).pollInSameThread();
  }
}
