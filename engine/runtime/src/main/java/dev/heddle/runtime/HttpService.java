package dev.heddle.runtime;

import dev.heddle.config.Address;
import dev.heddle.config.Config;
import dev.heddle.config.Network;
import dev.heddle.config.SecuritySettings;
import dev.heddle.config.Setting;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.JsonObject;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.jetty.server.DetectorConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.util.thread.ScheduledExecutorScheduler;
import org.slf4j.LoggerFactory;

/**
 * A daemon's HTTP server. It binds first and serves later, because what the routes need often needs
 * the port. Jetty logs its start and stop at INFO, under {@code org.eclipse.jetty}.
 */
public final class HttpService implements AutoCloseable {
  /** The largest request body. */
  public static final int MAX_BODY_BYTES = 16 << 20;

  private static final int MAX_THREADS = 16;
  private static final int ACCEPT_QUEUE = 1024;

  private final Server server;
  private final ServerConnector connector;
  private final ClusterKeys keys;
  private final Address address;
  private final Config config;
  private final KeyWatch keyWatch;

  private HttpService(
      Server server, ServerConnector connector, ClusterKeys keys, Address address, Config config) {
    this.config = config;
    keyWatch = new KeyWatch(config, keys);
    this.server = server;
    this.connector = connector;
    this.keys = keys;
    this.address = address;
  }

  /**
   * Takes the address in {@code setting}, if the {@link BindRule} allows it.
   *
   * @param name for the threads, as in "rm-http"
   * @throws StartException if the port is busy
   */
  public static HttpService bind(
      String name, Config config, Setting<Address> setting, ClusterKeys keys) {
    InetSocketAddress local = BindRule.resolve(config, setting, keys);
    QueuedThreadPool threads = new QueuedThreadPool(MAX_THREADS, 2);
    threads.setName(name);
    threads.setDaemon(true);
    threads.setReservedThreads(0);
    threads.setStopTimeout(2_000);
    Server server =
        new Server(threads, new ScheduledExecutorScheduler(name + "-timer", true), null);
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    // The Date header's formatter loads locale data, which would slow the first answer.
    http.setSendDateHeader(false);
    ServerConnector connector = new ServerConnector(server, 0, 1, new HttpConnectionFactory(http));
    if (SecuritySettings.usesTls(config)) {
      connector.addFirstConnectionFactory(
          ServerTls.factory(config, connector.getDefaultProtocol()));
    }
    connector.setHost(local.getAddress().getHostAddress());
    connector.setPort(local.getPort());
    connector.setAcceptQueueSize(ACCEPT_QUEUE);
    server.addConnector(connector);
    Address configured = config.get(setting);
    try {
      connector.open();
    } catch (IOException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new StartException(
          "cannot listen on "
              + configured
              + ": "
              + cause.getMessage()
              + "; free that address, or change "
              + setting.key(),
          e);
    }
    return new HttpService(
        server, connector, keys, new Address(configured.host(), connector.getLocalPort()), config);
  }

  /** The host as configured, and the port bound. */
  public Address address() {
    return address;
  }

  /** Pipes connections that open with those bytes to another server. Call before {@link #serve}. */
  public void divert(byte[] opening, InetSocketAddress target) {
    connector.addFirstConnectionFactory(
        new DetectorConnectionFactory(new Diversion(opening, target)));
  }

  /**
   * Starts answering; calls made since {@link #bind} have waited.
   *
   * @param otherNames what else clients may call this host, besides loopback and {@link #address}
   */
  public void serve(Router router, String... otherNames) {
    List<String> names = new ArrayList<>(List.of(otherNames));
    names.add(address.host());
    boolean onLoopback =
        new InetSocketAddress(connector.getHost(), 0).getAddress().isLoopbackAddress();
    List<Network> networks = config.get(SecuritySettings.SIMPLE_NETWORKS);
    Gatekeeper gatekeeper =
        new Gatekeeper(
            keys,
            names,
            onLoopback,
            from -> router.trustsUserNames() && Network.admit(networks, from));
    router.get(
        "/ws/v1/routes",
        call ->
            Reply.json(
                JsonObject.of("routes", router.routes().stream().map(Object::toString).toList())));
    server.setHandler(
        new Dispatcher(router, gatekeeper, config.get(SecuritySettings.REQUEST_RATE)));
    server.setErrorHandler(Dispatcher::handleJettyError);
    try {
      server.start();
    } catch (Exception e) {
      close();
      throw new StartException("cannot serve HTTP on " + address + ": " + e.getMessage(), e);
    }
  }

  /** Drops every connection, and frees the port. */
  @Override
  public void close() {
    keyWatch.close();
    // With no acceptor thread, Jetty leaves the socket to its selector, which runs only once
    // serving.
    try (Closeable socket = (Closeable) connector.getTransport()) {
      server.stop();
    } catch (Exception e) {
      LoggerFactory.getLogger(HttpService.class)
          .warn("HTTP on {} did not stop cleanly", address, e);
    }
    connector.close();
  }
}
