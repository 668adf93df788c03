package dev.heddle.resourcemanager;

import dev.heddle.config.Address;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.ConfigException;
import dev.heddle.config.LoadedPolicy;
import dev.heddle.config.Setting;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.runtime.BindRule;
import dev.heddle.runtime.StartException;
import dev.heddle.transport.store.ReplicatedStore;
import dev.heddle.transport.store.StoreException;
import dev.heddle.transport.store.Term;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What {@code heddle rm} runs: a member of the store, a {@link ResourceManager} for as long as that
 * member leads, and a {@link Standby} otherwise.
 */
public final class ResourceManagerDaemon implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(ResourceManagerDaemon.class);

  private final Membership membership;
  private final ClusterKeys keys;
  private final List<Address> httpAddresses;
  private final CompletableFuture<RuntimeException> failure = new CompletableFuture<>();
  private final ReplicatedStore store;

  // Guarded by this.
  private Config config;
  private @Nullable ResourceManager active;
  private @Nullable Standby standby;
  private boolean started;
  private boolean closed;

  /**
   * Returns before it serves, which is when it has read its state and, if it is one of three, been
   * elected.
   *
   * @throws ConfigException if a setting is wrong
   * @throws StartException if the state folder or an address cannot be used
   */
  public ResourceManagerDaemon(Config shared, ClusterKeys keys) {
    this.keys = keys;
    membership = Membership.of(shared);
    config = membership.config();
    httpAddresses = Membership.advertised(shared, ClusterSettings.RM_HTTP_ADDRESS);
    checkSettings();
    synchronized (this) {
      try {
        store = ReplicatedStore.open(membership.storeOptions(keys), new Changes());
      } catch (StoreException e) {
        throw refusal(e);
      }
      if (!membership.isAlone()) {
        attempt(this::standByAtStart);
      }
    }
  }

  /** Its own address, with the port as configured. */
  public static Address httpAddress(Config shared) {
    return Membership.of(shared).config().get(ClusterSettings.RM_HTTP_ADDRESS);
  }

  /** Blocks for as long as it runs, and returns why it cannot go on. */
  public RuntimeException awaitFailure() {
    return failure.join();
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      stopServing();
    }
    store.close();
  }

  /** Before any file is made. */
  private void checkSettings() {
    Settings.from(config);
    for (Setting<Address> setting :
        List.of(
            ClusterSettings.RM_HTTP_ADDRESS,
            ClusterSettings.RM_AERON_ADDRESS,
            ClusterSettings.RM_RELAY_ADDRESS)) {
      BindRule.resolve(config, setting, keys);
    }
  }

  private void standByAtStart() {
    standBy(-1);
    Rehearsal.run(config, keys);
  }

  private void lead(Term term) {
    if (started || !membership.isAlone()) {
      // The queues may have been refreshed since the files were read.
      config = reloaded();
    }
    stopServing();
    try {
      active = ResourceManager.start(config, keys, term);
      started = true;
      active.warnings().forEach(warning -> log.warn("{}", warning));
    } catch (RuntimeException e) {
      if (term.isLeading()) {
        throw e;
      }
      log.warn("Lost the lead while taking over: {}", e.getMessage());
      store.standDown();
    }
  }

  private Config reloaded() {
    try {
      Config latest = config.reload();
      latest.check();
      LoadedPolicy.from(latest);
      return latest;
    } catch (ConfigException e) {
      log.warn("Keeping the settings that were read before: {}", e.getMessage());
      return config;
    }
  }

  private void standBy(int leader) {
    if (active != null) {
      log.warn("No longer the active ResourceManager");
      stopServing();
    }
    if (membership.isAlone()) {
      return;
    }
    if (standby == null) {
      standby = new Standby(config, keys);
    }
    standby.follow(leader < 0 ? null : httpAddresses.get(leader));
    log.info("Standing by; {} is active", leader < 0 ? "none" : membership.ids().get(leader));
  }

  private void stopServing() {
    if (active != null) {
      active.close();
      active = null;
    }
    if (standby != null) {
      standby.close();
      standby = null;
    }
  }

  private synchronized void attempt(Runnable change) {
    try {
      if (!closed && !failure.isDone()) {
        change.run();
      }
    } catch (RuntimeException e) {
      failure.complete(e);
    }
  }

  private static StartException refusal(StoreException cause) {
    return new StartException(String.valueOf(cause.getMessage()), cause);
  }

  private final class Changes implements ReplicatedStore.Listener {
    @Override
    public void onLeading(Term term) {
      attempt(() -> lead(term));
    }

    @Override
    public void onFollowing(int leader) {
      attempt(() -> standBy(leader));
    }

    @Override
    public void onFailure(StoreException cause) {
      failure.complete(refusal(cause));
    }
  }
}
