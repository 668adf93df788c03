package dev.heddle.cli;

import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.Address;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.ContainerSettings;
import dev.heddle.config.FileSettings;
import dev.heddle.config.HaSettings;
import dev.heddle.config.HadoopSettings;
import dev.heddle.config.LoadedPolicy;
import dev.heddle.config.NodeSettings;
import dev.heddle.config.SchedulerSettings;
import dev.heddle.config.Setting;
import dev.heddle.config.ShuffleSettings;
import java.io.File;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Works out a development cluster's settings. */
final class DevSettings {
  private static final String LOOPBACK = "127.0.0.1";

  /** Below the range that outgoing connections draw on, so a port is still free for a restart. */
  private static final int FIRST_PORT = 20_000;

  private static final int PORTS = 12_000;

  private static final List<Setting<Address>> MANAGER_ADDRESSES =
      List.of(
          ClusterSettings.RM_HTTP_ADDRESS,
          ClusterSettings.RM_AERON_ADDRESS,
          ClusterSettings.RM_RELAY_ADDRESS);

  /** These must differ between nodes, or lie in the cluster's folder. */
  private static final List<Setting<?>> NOT_SETTABLE =
      List.of(
          ClusterSettings.RM_HOSTNAME,
          HaSettings.ENABLED,
          HaSettings.IDS,
          HaSettings.ID,
          NodeSettings.HOSTNAME,
          NodeSettings.HTTP_ADDRESS,
          NodeSettings.RELAY_ADDRESS);

  /** A node on this machine that is silent for so long is not being restarted. */
  private static final long NODE_EXPIRY_MILLIS = 20_000;

  private DevSettings() {}

  /** Checks the settings, writes them and the nodes' ports to the folder, and returns them. */
  static Config write(
      DevFolder dev,
      @Nullable Path base,
      Map<String, String> overrides,
      @Nullable Integer nodes,
      @Nullable Integer managers,
      Console console) {
    for (Setting<?> setting : NOT_SETTABLE) {
      if (overrides.containsKey(setting.key())) {
        throw Failure.badInput(
            "'dev start' chooses " + setting.key() + " itself; leave that -D out");
      }
    }
    Config earlier = dev.isConfigured() ? Config.load(dev.conf(), Map.of()) : null;
    Config given = Config.load(base, overrides);
    Set<Integer> taken = new HashSet<>(dev.nodePorts());
    Map<String, String> own = new LinkedHashMap<>();
    NOT_SETTABLE.forEach(setting -> own.put(setting.key(), ""));
    own.put(ClusterSettings.RM_HOSTNAME.key(), LOOPBACK);
    own.put(NodeSettings.HOSTNAME.key(), LOOPBACK);
    List<String> ids = DevManagers.ids(dev, managers);
    own.putAll(DevManagers.settings(given, ids, LOOPBACK));
    List<Setting<Address>> plain = new ArrayList<>(MANAGER_ADDRESSES);
    if (given.get(HadoopSettings.ENABLED)) {
      plain.addAll(DevHadoop.MANAGER_ADDRESSES);
    }
    for (Setting<Address> setting : plain) {
      if (!ids.isEmpty() && overrides.containsKey(setting.key())) {
        throw Failure.badInput(
            "with three ResourceManagers, name the one that is meant, as in " + setting + ".rm1");
      }
      own.put(setting.key(), "");
    }
    List<Setting<Address>> addresses = DevManagers.addresses(plain, ids);
    for (Setting<Address> setting : addresses) {
      boolean chosenEarlier =
          earlier != null
              && earlier.isSet(setting)
              && (earlier.get(HadoopSettings.ENABLED)
                  || !ids.isEmpty()
                  || MANAGER_ADDRESSES.contains(setting));
      Address address =
          overrides.containsKey(setting.key())
              ? onLoopback(given, setting)
              : earlier != null && chosenEarlier ? earlier.get(setting) : new Address(LOOPBACK, 0);
      int count = DevManagers.portsOf(setting);
      int port = address.port() == 0 ? freePorts(taken, count) : address.port();
      IntStream.range(port, port + count).forEach(taken::add);
      own.put(setting.key(), new Address(address.host(), port).toString());
    }
    // A real cluster's folders and secret must not be shared; this cluster's own are kept.
    if (!dev.conf().equals(base)) {
      own.put(ClusterSettings.SECRET_FILE.key(), dev.secretFile().toString());
      own.put(ClusterSettings.TMP_DIR.key(), dev.path.resolve("state").toString());
      own.put(HaSettings.STATE_DIR.key(), "");
      own.put(NodeSettings.LOCAL_DIRS.key(), "");
      own.put(NodeSettings.LOG_DIRS.key(), "");
      overrides.keySet().stream()
          .filter(key -> addresses.stream().noneMatch(setting -> setting.key().equals(key)))
          .forEach(own::remove);
    }
    if (given.get(HadoopSettings.ENABLED)
        && (!dev.conf().equals(base) || !given.isSet(HadoopSettings.REMOTE_LOG_DIR))) {
      DevHadoop.own(dev).forEach((key, value) -> own.put(key, overrides.getOrDefault(key, value)));
    }
    own.putAll(defaults(given));
    own.put(FileSettings.AUX_SERVICES.key(), withShuffle(given.with(own)));
    Config config = given.with(own);
    config.check();
    dev.ensureSecret();
    ClusterAccess.keys(config);
    LoadedPolicy.from(config).warnings().forEach(console::note);
    config.warnings().forEach(console::note);

    boolean running = new DevCluster(dev).isAnyAlive();
    if (running && (!overrides.isEmpty() || !dev.conf().equals(base))) {
      console.note("daemons that are already running keep the settings that they started with");
    }
    dev.daemons(Math.max(1, ids.size()), ports(dev, nodes, running, taken));
    config.writeTo(dev.conf());
    return Config.load(dev.conf(), Map.of());
  }

  /** What sets one node apart from the others, which read the same files. */
  static Map<String, String> ofNode(Config config, String name, int port) {
    Map<String, String> own = new LinkedHashMap<>();
    own.put(NodeSettings.HTTP_ADDRESS.key(), LOOPBACK + ":" + port);
    for (Setting<List<Path>> setting : List.of(NodeSettings.LOCAL_DIRS, NodeSettings.LOG_DIRS)) {
      own.put(
          setting.key(),
          config.get(setting).stream()
              .map(folder -> folder + File.separator + name)
              .collect(Collectors.joining(",")));
    }
    return own;
  }

  /** What suits one machine, for the settings that the user leaves unset. */
  private static Map<String, String> defaults(Config given) {
    Map<String, String> defaults = new LinkedHashMap<>();
    if (!given.isSet(ContainerSettings.RUN_AS_SUBMITTER)) {
      defaults.put(ContainerSettings.RUN_AS_SUBMITTER.key(), "false");
    }
    if (!given.isSet(ClusterSettings.NM_EXPIRY)) {
      long heartbeat = given.get(ClusterSettings.NM_HEARTBEAT_INTERVAL).toMillis();
      long expiry = Math.max(NODE_EXPIRY_MILLIS, 4 * heartbeat);
      defaults.put(ClusterSettings.NM_EXPIRY.key(), Long.toString(expiry));
    }
    if (!given.isSet(SchedulerSettings.MINIMUM_VCORES)) {
      // Otherwise a few jobs' masters could take every core, and leave none for their tasks.
      defaults.put(SchedulerSettings.MINIMUM_VCORES.key(), "0");
    }
    if (given.get(HadoopSettings.ENABLED)) {
      defaults.putAll(DevHadoop.defaults(given));
    }
    return defaults;
  }

  /** The services that are listed, and those that MapReduce jobs need. */
  private static String withShuffle(Config config) {
    Set<String> services = new LinkedHashSet<>(config.get(FileSettings.AUX_SERVICES));
    services.add(ShuffleSettings.SERVICE);
    if (config.get(HadoopSettings.ENABLED)) {
      services.add("mapreduce_shuffle");
    }
    return String.join(",", services);
  }

  private static List<Integer> ports(
      DevFolder dev, @Nullable Integer nodes, boolean running, Set<Integer> taken) {
    List<Integer> ports = new ArrayList<>(dev.nodePorts());
    int wanted = nodes != null ? nodes : Math.max(1, ports.size());
    if (wanted < ports.size()) {
      if (running) {
        throw Failure.badInput(
            "the cluster has " + ports.size() + " nodes; 'heddle dev stop' it before shrinking it");
      }
      new DevCluster(dev).stop();
    }
    while (ports.size() < wanted) {
      ports.add(freePorts(taken, 1));
    }
    return ports.subList(0, wanted);
  }

  private static Address onLoopback(Config config, Setting<Address> setting) {
    Address address = config.get(setting);
    if (!address.host().matches("localhost|::1|127(\\.[0-9]{1,3}){3}")) {
      throw config.invalid(setting.key(), "must be on " + LOOPBACK + " in a development cluster");
    }
    return address;
  }

  /** The first of that many in a row. */
  private static int freePorts(Set<Integer> taken, int count) {
    for (int tries = 0; tries < 1000; tries++) {
      int port = FIRST_PORT + ThreadLocalRandom.current().nextInt(PORTS);
      if (IntStream.range(port, port + count).allMatch(each -> taken.add(each) && isFree(each))) {
        return port;
      }
    }
    throw Failure.of("cannot find a free port on " + LOOPBACK + "; is the loopback interface up?");
  }

  private static boolean isFree(int port) {
    try {
      new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
      new DatagramSocket(port, InetAddress.getLoopbackAddress()).close();
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
