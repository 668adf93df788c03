package dev.heddle.nodemanager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.ContainerSettings;
import dev.heddle.config.FileSettings;
import dev.heddle.config.HealthSettings;
import dev.heddle.config.NodeSettings;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.protocol.internal.LogChunk;
import dev.heddle.protocol.internal.LogCursor;
import dev.heddle.protocol.internal.NodeCaller;
import dev.heddle.protocol.internal.TokenSigner;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A node and a stand-in ResourceManager, over UDP on loopback, with a cluster secret. */
abstract class NodeFixture {
  static final ClusterKeys KEYS =
      ClusterKeys.of("the tests' secret".getBytes(StandardCharsets.UTF_8));
  static final ApplicationId APP = new ApplicationId(1405950053048L, 16);
  static final AttemptId ATTEMPT = new AttemptId(APP, 1);
  static final Duration PATIENCE = Duration.ofSeconds(60);

  @TempDir Path folder;
  final Map<String, String> settings = new HashMap<>();
  final AtomicLong clockAhead = new AtomicLong();
  StandInManager manager;
  NodeManager node;
  NodeId nodeId;
  String user = "etl";
  List<Long> size = List.of(512L, 1L);
  private long sequence;

  final Clock clock =
      new Clock() {
        @Override
        public Instant instant() {
          return Instant.now().plusMillis(clockAhead.get());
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

  @BeforeAll
  static void bePatient() {
    Awaitility.setDefaultTimeout(PATIENCE);
    Awaitility.setDefaultPollInterval(Duration.ofMillis(10));
  }

  @BeforeEach
  void startManager() {
    manager = StandInManager.listen(0, KEYS);
    settings.put(
        ClusterSettings.RM_AERON_ADDRESS.key(), "127.0.0.1:" + manager.hub.address().getPort());
    settings.put(NodeSettings.HTTP_ADDRESS.key(), "127.0.0.1:0");
    settings.put(NodeSettings.LOCAL_DIRS.key(), folder + "/local one," + folder + "/local2");
    settings.put(ContainerSettings.RUN_AS_SUBMITTER.key(), "false");
    settings.put(HealthSettings.DISK_MAX_PERCENT.key(), "100");
    settings.put(FileSettings.GATHER_LOGS.key(), "false");
    settings.put(NodeSettings.LOG_DIRS.key(), folder + "/logs");
  }

  @AfterEach
  void stopAll() {
    if (node != null) {
      node.close();
    }
    manager.close();
  }

  Config config() {
    return Config.defaults().with(settings);
  }

  void startNode() throws InterruptedException {
    adopt(NodeManager.start(config(), KEYS, clock)).awaitRegistered(PATIENCE);
  }

  NodeManager adopt(NodeManager started) {
    node = started;
    nodeId = started.id();
    return started;
  }

  NodeCaller caller() {
    return new NodeCaller(nodeId, KEYS.attemptCredential(1, ATTEMPT));
  }

  Container grant() {
    return grant(KEYS, ATTEMPT, nodeId, false, Duration.ofMinutes(10));
  }

  Container grant(ClusterKeys keys, AttemptId attempt, NodeId on, boolean master, Duration life) {
    ContainerId id = ContainerId.of(attempt, 0, ++sequence);
    ContainerToken token =
        new ContainerToken(
            id, on, user, 0, 0, size, master, System.currentTimeMillis() + life.toMillis());
    return Container.builder(id, on, Resource.of(512, 1))
        .token(new TokenSigner(keys, 1).sign(token))
        .build();
  }

  static LaunchContext shell(String script) {
    return LaunchContext.of("sh", "-c", script);
  }

  /** Shell that waits for the test to create a file of this name. */
  String gate(String name) {
    return "until [ -e '" + folder.resolve(name) + "' ]; do sleep 0.05; done; ";
  }

  ContainerId start(LaunchContext launch) {
    Container container = grant();
    caller().start(container, launch);
    return container.id();
  }

  ContainerStatus end(ContainerId id) {
    await().until(() -> manager.finished.containsKey(id));
    return manager.finished.get(id);
  }

  /** Runs a container that must succeed, and returns its stdout. */
  String output(LaunchContext launch) {
    ContainerId id = start(launch);
    assertThat(end(id)).isEqualTo(ContainerStatus.completed(id, 0, ""));
    return log(id, LogCursor.STDOUT);
  }

  String log(ContainerId id, String file) {
    return new String(chunk(id, file).data(), StandardCharsets.UTF_8);
  }

  LogChunk chunk(ContainerId id, String file) {
    return caller().logs(List.of(new LogCursor(id, file, 0)), Duration.ZERO).get(0);
  }

  /** Waits for the container to print that many pids, one to a line. */
  List<Long> pids(ContainerId id, int count) {
    await().until(() -> log(id, LogCursor.STDOUT).lines().count() == count);
    return log(id, LogCursor.STDOUT).lines().map(Long::valueOf).toList();
  }

  /** A zombie is dead, though {@link ProcessHandle} says otherwise. */
  static boolean isAlive(long pid) {
    try {
      String stat = Files.readString(Path.of("/proc/" + pid + "/stat"));
      return !stat.substring(stat.lastIndexOf(')')).matches("(?s)\\) [ZX].*");
    } catch (IOException e) {
      return false;
    }
  }

  /** What there is of applications and containers in the local folders. */
  List<String> workingFiles() {
    return Stream.of("local one/appcache", "local2/appcache", "local one/state/containers")
        .flatMap(name -> FileTrees.names(folder.resolve(name)).stream())
        .toList();
  }

  static void refused(Kind kind, String words, ThrowingCallable call) {
    assertThatThrownBy(call)
        .hasMessageContaining(words)
        .isInstanceOfSatisfying(HeddleException.class, e -> assertThat(e.kind()).isEqualTo(kind));
  }
}
