package dev.heddle.resourcemanager;

import dev.heddle.config.Address;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.ConfigException;
import dev.heddle.config.HadoopJars;
import dev.heddle.config.HadoopSettings;
import dev.heddle.config.LoadedPolicy;
import dev.heddle.config.PlacementSettings;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.runtime.AgentThread;
import dev.heddle.runtime.Halt;
import dev.heddle.runtime.HttpService;
import dev.heddle.runtime.Router;
import dev.heddle.runtime.StartException;
import dev.heddle.runtime.metrics.Monitoring;
import dev.heddle.transport.Hub;
import dev.heddle.transport.store.Term;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running ResourceManager. Its threads are daemons, and a bug in one halts the process. */
public final class ResourceManager implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(ResourceManager.class);

  private static final Duration EPOCH_PATIENCE = Duration.ofSeconds(10);

  /** In the order of closing. */
  private final Deque<Runnable> parts;

  private final Doors doors;
  private final Address httpAddress;
  private final List<String> warnings;

  private ResourceManager(
      Config config,
      ClusterKeys keys,
      boolean inProcess,
      MeteredLedger ledger,
      Deque<Runnable> parts) {
    this.parts = parts;
    Settings settings = Settings.from(config);
    // Aeron and Jetty each take a while to load, so they do it side by side.
    CompletableFuture<Doors> opening =
        CompletableFuture.supplyAsync(
            () -> Doors.open(config, keys, inProcess),
            task -> Halt.threads("rm-start").newThread(task).start());
    parts.push(
        () -> opening.thenAccept(open -> open.hub().close()).exceptionally(e -> null).join());
    LoadedPolicy policy = LoadedPolicy.from(config);
    List<String> found = new ArrayList<>(policy.warnings());
    found.addAll(config.warnings());
    Topology topology = new Topology(config, found);
    HttpService http = HttpService.bind("rm-http", config, ClusterSettings.RM_HTTP_ADDRESS, keys);
    parts.push(http::close);
    httpAddress = http.address();
    doors = join(opening);

    History history = ledger.history();
    Cluster cluster = new Cluster(history.cluster, keys, ResourceTypes.of(policy.resources()));
    beginEpoch(cluster, ledger);
    ScheduledThreadPoolExecutor replies =
        new ScheduledThreadPoolExecutor(1, Halt.threads("rm-replies"));
    replies.setRemoveOnCancelPolicy(true);
    parts.push(replies::shutdownNow);
    ReadModel model =
        new ReadModel(cluster, settings, doors.advertisedToNodes(), ReadModel.HISTORY_BYTES);
    parts.push(model.archive::close);
    Feed feed = new Feed(model, settings.types().count(), Feed.CAPACITY);
    parts.push(AgentThread.start("rm-readers", feed)::close);
    Commands commands = new Commands(Commands.CAPACITY, doors.hub()::wakeup, replies);
    Gateway gateway = HadoopJars.load(config, Gateway.class).orElse(null);
    MasterLauncher launcher = new MasterLauncher(cluster, commands, gateway);
    parts.push(launcher::close);
    Groups groups = new Groups(config);
    parts.push(groups::close);
    Racks racks = new Racks(topology, commands, replies);
    parts.push(racks::close);
    Watchdog watchdog = new Watchdog(config.get(PlacementSettings.POLICY_TIMEOUT));
    watchdog.start();
    parts.push(watchdog::close);
    SchedulerAgent agent =
        new SchedulerAgent(
            cluster,
            settings,
            policy,
            doors.hub(),
            ledger,
            commands,
            feed,
            launcher,
            racks,
            watchdog);
    agent.steering.rules = AccessRules.of(config);
    agent.steering.declare(config.get(PlacementSettings.CLUSTER_LABELS), found);
    agent.restore(history);
    warnings = List.copyOf(found);
    parts.push(AgentThread.start("rm-scheduler", agent)::close);

    Refresher refresher = new Refresher(config, cluster.types, commands, agent, groups, racks);
    parts.push(refresher::close);
    ClusterService service = new ClusterService(cluster, commands, agent, groups, feed, replies);
    SchedulingService scheduling =
        new SchedulingService(cluster, commands, agent, feed, groups, refresher);
    FileRoutes files = new FileRoutes(config, cluster, service);
    parts.push(files::close);
    if (gateway != null) {
      GatewayAccess access =
          new GatewayAccess(cluster, commands, agent, service, scheduling, groups, httpAddress);
      parts.push(HadoopJars.within(gateway, () -> gateway.serve(access, config, keys)));
    }
    WebProxy proxy = new WebProxy(service);
    parts.push(proxy::close);
    RouteGuard guard = new RouteGuard(cluster, service, files::ownerOfLogs);
    Router routes =
        guard.addTo(new RestRoutes(cluster, doors, service, scheduling, guard).router());
    // The cluster of a single job has nobody to show itself to, and starts faster without.
    if (!inProcess) {
      WebConsole console = new WebConsole(cluster, feed, service, scheduling, guard, files.logs);
      parts.push(console::close);
      console.addTo(routes);
    }
    ScrapeTargets.addTo(routes, service::nodes);
    new Monitoring(new ManagerMetrics(config, cluster, agent, ledger, commands, feed, doors.hub()))
        .addTo(routes);
    http.serve(
        proxy.addTo(files.addTo(routes)).trustUserNames(config.get(HadoopSettings.ENABLED)),
        config.get(ClusterSettings.RM_HOSTNAME));
    // Once more, so that no call is taken while the parts behind it close.
    parts.push(http::close);
    log.info(
        "ResourceManager started with the {} policy: HTTP at {}, nodes at {}, relay at {}",
        policy.name(),
        httpAddress,
        Objects.toString(doors.nodes(), "(this process)"),
        doors.relay());
  }

  /**
   * Starts one that nodes reach over UDP, and returns once it serves. Any port may be 0.
   *
   * @throws ConfigException if a setting is wrong
   * @throws StartException if an address cannot be bound
   */
  public static ResourceManager start(Config config, ClusterKeys keys) {
    return start(config, keys, false, new MemoryLedger());
  }

  /** Like {@link #start(Config, ClusterKeys)}, but takes over from what the store holds. */
  public static ResourceManager start(Config config, ClusterKeys keys, Term term) {
    return start(
        config,
        keys,
        false,
        new StoredLedger(term, config.get(ClusterSettings.MAX_COMPLETED_APPLICATIONS)));
  }

  /** Starts one whose nodes are in this process, and reach it through {@link #hub}. */
  public static ResourceManager startInProcess(Config config, ClusterKeys keys) {
    return start(config, keys, true, new MemoryLedger());
  }

  static ResourceManager start(Config config, ClusterKeys keys, boolean inProcess, Ledger ledger) {
    Deque<Runnable> parts = new ArrayDeque<>();
    try {
      return new ResourceManager(config, keys, inProcess, new MeteredLedger(ledger), parts);
    } catch (RuntimeException e) {
      parts.forEach(Runnable::run);
      throw e;
    }
  }

  public Address httpAddress() {
    return httpAddress;
  }

  /** Where nodes connect. One that was started in process has no such address, and throws. */
  public Address nodeAddress() {
    Address address = doors.nodes();
    if (address == null) {
      throw new IllegalStateException("this ResourceManager's nodes are in its own process");
    }
    return address;
  }

  /** Where unmanaged ApplicationMasters connect. */
  public Address relayAddress() {
    return doors.relay();
  }

  /** Only for {@code Uplink.inProcess}. */
  public Hub hub() {
    return doors.hub();
  }

  /** What the caller should tell the user about the settings. */
  public List<String> warnings() {
    return warnings;
  }

  /** Stops serving, and frees every port. Containers are left to their nodes. */
  @Override
  public synchronized void close() {
    while (!parts.isEmpty()) {
      parts.pop().run();
    }
  }

  /** Nothing may be said in an epoch that a later ResourceManager could number the same. */
  private static void beginEpoch(Cluster cluster, Ledger ledger) {
    cluster.reserveIds(ledger);
    long deadline = System.nanoTime() + EPOCH_PATIENCE.toNanos();
    for (ledger.poll(); !cluster.hasBegun(); ledger.poll()) {
      if (System.nanoTime() - deadline > 0) {
        throw new StartException(
            "the ledger did not commit a new epoch within " + EPOCH_PATIENCE.toSeconds() + " s");
      }
      LockSupport.parkNanos(200_000);
    }
  }

  private static Doors join(CompletableFuture<Doors> opening) {
    try {
      return opening.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
