package dev.heddle.nodemanager;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.FileSettings;
import dev.heddle.config.HaSettings;
import dev.heddle.config.NodeSettings;
import dev.heddle.config.PlacementSettings;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.runtime.AgentThread;
import dev.heddle.runtime.BindRule;
import dev.heddle.runtime.HttpService;
import dev.heddle.runtime.Router;
import dev.heddle.runtime.StartException;
import dev.heddle.runtime.metrics.Monitoring;
import dev.heddle.transport.DriverFolder;
import dev.heddle.transport.Hub;
import dev.heddle.transport.SenderId;
import dev.heddle.transport.SenderKey;
import dev.heddle.transport.Uplink;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running NodeManager. Its threads are daemons, so the caller keeps the process alive. */
public final class NodeManager implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(NodeManager.class);

  /** How to close what has been opened, the latest first. */
  private final Deque<Runnable> closers;

  private final NodeId id;
  private final InetSocketAddress relayAddress;
  private final NodeWatch watch;
  private final NodeAgent agent;

  private NodeManager(
      Config config,
      ClusterKeys keys,
      Clock clock,
      Function<SenderKey, Uplink> connector,
      Deque<Runnable> closers) {
    this.closers = closers;
    OwnCgroups cgroups = OwnCgroups.read();
    Confinement confinement = Confinement.choose(config, cgroups);
    Accounts accounts = new Accounts(config, keys);
    MemoryRule rule = MemoryRule.of(config);
    String policing = accounts.description() + "; " + confinement.describe(rule);
    InetSocketAddress relay = BindRule.resolve(config, NodeSettings.RELAY_ADDRESS, keys);
    HttpService http = HttpService.bind("nm-http", config, NodeSettings.HTTP_ADDRESS, keys);
    closers.push(http::close);
    id = new NodeId(hostName(config), http.address().port());

    NodeFolders folders = NodeFolders.claim(config);
    closers.push(folders::close);
    if (accounts.changeUser()) {
      folders.admitUsers();
    }
    watch = new NodeWatch(config, folders, cgroups);
    closers.push(watch::close);
    Reaper reaper = new Reaper(config.get(NodeSettings.KILL_DELAY));
    closers.push(AgentThread.start("nm-reaper", reaper)::close);
    List<Leftovers.Survivor> survivors = Leftovers.recover(folders, reaper, id, keys);
    SpentIds spent =
        SpentIds.open(folders.spentIds(), config.get(ClusterSettings.CONTAINER_ALLOCATION_EXPIRY));
    closers.push(spent::close);

    HttpCaller resourceManager =
        HttpCaller.ofResourceManagers(
            HaSettings.httpAddresses(config), keys.clusterCredential(), Duration.ZERO);
    Viewers viewers = new Viewers(config, resourceManager);
    closers.push(viewers::close);
    LogReader logs = new LogReader(folders, config.get(FileSettings.LOG_FILE_MB));
    closers.push(logs::close);
    LogGatherer gatherer = new LogGatherer(config, folders, logs, resourceManager);
    closers.push(gatherer::close);
    GatewayHost gateway = new GatewayHost(config, keys, id, folders, logs, clock);
    closers.push(gateway::close);
    Janitor janitor =
        new Janitor(folders, gatherer, gateway, config.get(NodeSettings.LOG_RETAIN_SECONDS), clock);
    closers.push(janitor::close);
    AuxServices services = new AuxServices(config, folders.state().resolve("services"), gateway);
    closers.push(services::close);
    Provisions provisions =
        new Provisions(
            config,
            folders,
            services,
            accounts,
            resourceManager.waitingUpTo(config.get(HaSettings.MAX_WAIT)),
            janitor,
            gateway);
    closers.push(provisions::close);

    Uplink uplink =
        connector.apply(
            new SenderKey(SenderId.node(id.host(), id.port()), keys::signingId, keys::nodeLinkKey));
    closers.push(uplink::close);
    relayAddress =
        RelayPort.open(
            uplink,
            relay,
            folders.relayPort(),
            survivors.stream().anyMatch(survivor -> survivor.launch().token().master()));

    Environment environment =
        new Environment(id, relayAddress, config.get(NodeSettings.ENV_WHITELIST), System.getenv());
    environment.announcePlugins(config);
    Monitor monitor = new Monitor(config, rule, watch::processorsPerVcore);
    closers.push(monitor::close);
    Launcher launcher =
        new Launcher(config, folders, environment, accounts, confinement, watch, reaper, monitor);
    closers.push(launcher::close);
    Mailbox mailbox = new Mailbox(uplink::wakeup);
    ResourceManagerLink link =
        new ResourceManagerLink(
            uplink, id, policing, config.get(PlacementSettings.NODE_LABEL).orElse(""), clock);
    Containers containers =
        new Containers(
            mailbox,
            link,
            launcher,
            spent,
            janitor,
            logs,
            provisions,
            new EpochFence(folders.state().resolve("epoch")));
    containers.adopt(survivors, folders.applicationsWithFiles());
    agent = new NodeAgent(uplink, link, mailbox, containers, watch, monitor);
    watch.onChange(() -> mailbox.post(() -> {}));
    closers.push(AgentThread.start("nm-agent", agent)::close);
    closers.push(agent::stopContainersAndWait);

    NodeAccess access = new NodeAccess(id, keys, agent, mailbox, containers, monitor, services);
    gateway.serve(access, http);
    NodeRoutes routes = new NodeRoutes(access, logs, new YarnLogReplies(id, folders));
    NodeMetrics metrics =
        new NodeMetrics(config, agent, mailbox, containers, link, watch, monitor, uplink);
    Router router = new Monitoring(metrics).addTo(routes.router());
    http.serve(router.guard(viewers::check).trustUserNames(gateway.isOn()), id.host());
    log.info("NodeManager {} offers {}; {}", id, capacity(), policing);
  }

  /**
   * Starts a node that reaches the ResourceManager over the network. It returns without waiting for
   * that, and keeps trying for as long as the ResourceManager is away.
   *
   * @param clock the node's wall clock, which need not agree with the ResourceManager's
   * @throws StartException or a {@code ConfigException} or {@code TransportException}, with one
   *     line for the user and nothing left open
   */
  public static NodeManager start(Config config, ClusterKeys keys, Clock clock) {
    return open(config, keys, clock, key -> Uplinks.ofNode(config, key));
  }

  /** Like {@link #start}, but on the driver of an in-process hub, which must outlive the node. */
  public static NodeManager startInProcess(Config config, ClusterKeys keys, Clock clock, Hub hub) {
    return open(config, keys, clock, key -> Uplink.inProcess(hub, key));
  }

  /**
   * Kills the containers that a dead NodeManager with these settings left, and removes their
   * working folders and its shared memory. Starting a node adopts them instead.
   *
   * @return how many containers were left
   * @throws StartException if a NodeManager still runs on those folders
   */
  public static int cleanUp(Config config) {
    DriverFolder.sweep();
    if (!NodeFolders.wereUsed(config)) {
      return 0;
    }
    Reaper reaper = new Reaper(config.get(NodeSettings.KILL_DELAY));
    AgentThread thread = AgentThread.start("nm-reaper", reaper);
    try (thread;
        NodeFolders folders = NodeFolders.claim(config)) {
      return Leftovers.remove(folders, reaper, Clock.systemUTC());
    }
  }

  private static NodeManager open(
      Config config, ClusterKeys keys, Clock clock, Function<SenderKey, Uplink> connector) {
    Deque<Runnable> closers = new ArrayDeque<>();
    try {
      return new NodeManager(config, keys, clock, connector, closers);
    } catch (RuntimeException e) {
      closers.forEach(Runnable::run);
      throw e;
    }
  }

  /** The node's name, which is also its HTTP address. */
  public NodeId id() {
    return id;
  }

  public Resource capacity() {
    return watch.status().capacity();
  }

  /** Where ApplicationMasters on this machine reach the ResourceManager. */
  public InetSocketAddress relayAddress() {
    return relayAddress;
  }

  /**
   * Waits until the ResourceManager has first accepted the node.
   *
   * @throws StartException saying why it has not, after the timeout; the node keeps trying
   */
  public void awaitRegistered(Duration timeout) throws InterruptedException {
    agent.awaitRegistered(timeout);
  }

  /**
   * Kills the containers, leaves the cluster and removes the working folders. Only logs and the
   * list of spent ids stay on disk.
   */
  @Override
  public synchronized void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }

  private static String hostName(Config config) {
    String host =
        config.isSet(NodeSettings.HOSTNAME)
            ? config.get(NodeSettings.HOSTNAME)
            : config.get(NodeSettings.HTTP_ADDRESS).host();
    if (!host.equals("0.0.0.0") && !host.equals("::")) {
      return host;
    }
    try {
      return InetAddress.getLocalHost().getCanonicalHostName();
    } catch (UnknownHostException e) {
      throw new StartException(
          "this machine's own name does not resolve; set " + NodeSettings.HOSTNAME.key(), e);
    }
  }
}
