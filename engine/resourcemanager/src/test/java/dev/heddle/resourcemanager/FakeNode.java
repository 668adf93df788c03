package dev.heddle.resourcemanager;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.config.NodeSettings;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.ContainerEnvironment;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.NodeJson;
import dev.heddle.protocol.internal.SubmissionJson;
import dev.heddle.runtime.AgentThread;
import dev.heddle.runtime.Call;
import dev.heddle.runtime.HttpService;
import dev.heddle.runtime.Reply;
import dev.heddle.runtime.Router;
import dev.heddle.runtime.Router.Access;
import dev.heddle.transport.SenderId;
import dev.heddle.transport.SenderKey;
import dev.heddle.transport.Uplink;
import dev.heddle.transport.wire.ContainerFinishedEncoder;
import dev.heddle.transport.wire.ContainerStartedEncoder;
import dev.heddle.transport.wire.Flag;
import dev.heddle.transport.wire.HeartbeatEncoder;
import dev.heddle.transport.wire.NodeRegisteredDecoder;
import dev.heddle.transport.wire.RegisterNodeEncoder;
import dev.heddle.transport.wire.StopContainerDecoder;
import dev.heddle.transport.wire.UnregisterNodeEncoder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.sbe.MessageEncoderFlyweight;

/** A node with a real link, relay and HTTP port, which runs nothing and says what it is told to. */
final class FakeNode implements AgentThread.Agent, AutoCloseable {
  /** A container of 1024 MB. It has an exit status once it has ended. */
  @SuppressWarnings("ArrayRecordComponent")
  record Listed(ContainerId id, byte[] token, Integer exitStatus) {
    Listed endedWith(int status) {
      return new Listed(id, token, status);
    }
  }

  @SuppressWarnings("ArrayRecordComponent")
  record Launch(ContainerToken token, byte[] tokenBytes, LaunchContext context, AttemptId caller) {
    ContainerId id() {
      return token.containerId();
    }

    Credential credential() {
      byte[] text = context.secretFiles().get(ContainerEnvironment.CREDENTIAL_FILE_NAME);
      return Credential.parse(new String(text, StandardCharsets.UTF_8));
    }
  }

  final NodeId id;
  final Inbox inbox = new Inbox();
  final BlockingQueue<Launch> launches = new LinkedBlockingQueue<>();
  volatile boolean beating;
  volatile HeddleException launchRefusal;

  private final TestCluster cluster;
  private final HttpService http;
  private final BlockingQueue<MessageEncoderFlyweight> outbox = new LinkedBlockingQueue<>();
  private Uplink uplink;
  private InetSocketAddress relay;
  private AgentThread thread;
  private long lastBeat;

  FakeNode(TestCluster cluster) {
    this.cluster = cluster;
    http = HttpService.bind("node", TestCluster.config(), NodeSettings.HTTP_ADDRESS, cluster.keys);
    http.serve(new Router().add("POST", NodeJson.START, Access.ATTEMPTS, this::start));
    id = new NodeId("127.0.0.1", http.address().port());
    connect();
  }

  private void connect() {
    SenderKey key =
        new SenderKey(SenderId.node(id.host(), id.port()), 1, cluster.keys.nodeLinkKey(1));
    uplink =
        cluster.inProcess
            ? Uplink.inProcess(cluster.rm.hub(), key)
            : Uplink.connect(cluster.rm.nodeAddress().resolve(), key);
    relay = uplink.openRelay(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    thread = AgentThread.start("fake-node", this);
  }

  /** Comes back at the same address, on a new link. */
  void restart() {
    beating = false;
    thread.close();
    connect();
  }

  void register(Map<String, Long> resources, ContainerId... running) {
    registerAs(id.host(), resources, running);
  }

  void registerAs(String host, Map<String, Long> resources, ContainerId... running) {
    sendRegister(
        host,
        resources,
        Arrays.stream(running).map(id -> new Listed(id, new byte[0], null)).toArray(Listed[]::new));
  }

  void registerWith(long memory, Listed... listed) {
    sendRegister(id.host(), Map.of("memory-mb", memory, "vcores", memory / 1024), listed);
  }

  /** Finds a new ResourceManager, and is taken in. */
  void returnWith(long memory, Listed... listed) {
    restart();
    registerWith(memory, listed);
    inbox.next(new NodeRegisteredDecoder());
  }

  FakeMaster connectMaster(Listed own) {
    return cluster.connectMaster(
        relay, cluster.keys.attemptCredential(ClusterKeys.FIRST_KEY_ID, own.id().attemptId()));
  }

  private void sendRegister(String host, Map<String, Long> resources, Listed... running) {
    RegisterNodeEncoder message = new RegisterNodeEncoder().wrap(buffer(), 0).httpPort(id.port());
    var amounts = message.resourcesCount(resources.size());
    resources.forEach((name, amount) -> amounts.next().amount(amount).name(name));
    var containers = message.containersCount(running.length);
    for (Listed container : running) {
      Inbox.write(container.id(), containers.next().containerId());
      containers
          .finished(container.exitStatus() == null ? Flag.NO : Flag.YES)
          .memoryMb(1024)
          .vcores(1);
      containers.exitStatus(Objects.requireNonNullElse(container.exitStatus(), 0));
      containers.putToken(container.token(), 0, container.token().length).diagnostics("");
    }
    send(message.host(host).label(""));
    beating = true;
  }

  void started(ContainerId container) {
    ContainerStartedEncoder message = new ContainerStartedEncoder().wrap(buffer(), 0);
    Inbox.write(container, message.containerId());
    send(message);
  }

  void finished(ContainerId container, int status, String diagnostics) {
    ContainerFinishedEncoder message = new ContainerFinishedEncoder().wrap(buffer(), 0);
    Inbox.write(container, message.containerId());
    send(message.exitStatus(status).diagnostics(diagnostics));
  }

  void unregister() {
    beating = false;
    send(new UnregisterNodeEncoder().wrap(buffer(), 0));
  }

  /** Takes the next stop order, and confirms it. */
  ContainerId obeyStop(int expectedStatus) {
    StopContainerDecoder order = inbox.next(new StopContainerDecoder());
    assertThat(order.exitStatus()).isEqualTo(expectedStatus);
    ContainerId container = Inbox.read(order.containerId());
    finished(container, order.exitStatus(), order.reason());
    return container;
  }

  Launch nextLaunch() {
    TestCluster.eventually(() -> assertThat(launches).isNotEmpty());
    return launches.remove();
  }

  /** Connects and registers the next master that is launched here, through this node's relay. */
  FakeMaster runMaster() {
    return nextLaunchedMaster().register();
  }

  FakeMaster nextLaunchedMaster() {
    Launch launch = nextLaunch();
    started(launch.id());
    return cluster.connectMaster(relay, launch.credential());
  }

  void closeHttp() {
    http.close();
  }

  private Reply start(Call call) {
    if (launchRefusal != null) {
      throw launchRefusal;
    }
    JsonObject item = call.body(json -> json.objects("containers").get(0));
    ContainerToken token = ContainerToken.verify(item.bytes("token"), cluster.keys);
    launches.add(
        new Launch(
            token,
            item.bytes("token"),
            SubmissionJson.readLaunch(item.object("launch")),
            call.attempt()));
    JsonObject status =
        JsonObject.of("id", token.containerId()).put("state", ContainerState.RUNNING);
    return Reply.json(JsonObject.of("containers", List.of(status)));
  }

  private void send(MessageEncoderFlyweight message) {
    outbox.add(message);
    wakeup();
  }

  static MutableDirectBuffer buffer() {
    return new ExpandableArrayBuffer();
  }

  @Override
  public int doWork() {
    int work = uplink.poll(inbox);
    boolean due = beating && System.nanoTime() - lastBeat > 20_000_000;
    for (; !outbox.isEmpty() && uplink.send(outbox.element()); work++) {
      outbox.remove();
    }
    if (due
        && uplink.send(
            new HeartbeatEncoder().wrap(buffer(), 0).clockMillis(System.currentTimeMillis()))) {
      lastBeat = System.nanoTime();
    }
    return work + uplink.flush();
  }

  @Override
  public void idle() {
    uplink.idle(20);
  }

  @Override
  public void wakeup() {
    uplink.wakeup();
  }

  @Override
  public void onClose() {
    uplink.close();
  }

  /** Goes without a word, like a process that is killed. */
  @Override
  public void close() {
    thread.close();
    http.close();
  }
}
