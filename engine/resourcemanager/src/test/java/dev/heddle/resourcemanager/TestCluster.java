package dev.heddle.resourcemanager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.NodeSettings;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.AttemptReport;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.ContainerReport;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ReportJson;
import dev.heddle.protocol.internal.SubmissionJson;
import dev.heddle.transport.wire.NodeRegisteredDecoder;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import org.awaitility.core.ThrowingRunnable;

/** A real ResourceManager on loopback, and the stand-ins that a test attaches to it. */
final class TestCluster implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(30);
  static final String APPS = "/ws/v1/cluster/apps";

  final ClusterKeys keys = ClusterKeys.of("a secret for tests".getBytes(StandardCharsets.UTF_8));
  final SortedMap<String, byte[]> store = new ConcurrentSkipListMap<>();
  MemoryTerm term;
  HeldLedger ledger;
  ResourceManager rm;
  HttpCaller http;
  final boolean inProcess;
  private final Deque<Runnable> closers = new ArrayDeque<>();

  /** Takes keys and values in turn. */
  TestCluster(String... settings) {
    this(false, settings);
  }

  TestCluster(boolean inProcess, String... settings) {
    this.inProcess = inProcess;
    startOnStore(settings);
    closers.push(() -> rm.close());
  }

  /** Replaces the ResourceManager with one on other ports, which has only what was stored. */
  void restart(String... settings) {
    rm.close();
    startOnStore(settings);
  }

  private void startOnStore(String... settings) {
    Config config = config(settings);
    term = new MemoryTerm(store);
    ledger =
        new HeldLedger(
            new StoredLedger(term, config.get(ClusterSettings.MAX_COMPLETED_APPLICATIONS)));
    rm = ResourceManager.start(config, keys, inProcess, ledger);
    http = caller(keys.clusterCredential(ClusterKeys.FIRST_KEY_ID));
  }

  static Config config(String... settings) {
    Map<String, String> all = new HashMap<>();
    all.put(ClusterSettings.RM_HTTP_ADDRESS.key(), "127.0.0.1:0");
    all.put(ClusterSettings.RM_AERON_ADDRESS.key(), "127.0.0.1:0");
    all.put(ClusterSettings.RM_RELAY_ADDRESS.key(), "127.0.0.1:0");
    all.put(NodeSettings.HTTP_ADDRESS.key(), "127.0.0.1:0");
    // So that no node turns suspect on a busy machine, unless a test wants that.
    all.put(ClusterSettings.NM_HEARTBEAT_INTERVAL.key(), "60000");
    for (int i = 0; i < settings.length; i += 2) {
      all.put(settings[i], settings[i + 1]);
    }
    return Config.defaults().with(all);
  }

  static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .untilAsserted(assertion);
  }

  /** For what must not happen: there is no event to wait for. */
  static void staysTrue(Callable<Boolean> condition) {
    await().during(Duration.ofMillis(500)).atMost(PATIENCE).until(condition);
  }

  static <T> CompletableFuture<T> inBackground(Supplier<T> call) {
    return CompletableFuture.supplyAsync(call, task -> new Thread(task).start());
  }

  static void assertRefused(Runnable call, Kind kind, String... words) {
    assertThatThrownBy(call::run)
        .isInstanceOfSatisfying(HeddleException.class, e -> assertThat(e.kind()).isEqualTo(kind))
        .hasMessageContainingAll(words);
  }

  HttpCaller caller(Credential credential) {
    return new HttpCaller("ResourceManager", rm.httpAddress().toString(), credential);
  }

  /** A node that has yet to register. */
  FakeNode connectNode() {
    FakeNode node = new FakeNode(this);
    closers.push(node::close);
    return node;
  }

  FakeNode addNode(long memory) {
    FakeNode node = connectNode();
    node.register(Map.of("memory-mb", memory, "vcores", memory / 1024));
    node.inbox.next(new NodeRegisteredDecoder());
    return node;
  }

  FakeMaster connectMaster(InetSocketAddress relay, Credential credential) {
    FakeMaster master = new FakeMaster(relay, credential);
    closers.push(master::close);
    return master;
  }

  FakeMaster connectUnmanaged(ApplicationId id) {
    JsonObject access = http.get(APPS + "/" + id + "/credential", json -> json);
    assertThat(access.string("relayAddress")).isEqualTo(rm.relayAddress().toString());
    return connectMaster(
        rm.relayAddress().resolve(), Credential.parse(access.string("credential")));
  }

  /** Submits an unmanaged application, and registers its master. */
  FakeMaster runUnmanaged() {
    return connectUnmanaged(submit(Submission.builder(newId()).unmanaged(true))).register();
  }

  ApplicationId newId() {
    return http.post(
            APPS + "/new-application", new JsonObject(), SubmissionJson::readNewApplication)
        .id();
  }

  Submission.Builder managed() {
    return Submission.builder(newId())
        .masterResource(Resource.of(1000, 1))
        .masterLaunch(LaunchContext.of("my-master"));
  }

  ApplicationId submit(Submission.Builder builder) {
    Submission submission = builder.build();
    http.post(APPS + "?user.name=ada", SubmissionJson.write(submission), json -> json);
    return submission.id();
  }

  ApplicationState kill(ApplicationId id) {
    JsonObject body = ReportJson.writeState(ApplicationState.KILLED);
    return http.put(APPS + "/" + id + "/state", body, ReportJson::readState);
  }

  ApplicationReport report(ApplicationId id) {
    return report(id, "");
  }

  ApplicationReport report(ApplicationId id, String query) {
    return http.get(
        APPS + "/" + id + query, json -> ReportJson.readApplication(json.object("app")));
  }

  ApplicationReport awaitState(ApplicationId id, ApplicationState state) {
    eventually(() -> assertThat(report(id).state()).isEqualTo(state));
    return report(id);
  }

  List<AttemptReport> attempts(ApplicationId id) {
    return http.get(APPS + "/" + id + "/appattempts", ReportJson::readAttempts);
  }

  List<ContainerReport> containers(AttemptId id) {
    return http.get(
        APPS + "/" + id.applicationId() + "/appattempts/" + id + "/containers",
        ReportJson::readContainers);
  }

  NodeReport report(FakeNode node) {
    return http.get(
        "/ws/v1/cluster/nodes/" + node.id, json -> ReportJson.readNode(json.object("node")));
  }

  @Override
  public void close() {
    ledger.release();
    closers.forEach(Runnable::run);
  }
}
