package dev.heddle.cli;

import static dev.heddle.cli.Sandbox.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.client.ClusterClient;
import dev.heddle.client.MasterClient;
import dev.heddle.client.MasterListener;
import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.nodemanager.NodeManager;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.ResourceRequest;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.SubmissionJson;
import dev.heddle.resourcemanager.ResourceManager;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Real daemons in this process, on real sockets, which the sandbox's commands can reach. */
final class LocalCluster implements AutoCloseable {
  static final Resource GIGABYTE = Resource.of(1024, 1);
  private static final Map<String, String> OVERRIDES =
      Map.of(
          "yarn.resourcemanager.webapp.address",
          "127.0.0.1:0",
          ClusterSettings.RM_AERON_ADDRESS.key(),
          "127.0.0.1:0",
          "heddle.resourcemanager.relay.address",
          "127.0.0.1:0",
          // So that no node turns suspect on a busy machine.
          ClusterSettings.NM_HEARTBEAT_INTERVAL.key(),
          "30000");

  final Path conf;
  ResourceManager manager;
  ClusterClient client;
  HttpCaller http;

  private final Path folder;
  private final ClusterKeys keys = ClusterAccess.keys(Config.defaults());
  private final Map<String, String> settings = new TreeMap<>();
  private final Map<NodeManager, Config> nodes = new HashMap<>();
  private final List<Master> masters = new ArrayList<>();
  private int nodesStarted;

  /** An unmanaged ApplicationMaster, and all that it has heard. */
  static final class Master implements MasterListener {
    final ApplicationId id;
    final MasterClient client;
    final List<Container> granted = new CopyOnWriteArrayList<>();
    final List<ContainerStatus> completed = new CopyOnWriteArrayList<>();
    final List<ContainerId> warned = new CopyOnWriteArrayList<>();
    final List<ContainerId> reprieved = new CopyOnWriteArrayList<>();
    final Map<ContainerId, Resource> sizes = new ConcurrentHashMap<>();
    final CompletableFuture<Void> ended;

    Master(ClusterClient cluster, ApplicationId id) throws InterruptedException {
      this.id = id;
      client = MasterClient.unmanaged(cluster, id);
      client.register();
      ended = client.listen(this);
    }

    List<Container> obtain(ResourceRequest... requests) {
      int before = granted.size();
      client.request(requests);
      soon().until(() -> granted.size() == before + requests[requests.length - 1].count());
      return List.copyOf(granted).subList(before, granted.size());
    }

    @Override
    public void onGranted(List<Container> containers) {
      granted.addAll(containers);
    }

    @Override
    public void onCompleted(List<ContainerStatus> statuses) {
      completed.addAll(statuses);
    }

    @Override
    public void onPreemptionWarnings(List<ContainerId> containers) {
      warned.addAll(containers);
    }

    @Override
    public void onReprieves(List<ContainerId> containers) {
      reprieved.addAll(containers);
    }

    @Override
    public void onResized(Map<ContainerId, Resource> resized) {
      sizes.putAll(resized);
    }
  }

  LocalCluster(Sandbox box) throws IOException {
    folder = box.cluster;
    conf = Files.createDirectories(Path.of(box.conf));
  }

  /** Each setting is {@code key=value}. */
  void start(String... initial) {
    set(initial);
    manager = ResourceManager.start(Config.load(conf, OVERRIDES), keys);
    set("yarn.resourcemanager.webapp.address=" + manager.httpAddress());
    client = ClusterClient.of(conf);
    http = ClusterAccess.of(manager.httpAddress().toString(), keys).resourceManager();
  }

  /** Changes the files, which the daemons do not notice by themselves. */
  void set(String... changes) {
    settings.putAll(pairs(changes));
    Config.defaults().with(settings).writeTo(conf);
  }

  NodeManager addNode(int memoryMb, String... more) throws InterruptedException {
    Map<String, String> own =
        new HashMap<>(
            Map.of(
                "hadoop.tmp.dir",
                folder.resolve("node-" + ++nodesStarted).toString(),
                ClusterSettings.RM_AERON_ADDRESS.key(),
                manager.nodeAddress().toString(),
                "yarn.nodemanager.webapp.address",
                "127.0.0.1:0",
                "yarn.nodemanager.resource.memory-mb",
                Integer.toString(memoryMb),
                "yarn.nodemanager.resource.cpu-vcores",
                "16"));
    own.putAll(pairs(more));
    return startNode(Config.load(conf, own));
  }

  void restart(NodeManager node) throws InterruptedException {
    node.close();
    startNode(
        nodes.remove(node).with(Map.of("yarn.nodemanager.webapp.address", node.id().toString())));
  }

  Submission.Builder application() {
    return Submission.builder(client.createApplication().id());
  }

  ApplicationId submit(Submission.Builder builder) {
    Submission submission = builder.build();
    client.submit(submission);
    return submission.id();
  }

  ApplicationId submitAs(String user, Submission.Builder builder) {
    Submission submission = builder.build();
    http.post(
        ClusterAccess.APPS + "?user.name=" + user,
        SubmissionJson.write(submission),
        answer -> answer);
    return submission.id();
  }

  Master master(String queue) throws InterruptedException {
    Master master = new Master(client, submit(application().queue(queue).unmanaged(true)));
    masters.add(master);
    return master;
  }

  JsonObject refresh() {
    return http.post("/ws/v1/cluster/queues/refresh", new JsonObject(), answer -> answer);
  }

  void awaitWhy(ApplicationId id, String... words) {
    soon().untilAsserted(() -> assertThat(client.why(id)).contains(words));
  }

  @Override
  public void close() {
    masters.forEach(master -> master.client.close());
    nodes.keySet().forEach(NodeManager::close);
    if (manager != null) {
      manager.close();
    }
  }

  private NodeManager startNode(Config config) throws InterruptedException {
    NodeManager node = NodeManager.start(config, keys, Clock.systemUTC());
    nodes.put(node, config);
    node.awaitRegistered(Duration.ofSeconds(60));
    return node;
  }

  private static Map<String, String> pairs(String... settings) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String setting : settings) {
      pairs.put(setting.split("=", 2)[0], setting.split("=", 2)[1]);
    }
    return pairs;
  }
}
