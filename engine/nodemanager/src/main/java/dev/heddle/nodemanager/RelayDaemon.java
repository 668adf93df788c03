package dev.heddle.nodemanager;

import dev.heddle.config.Address;
import dev.heddle.config.Config;
import dev.heddle.config.RelaySettings;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.runtime.AgentThread;
import dev.heddle.runtime.BindRule;
import dev.heddle.runtime.HttpService;
import dev.heddle.runtime.Router;
import dev.heddle.runtime.StartException;
import dev.heddle.runtime.metrics.Monitoring;
import dev.heddle.transport.SenderId;
import dev.heddle.transport.SenderKey;
import dev.heddle.transport.TransportException;
import dev.heddle.transport.Uplink;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What {@code heddle relay} runs: a node's link and relay, without the node. It keeps no state, and
 * uses its key only to be given an Aeron session and to learn whether the ResourceManager answers.
 */
public final class RelayDaemon implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(RelayDaemon.class);

  /** In the order of closing. */
  private final Deque<Runnable> parts = new ArrayDeque<>();

  private RelayDaemon() {}

  /**
   * Returns once it listens, and keeps trying for as long as the ResourceManager is away.
   *
   * @throws StartException or a {@code ConfigException}, with one line for the user
   */
  public static RelayDaemon start(Config config, ClusterKeys keys) {
    RelayDaemon daemon = new RelayDaemon();
    try {
      daemon.open(config, keys);
      return daemon;
    } catch (RuntimeException e) {
      daemon.close();
      throw e;
    }
  }

  @Override
  public synchronized void close() {
    while (!parts.isEmpty()) {
      parts.pop().run();
    }
  }

  private void open(Config config, ClusterKeys keys) {
    InetSocketAddress address = BindRule.resolve(config, RelaySettings.ADDRESS, keys);
    HttpService http = HttpService.bind("relay-http", config, RelaySettings.HTTP_ADDRESS, keys);
    parts.push(http::close);
    // Relays that listen on every interface have the same address, and must not share a name.
    SenderId id = SenderId.node("relay " + UUID.randomUUID(), 0);
    Uplink uplink = Uplinks.direct(config, new SenderKey(id, keys::signingId, keys::nodeLinkKey));
    parts.push(uplink::close);
    int port;
    try {
      port = uplink.openRelay(address).getPort();
    } catch (TransportException e) {
      throw new StartException(e.getMessage() + " (" + RelaySettings.ADDRESS.key() + ")", e);
    }
    RelayAgent agent = new RelayAgent(config, uplink);
    parts.push(AgentThread.start("relay", agent)::close);
    http.serve(new Monitoring(agent).addTo(new Router()));
    log.info(
        "Relay started: nodes at {}, HTTP at {}",
        new Address(config.get(RelaySettings.ADDRESS).host(), port),
        http.address());
  }
}
