package dev.heddle.hadoop.rm;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.ContainerSettings;
import dev.heddle.config.HadoopSettings;
import dev.heddle.config.NodeSettings;
import dev.heddle.hadoop.NodeTokens;
import dev.heddle.hadoop.Records;
import dev.heddle.nodemanager.NodeManager;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.NodeCaller;
import dev.heddle.protocol.internal.ReportJson;
import dev.heddle.resourcemanager.ResourceManager;
import dev.heddle.transport.store.Term;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.NMTokenCache;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Real daemons in this process, with Hadoop's own clients pointed at them. */
abstract class GatewayCluster {
  static final ClusterKeys KEYS =
      ClusterKeys.of("a secret of sixteen or more".getBytes(StandardCharsets.UTF_8));
  static final Resource GIGABYTE = Resource.newInstance(1024, 1);
  static final String QUEUES = "yarn.scheduler.capacity.root.";

  @TempDir Path folder;

  final Configuration conf = new YarnConfiguration();
  final Deque<AutoCloseable> opened = new ArrayDeque<>();
  ResourceManager manager;
  YarnClient yarn;

  private final Map<String, String> settings = new TreeMap<>();
  private final Map<String, byte[]> stored = new HashMap<>();
  private Config config;
  private int nodes;

  /** What outlives a ResourceManager. */
  private final class Store implements Term {
    private final Deque<Runnable> unannounced = new ArrayDeque<>();

    @Override
    public SortedMap<String, byte[]> contents() {
      stored.values().removeIf(Objects::isNull);
      return new TreeMap<>(stored);
    }

    @Override
    public void write(Map<String, byte[]> changes, Runnable onCommitted) {
      stored.putAll(changes);
      unannounced.add(onCommitted);
    }

    @Override
    public int poll() {
      int due = unannounced.size();
      IntStream.range(0, due).forEach(unused -> unannounced.remove().run());
      return due;
    }

    @Override
    public void onReady(Runnable wakeup) {}

    @Override
    public boolean isLeading() {
      return true;
    }
  }

  /** A master that speaks the bare protocol, and all that it has heard. */
  final class Master {
    final ApplicationAttemptId attempt;
    final ApplicationMasterProtocol protocol;
    final List<Container> granted = new ArrayList<>();
    final List<ContainerStatus> completed = new ArrayList<>();
    int responseId;

    Master(ApplicationAttemptId attempt, Token<?> token) throws Exception {
      this.attempt = attempt;
      protocol = connect(attempt.toString(), token, ApplicationMasterProtocol.class);
    }

    RegisterApplicationMasterResponse register() throws Exception {
      return protocol.registerApplicationMaster(
          RegisterApplicationMasterRequest.newInstance("127.0.0.1", 7, "http://127.0.0.1:7/"));
    }

    AllocateResponse call(AllocateRequest.AllocateRequestBuilder request) throws Exception {
      AllocateResponse answer = protocol.allocate(request.responseId(responseId).build());
      responseId = answer.getResponseId();
      granted.addAll(answer.getAllocatedContainers());
      completed.addAll(answer.getCompletedContainersStatuses());
      return answer;
    }

    AllocateResponse ask(ResourceRequest... rows) throws Exception {
      return call(AllocateRequest.newBuilder().askList(List.of(rows)));
    }

    AllocateResponse until(Predicate<AllocateResponse> wanted) {
      return soon().until(this::ask, wanted);
    }

    /** Has the node run a container that waits, and returns once the manager knows. */
    void launch(Container container) throws Exception {
      var granted =
          dev.heddle.protocol.Container.builder(
                  Records.heddle(container.getId()),
                  dev.heddle.protocol.NodeId.parse(container.getNodeHttpAddress()),
                  Records.heddle(container.getResource()))
              .token(new NodeTokens(KEYS).grantOf(container.getContainerToken()))
              .build();
      node(container).start(granted, LaunchContext.of("sleep", "300"));
      String path =
          "/ws/v1/cluster/apps/%s/appattempts/%s/containers"
              .formatted(attempt.getApplicationId(), attempt);
      soon()
          .until(
              () ->
                  http().get(path, ReportJson::readContainers).stream()
                      .anyMatch(
                          each ->
                              each.id().equals(granted.id())
                                  && each.state() == dev.heddle.protocol.ContainerState.RUNNING));
    }

    NodeCaller node(Container container) {
      return new NodeCaller(
          dev.heddle.protocol.NodeId.parse(container.getNodeHttpAddress()),
          KEYS.attemptCredential(
              ClusterKeys.FIRST_KEY_ID,
              Records.heddle(container.getId().getApplicationAttemptId())));
    }
  }

  static ConditionFactory soon() {
    return Awaitility.await()
        .atMost(Duration.ofSeconds(60))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .pollInSameThread();
  }

  static ResourceRequest row(String location, int count, boolean relax) {
    return ResourceRequest.newInstance(Priority.newInstance(1), location, GIGABYTE, count, relax);
  }

  static ResourceRequest anywhere(int count) {
    return row(ResourceRequest.ANY, count, true);
  }

  /** Each setting is {@code key=value}. */
  void start(String... initial) throws IOException {
    Map<String, String> own = new HashMap<>();
    own.put(HadoopSettings.ENABLED.key(), "true");
    // So that no node turns suspect on a busy machine.
    own.put(ClusterSettings.NM_HEARTBEAT_INTERVAL.key(), "30000");
    own.put(ClusterSettings.TMP_DIR.key(), folder.resolve("manager").toString());
    Stream.of(
            ClusterSettings.RM_HTTP_ADDRESS,
            ClusterSettings.RM_AERON_ADDRESS,
            ClusterSettings.RM_RELAY_ADDRESS)
        .forEach(setting -> own.put(setting.key(), "127.0.0.1:0"));
    for (var setting :
        List.of(
            HadoopSettings.CLIENT_ADDRESS,
            HadoopSettings.SCHEDULER_ADDRESS,
            HadoopSettings.ADMIN_ADDRESS)) {
      own.put(setting.key(), "127.0.0.1:" + freePort());
      conf.set(setting.key(), own.get(setting.key()));
    }
    set(initial);
    config = Config.load(folder.resolve("conf"), own);
    manager = ResourceManager.start(config, KEYS, new Store());
    opened.push(() -> manager.close());
    conf.setLong(YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, 1000);
    conf.setLong(YarnConfiguration.RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS, 100);
    conf.setLong(YarnConfiguration.YARN_CLIENT_APPLICATION_CLIENT_PROTOCOL_POLL_INTERVAL_MS, 10);
    yarn = YarnClient.createYarnClient();
    yarn.init(conf);
    yarn.start();
    opened.push(yarn);
  }

  void restart() {
    Map<String, String> ports =
        Map.of(
            ClusterSettings.RM_HTTP_ADDRESS.key(), manager.httpAddress().toString(),
            ClusterSettings.RM_AERON_ADDRESS.key(), manager.nodeAddress().toString());
    manager.close();
    manager = ResourceManager.start(config.with(ports), KEYS, new Store());
  }

  /** Changes the files, which the daemons do not notice by themselves. */
  void set(String... changes) throws IOException {
    settings.putAll(pairs(changes));
    Config.defaults().with(settings).writeTo(Files.createDirectories(folder.resolve("conf")));
  }

  NodeManager addNode(String host, int gigabytes, String... more) throws InterruptedException {
    Map<String, String> own = pairs(more);
    own.put(ClusterSettings.TMP_DIR.key(), folder.resolve("node-" + ++nodes).toString());
    own.put(ClusterSettings.RM_AERON_ADDRESS.key(), manager.nodeAddress().toString());
    own.put(ClusterSettings.RM_HTTP_ADDRESS.key(), manager.httpAddress().toString());
    own.put(NodeSettings.HTTP_ADDRESS.key(), host + ":0");
    own.put(NodeSettings.MEMORY_MB.key(), Integer.toString(1024 * gigabytes));
    own.put(NodeSettings.VCORES.key(), Integer.toString(gigabytes));
    own.put(ContainerSettings.RUN_AS_SUBMITTER.key(), "false");
    NodeManager node =
        NodeManager.start(Config.load(folder.resolve("conf"), own), KEYS, Clock.systemUTC());
    opened.push(node);
    node.awaitRegistered(Duration.ofSeconds(60));
    return node;
  }

  HttpCaller http() {
    return new HttpCaller(
        "ResourceManager", manager.httpAddress().toString(), KEYS.clusterCredential());
  }

  ApplicationSubmissionContext unmanaged() throws Exception {
    ApplicationSubmissionContext context = managed("true");
    context.setUnmanagedAM(true);
    return context;
  }

  ApplicationSubmissionContext managed(String command) throws Exception {
    ApplicationSubmissionContext context =
        yarn.createApplication().getApplicationSubmissionContext();
    context.setResource(GIGABYTE);
    context.setAMContainerSpec(
        ContainerLaunchContext.newInstance(null, null, List.of(command), null, null, null));
    return context;
  }

  /** Submits it, and connects as its unmanaged master, which has yet to register. */
  Master submit(ApplicationSubmissionContext context) throws Exception {
    ApplicationId id = yarn.submitApplication(context);
    return new Master(ApplicationAttemptId.newInstance(id, 1), yarn.getAMRMToken(id));
  }

  Master master(String queue) throws Exception {
    ApplicationSubmissionContext context = unmanaged();
    context.setQueue(queue);
    Master master = submit(context);
    master.register();
    return master;
  }

  /** Hadoop's client library, as the master of a new unmanaged application. */
  AMRMClient<AMRMClient.ContainerRequest> library(ApplicationId id) throws Exception {
    AMRMClient<AMRMClient.ContainerRequest> client = AMRMClient.createAMRMClient();
    client.setNMTokenCache(new NMTokenCache());
    as(
        ApplicationAttemptId.newInstance(id, 1).toString(),
        yarn.getAMRMToken(id),
        () -> {
          client.init(conf);
          client.start();
          return client.registerApplicationMaster("127.0.0.1", -1, "");
        });
    opened.push(client);
    return client;
  }

  <T> T connect(String user, Token<?> token, Class<T> protocol) throws Exception {
    T proxy = as(user, token, () -> ClientRMProxy.createRMProxy(conf, protocol));
    opened.push(() -> RPC.stopProxy(proxy));
    return proxy;
  }

  <T> T as(String name, Token<?> token, PrivilegedExceptionAction<T> work) throws Exception {
    UserGroupInformation user = UserGroupInformation.createRemoteUser(name);
    if (token != null) {
      user.addToken(token);
    }
    return user.doAs(work);
  }

  @BeforeAll
  static void requireOldJdk() {
    assumeTrue(Runtime.version().feature() <= 22, "Hadoop 3.4's classes fail on later JDKs");
  }

  @AfterEach
  void stop() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  private static Map<String, String> pairs(String... settings) {
    Map<String, String> pairs = new HashMap<>();
    for (String setting : settings) {
      pairs.put(setting.split("=", 2)[0], setting.split("=", 2)[1]);
    }
    return pairs;
  }
}
