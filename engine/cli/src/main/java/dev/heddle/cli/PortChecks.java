package dev.heddle.cli;

import dev.heddle.config.Address;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.ConfigException;
import dev.heddle.config.HaSettings;
import dev.heddle.config.HadoopSettings;
import dev.heddle.config.NodeSettings;
import dev.heddle.config.Printable;
import dev.heddle.config.RelaySettings;
import dev.heddle.config.Setting;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.runtime.BindRule;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.NetworkChannel;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Whether a daemon could listen where its settings say, or already does. */
final class PortChecks {
  private static final String CHECK = "ports";
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** A port, which may lie some way above the one that its setting names. */
  private record Port(Setting<Address> setting, boolean udp, int offset) {
    static Port tcp(Setting<Address> setting) {
      return new Port(setting, false, 0);
    }
  }

  private final Config config;
  private final ClusterKeys keys;
  private final String daemon;

  /** The first is for HTTP. */
  private final List<Port> ports;

  private PortChecks(Config config, ClusterKeys keys, String daemon, List<Port> ports) {
    this.config = config;
    this.keys = keys;
    this.daemon = daemon;
    this.ports = ports;
  }

  static List<Finding> ofNode(Config config, ClusterKeys keys) {
    List<Port> ports =
        List.of(Port.tcp(NodeSettings.HTTP_ADDRESS), Port.tcp(NodeSettings.RELAY_ADDRESS));
    return new PortChecks(config, keys, "NodeManager", ports).check();
  }

  static List<Finding> ofRelay(Config config, ClusterKeys keys) {
    List<Port> ports =
        List.of(Port.tcp(RelaySettings.HTTP_ADDRESS), Port.tcp(RelaySettings.ADDRESS));
    return new PortChecks(config, keys, "relay", ports).check();
  }

  /** Of three ResourceManagers, those whose addresses are this machine's. */
  static List<Finding> ofResourceManager(Config config, ClusterKeys keys) {
    List<Port> ports = new ArrayList<>();
    ports.add(Port.tcp(ClusterSettings.RM_HTTP_ADDRESS));
    ports.add(new Port(ClusterSettings.RM_AERON_ADDRESS, true, 0));
    ports.add(Port.tcp(ClusterSettings.RM_RELAY_ADDRESS));
    if (config.get(HadoopSettings.ENABLED)) {
      DevHadoop.MANAGER_ADDRESSES.forEach(setting -> ports.add(Port.tcp(setting)));
    }
    List<String> ids = HaSettings.ids(config);
    if (ids.isEmpty()) {
      return new PortChecks(config, keys, "ResourceManager", ports).check();
    }
    ports.add(Port.tcp(HaSettings.STORE_ADDRESS));
    for (int offset = 0; offset < 3; offset++) {
      ports.add(new Port(HaSettings.STORE_ADDRESS, true, offset));
    }
    List<Finding> findings = new ArrayList<>();
    for (String id : ids) {
      Config member = HaSettings.asMember(config, id);
      if (isLocal(member.get(ClusterSettings.RM_HTTP_ADDRESS).resolve())) {
        findings.addAll(new PortChecks(member, keys, "ResourceManager " + id, ports).check());
      }
    }
    return findings.isEmpty()
        ? List.of(
            Finding.problem(CHECK, "none of the ResourceManagers' addresses is this machine's"))
        : findings;
  }

  private List<Finding> check() {
    List<Finding> findings = new ArrayList<>();
    Address http = config.get(ports.get(0).setting());
    try {
      InetSocketAddress resolved = BindRule.resolve(config, ports.get(0).setting(), keys);
      if (!isLocal(resolved)) {
        return List.of(
            Finding.problem(
                CHECK, "the %s's address %s is not this machine's".formatted(daemon, http)));
      }
      boolean meantLoopback = http.host().matches("localhost.*|[0-9.]+|.*:.*");
      if (resolved.getAddress().isLoopbackAddress() && !meantLoopback) {
        findings.add(
            Finding.warning(
                CHECK,
                "%s resolves to %s here, which no other machine reaches; correct /etc/hosts"
                    .formatted(http.host(), resolved.getAddress().getHostAddress())));
      }
      List<String> obstacles = ports.stream().flatMap(port -> obstacle(port).stream()).toList();
      if (obstacles.isEmpty()) {
        findings.add(Finding.ok(CHECK, "the " + daemon + " can listen on " + names()));
      } else if (answers(resolved)) {
        findings.add(Finding.ok(CHECK, "a running daemon has the " + daemon + "'s " + names()));
      } else {
        obstacles.forEach(line -> findings.add(Finding.problem(CHECK, line)));
      }
    } catch (ConfigException e) {
      findings.add(Finding.problem(CHECK, e));
    }
    return findings;
  }

  private Optional<String> obstacle(Port port) {
    InetSocketAddress address = BindRule.resolve(config, port.setting(), keys);
    try (NetworkChannel channel =
        port.udp() ? DatagramChannel.open() : ServerSocketChannel.open()) {
      channel.bind(new InetSocketAddress(address.getAddress(), number(port)));
      return Optional.empty();
    } catch (IOException | IllegalArgumentException e) {
      String reason = e instanceof IOException failure ? Printable.reason(failure) : e.getMessage();
      return Optional.of(
          "the %s cannot listen on %s: %s; free it, or change %s"
              .formatted(daemon, name(port), reason, port.setting().key()));
    }
  }

  /**
   * Whether one of Heddle's daemons serves that port. It is asked by the name on its certificate.
   */
  private boolean answers(InetSocketAddress http) {
    try {
      String host =
          http.getAddress().isAnyLocalAddress()
              ? InetAddress.getLocalHost().getCanonicalHostName()
              : http.getHostString();
      return new HttpCaller(
              daemon, new Address(host, http.getPort()).toString(), keys.clusterCredential())
          .withTimeout(PATIENCE)
          .get("/health", answer -> answer.has("status"));
    } catch (HeddleException | UnknownHostException e) {
      return false;
    }
  }

  private String names() {
    String fixed =
        ports.stream()
            .filter(port -> number(port) != 0)
            .map(this::name)
            .collect(Collectors.joining(", "));
    return fixed.isEmpty() ? "any free port" : fixed;
  }

  private String name(Port port) {
    return number(port) + (port.udp() ? "/udp" : "/tcp");
  }

  private int number(Port port) {
    return config.get(port.setting()).port() + port.offset();
  }

  private static boolean isLocal(InetSocketAddress address) {
    if (address.isUnresolved()) {
      return false;
    }
    try (DatagramChannel channel = DatagramChannel.open()) {
      channel.bind(new InetSocketAddress(address.getAddress(), 0));
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
