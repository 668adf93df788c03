package dev.heddle.resourcemanager;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.ConfigException;
import dev.heddle.config.LoadedPolicy;
import dev.heddle.config.NodeLabel;
import dev.heddle.config.PlacementSettings;
import dev.heddle.config.SchedulerSettings;
import dev.heddle.config.SecuritySettings;
import dev.heddle.config.Setting;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.runtime.Pools;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the configuration again, on a thread of its own, and applies all of it or none. */
final class Refresher implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Refresher.class);
  private static final int MOST_WAITING = 8;
  private static final Set<Setting<?>> LIVE =
      Set.of(
          SchedulerSettings.POLICY,
          ClusterSettings.PLUGINS_DIR,
          SecuritySettings.ACLS,
          SecuritySettings.ADMINISTRATORS,
          PlacementSettings.CLUSTER_LABELS,
          PlacementSettings.TOPOLOGY_SCRIPT,
          PlacementSettings.TOPOLOGY_SCRIPT_ARGUMENTS,
          PlacementSettings.TOPOLOGY_TABLE,
          PlacementSettings.TOPOLOGY_MAPPING,
          PlacementSettings.STATIC_GROUPS,
          PlacementSettings.GROUPS_CACHE_SECONDS,
          PlacementSettings.LOOKUP_TIMEOUT);

  /** The keys are those whose values now differ from the ones that the daemon started with. */
  record Result(String policy, List<String> warnings, List<String> keysNeedingRestart) {}

  private final ThreadPoolExecutor thread = Pools.bounded("rm-refresh", 1, MOST_WAITING);
  private final Config started;
  private final ResourceTypes types;
  private final Commands commands;
  private final SchedulerAgent agent;
  private final Groups groups;
  private final Racks racks;

  Refresher(
      Config started,
      ResourceTypes types,
      Commands commands,
      SchedulerAgent agent,
      Groups groups,
      Racks racks) {
    this.started = started;
    this.types = types;
    this.commands = commands;
    this.agent = agent;
    this.groups = groups;
    this.racks = racks;
  }

  CompletableFuture<Result> refresh() {
    try {
      return CompletableFuture.supplyAsync(this::applyOrRefuse, thread);
    } catch (RejectedExecutionException e) {
      throw new HeddleException(
          Kind.UNAVAILABLE, MOST_WAITING + " refreshes are waiting already; try again shortly", e);
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }

  private Result applyOrRefuse() {
    try {
      return apply(started.reload());
    } catch (ConfigException e) {
      throw refusal(Kind.INVALID, e);
    } catch (CompletionException e) {
      throw e.getCause() instanceof HeddleException cause ? refusal(cause.kind(), cause) : e;
    }
  }

  private Result apply(Config config) {
    config.check();
    Settings.from(config);
    LoadedPolicy policy = LoadedPolicy.from(config);
    ResourceTypes next = ResourceTypes.of(policy.resources());
    if (!next.names().equals(types.names())) {
      throw config.invalid(
          SchedulerSettings.RESOURCE_TYPES.key(), "can change only with a restart");
    }
    List<String> warnings = new ArrayList<>(policy.warnings());
    Topology topology = new Topology(config, warnings);
    warnings.addAll(config.warnings());
    List<NodeLabel> labels = config.get(PlacementSettings.CLUSTER_LABELS);
    List<String> restart = new ArrayList<>(config.keysChangedSince(started));
    LIVE.forEach(setting -> restart.remove(setting.key()));
    if (restart.isEmpty() && !next.all().equals(types.all())) {
      warnings.add(
          "containers are rounded as under the first policy until the ResourceManager restarts");
    }
    warnings.addAll(
        commands
            .call(() -> CompletableFuture.completedFuture(agent.refresh(policy, labels)))
            .join());
    groups.configure(config);
    agent.steering.rules = AccessRules.of(config);
    racks.use(topology);
    log.info("The queues are refreshed, under the {} policy", policy.name());
    warnings.forEach(warning -> log.warn("{}", warning));
    if (!restart.isEmpty()) {
      log.warn("These changes need a restart: {}", restart);
    }
    return new Result(policy.name(), warnings, restart);
  }

  private static HeddleException refusal(Kind kind, RuntimeException cause) {
    log.warn("A refresh is refused: {}", cause.getMessage());
    return new HeddleException(kind, "nothing has changed: " + cause.getMessage(), cause);
  }
}
