package dev.heddle.hadoop.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.client.ClusterClient;
import dev.heddle.client.MasterClient;
import dev.heddle.config.Config;
import dev.heddle.config.ContainerSettings;
import dev.heddle.config.HadoopSettings;
import dev.heddle.hadoop.NodeTokens;
import dev.heddle.hadoop.Records;
import dev.heddle.hadoop.StockHadoop;
import dev.heddle.nodemanager.NodeManager;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.ResourceRequest;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.protocol.internal.TokenSigner;
import dev.heddle.resourcemanager.ResourceManager;
import java.io.IOException;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.PrivilegedAction;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerStatusesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersResponse;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.util.ConverterUtils;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.io.TempDir;

/**
 * A real ResourceManager and a node with the gateway, called by Hadoop's own RPC client. Grants are
 * real, and are signed again here so that a test can bend them.
 */
@NodeFixture.NeedsHadoop
abstract class NodeFixture {
  @Inherited
  @Retention(RetentionPolicy.RUNTIME)
  @EnabledForJreRange(maxVersion = StockHadoop.NEWEST_JDK)
  @interface NeedsHadoop {}

  static final ClusterKeys KEYS = ClusterKeys.of("the tests' own secret".getBytes(UTF_8));
  static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final String ANY_PORT = "127.0.0.1:0";

  @TempDir Path folder;
  final Map<String, String> settings = new HashMap<>();
  final List<AutoCloseable> opened = new ArrayList<>();
  String user = "etl";
  ResourceManager manager;
  NodeManager node;
  NodeId nodeId;
  ClusterClient cluster;
  ApplicationId application;
  MasterClient master;
  ContainerManagementProtocol rpc;

  @BeforeAll
  static void bePatient() {
    Awaitility.setDefaultTimeout(PATIENCE);
    Awaitility.setDefaultPollInterval(Duration.ofMillis(20));
  }

  void startCluster() throws InterruptedException {
    settings.put("hadoop.tmp.dir", folder.toString());
    settings.put("yarn.resourcemanager.webapp.address", ANY_PORT);
    settings.put("heddle.resourcemanager.relay.address", ANY_PORT);
    settings.put("yarn.nodemanager.webapp.address", ANY_PORT);
    settings.put("yarn.scheduler.minimum-allocation-mb", "1");
    settings.put("yarn.nodemanager.resource.memory-mb", "8192");
    settings.put("yarn.nodemanager.resource.cpu-vcores", "32");
    settings.put("yarn.nodemanager.disk-health-checker.enable", "false");
    settings.put(ContainerSettings.RUN_AS_SUBMITTER.key(), "false");
    manager = ResourceManager.startInProcess(Config.defaults().with(settings), KEYS);
    opened.add(manager);
    settings.put("yarn.resourcemanager.webapp.address", manager.httpAddress().toString());
    settings.put(HadoopSettings.ENABLED.key(), "true");
    startNode();
    opened.add(() -> node.close());
    cluster = ClusterClient.of(manager.httpAddress().toString(), KEYS.clusterCredential(1).text());
    application = cluster.createApplication().id();
    cluster.submit(Submission.builder(application).unmanaged(true).build());
    master = MasterClient.unmanaged(cluster, application);
    opened.add(master);
    master.register();
    rpc = connect(KEYS, new AttemptId(application, 1), nodeId);
  }

  void startNode() throws InterruptedException {
    Config config = Config.defaults().with(settings);
    node = NodeManager.startInProcess(config, KEYS, Clock.systemUTC(), manager.hub());
    node.awaitRegistered(PATIENCE);
    nodeId = NodeId.newInstance(node.id().host(), node.id().port());
    settings.put("yarn.nodemanager.webapp.address", node.id().toString());
  }

  @AfterEach
  void closeAll() throws Exception {
    for (int i = opened.size() - 1; i >= 0; i--) {
      opened.get(i).close();
    }
  }

  /** Dials the node's id, with an NM token that those keys made for that attempt and node. */
  ContainerManagementProtocol connect(ClusterKeys keys, AttemptId attempt, NodeId tokenNode) {
    InetSocketAddress address = new InetSocketAddress(nodeId.getHost(), nodeId.getPort());
    UserGroupInformation caller = UserGroupInformation.createRemoteUser(attempt.toString());
    if (keys != null) {
      Token token = new NodeTokens(keys).nodeToken(attempt, tokenNode, user).getToken();
      caller.addToken(ConverterUtils.convertFromYarn(token, address));
    }
    Configuration conf = new Configuration();
    YarnRPC factory = YarnRPC.create(conf);
    Object proxy =
        caller.doAs(
            (PrivilegedAction<Object>)
                () -> factory.getProxy(ContainerManagementProtocol.class, address, conf));
    opened.add(() -> factory.stopProxy(proxy, conf));
    return (ContainerManagementProtocol) proxy;
  }

  Container obtain() throws InterruptedException {
    master.request(ResourceRequest.of(Resource.of(256, 1), 1));
    for (int tries = 0; tries < 20; tries++) {
      for (Container granted : master.allocate(PATIENCE).granted()) {
        return granted;
      }
    }
    throw new AssertionError("no container was granted");
  }

  Token token(Container container) {
    return token(KEYS, container, 256, Duration.ofMinutes(10));
  }

  Token token(ClusterKeys keys, Container container, long memoryMb, Duration life) {
    long expiry = System.currentTimeMillis() + life.toMillis();
    ContainerToken grant =
        new ContainerToken(
            container.id(), container.nodeId(), user, 0, 0, List.of(memoryMb, 1L), false, expiry);
    ContainerTokenIdentifier identifier =
        new ContainerTokenIdentifier(
            Records.hadoop(container.id()),
            nodeId.toString(),
            user,
            Records.hadoop(Resource.of(memoryMb, 1)),
            expiry,
            1,
            0,
            Priority.newInstance(0),
            0);
    return new NodeTokens(keys).containerToken(identifier, new TokenSigner(keys, 1).sign(grant));
  }

  static ContainerLaunchContext launch(String command) {
    return ContainerLaunchContext.newInstance(null, null, List.of(command), null, null, null);
  }

  static StartContainersResponse start(
      ContainerManagementProtocol rpc, Token token, ContainerLaunchContext launch)
      throws Exception {
    return rpc.startContainers(
        StartContainersRequest.newInstance(
            List.of(StartContainerRequest.newInstance(launch, token))));
  }

  ContainerId start(ContainerLaunchContext launch) throws Exception {
    StartContainersResponse response = start(rpc, token(obtain()), launch);
    assertThat(response.getFailedRequests()).isEmpty();
    return response.getSuccessfullyStartedContainers().get(0);
  }

  ContainerStatus status(ContainerId id) throws Exception {
    return rpc.getContainerStatuses(GetContainerStatusesRequest.newInstance(List.of(id)))
        .getContainerStatuses()
        .get(0);
  }

  ContainerStatus end(ContainerId id) {
    return await().until(() -> status(id), status -> status.getState() == ContainerState.COMPLETE);
  }

  /** With no credential, as Hadoop's clients call. */
  HttpResponse<String> get(String path) throws IOException, InterruptedException {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(URI.create("http://" + nodeId + path)).build(),
            HttpResponse.BodyHandlers.ofString());
  }

  String stdout(ContainerId id) throws IOException, InterruptedException {
    return get("/ws/v1/node/containers/" + id + "/logs/stdout")
        .body()
        .replaceAll("(?s)^.*?LogContents:\n|End of LogType.*", "");
  }
}
