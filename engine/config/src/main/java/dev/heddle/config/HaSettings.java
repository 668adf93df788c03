package dev.heddle.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where the ResourceManager keeps its state, and how three of them share the work. */
public final class HaSettings {
  static final SettingGroup GROUP = new SettingGroup("Restart and high availability");

  /** How many ResourceManagers a cluster has, if it has more than one. */
  public static final int MEMBERS = 3;

  public static final Setting<Path> STATE_DIR =
      GROUP.declare(
          "heddle.resourcemanager.state-dir",
          ValueType.path(),
          "${hadoop.tmp.dir}/rm-state",
          "Where applications are [kept across restarts](high-availability.md): in a folder named after each ResourceManager's id, or `rm` if there is one. Choose a disk that survives a reboot.");

  public static final Setting<Boolean> ENABLED =
      GROUP.declare(
          "yarn.resourcemanager.ha.enabled",
          ValueType.flag(),
          "false",
          "Whether there are three ResourceManagers, of which one is active.");

  public static final Setting<List<String>> IDS =
      GROUP.declare(
          "yarn.resourcemanager.ha.rm-ids",
          ValueType.words(),
          "",
          "Their ids. `yarn.resourcemanager.hostname` and each of a ResourceManager's addresses are then set with an id after a dot, as in `yarn.resourcemanager.hostname.rm1`.");

  public static final Setting<Optional<String>> ID =
      GROUP.declare(
          "yarn.resourcemanager.ha.id",
          ValueType.text().optional(),
          "",
          "Which of them this is; if unset, the one whose address is on this machine.");

  public static final Setting<Address> STORE_ADDRESS =
      GROUP.declare(
          "heddle.resourcemanager.store.address",
          ValueType.address(8035),
          "${yarn.resourcemanager.hostname}:8035",
          "Where the other ResourceManagers reach this one: that port over TCP and UDP, and the next two over UDP. A single ResourceManager does not listen there.");

  public static final Setting<Duration> LEADER_TIMEOUT =
      GROUP.declare(
          "heddle.resourcemanager.ha.leader-timeout-ms",
          ValueType.millis(200),
          "1000",
          "How long the active ResourceManager may be silent before it is replaced. Give all three the same.");

  public static final Setting<Duration> MAX_WAIT =
      GROUP.declare(
          "yarn.resourcemanager.connect.max-wait.ms",
          ValueType.millis(0),
          "120000",
          "How long a command or client waits for a ResourceManager that is restarting or being elected.");

  public static final Setting<Duration> RETRY_INTERVAL =
      GROUP.declare(
          "yarn.resourcemanager.connect.retry-interval.ms",
          ValueType.millis(0),
          "30000",
          "How long Hadoop's own clients pause between tries meanwhile. Heddle's pause for at most half a second.");

  /** Every address at which a ResourceManager may listen. */
  public static final List<Setting<Address>> ADDRESSES =
      List.of(
          ClusterSettings.RM_HTTP_ADDRESS,
          ClusterSettings.RM_AERON_ADDRESS,
          ClusterSettings.RM_RELAY_ADDRESS,
          STORE_ADDRESS,
          HadoopSettings.CLIENT_ADDRESS,
          HadoopSettings.SCHEDULER_ADDRESS,
          HadoopSettings.ADMIN_ADDRESS);

  private HaSettings() {}

  /** In order of name, so that each member numbers them alike. None if there is only one. */
  public static List<String> ids(Config config) {
    if (!config.get(ENABLED)) {
      return List.of();
    }
    List<String> ids = config.get(IDS).stream().sorted().toList();
    if (ids.isEmpty()
        || Set.copyOf(ids).size() < ids.size()
        || !ids.stream().allMatch(id -> id.matches("[\\w-]+"))) {
      throw config.invalid(
          IDS.key(),
          "must list different ids of letters, digits and dashes, such as rm1,rm2,rm3, because "
              + ENABLED
              + " is true");
    }
    return ids;
  }

  /** One of a ResourceManager's addresses, for each in the order of {@link #ids}. */
  public static List<Address> addresses(Config config, Setting<Address> setting) {
    List<String> ids = ids(config);
    return ids.isEmpty()
        ? List.of(config.get(setting))
        : ids.stream().map(id -> address(config, setting, id)).toList();
  }

  /** Each ResourceManager's HTTP address, between commas. */
  public static String httpAddresses(Config config) {
    return addresses(config, ClusterSettings.RM_HTTP_ADDRESS).stream()
        .map(Address::toString)
        .collect(Collectors.joining(","));
  }

  /** The setting as one ResourceManager has it. */
  public static <T> Setting<T> ofMember(Setting<T> setting, String id) {
    return new Setting<>(setting.key() + "." + id, setting.type, "", setting.description);
  }

  /** The keys that may be set for that member. */
  public static List<String> keysOf(String id) {
    return Stream.concat(Stream.of(ClusterSettings.RM_HOSTNAME), ADDRESSES.stream())
        .map(setting -> ofMember(setting, id).key())
        .toList();
  }

  /** The settings with that ResourceManager's own addresses under the plain keys. */
  public static Config asMember(Config config, String id) {
    Map<String, String> own = new LinkedHashMap<>();
    Setting<String> hostname = ofMember(ClusterSettings.RM_HOSTNAME, id);
    own.put(
        ClusterSettings.RM_HOSTNAME.key(),
        config.isSet(hostname)
            ? config.get(hostname)
            : address(config, ClusterSettings.RM_HTTP_ADDRESS, id).host());
    for (Setting<Address> setting : ADDRESSES) {
      if (HadoopSettings.takesEffect(setting, config)) {
        own.put(setting.key(), address(config, setting, id).toString());
      }
    }
    return config.with(own);
  }

  /** Why Heddle's ResourceManagers would not start with these ids, if they would not. */
  public static Optional<String> wrongCount(Config config) {
    int count = ids(config).size();
    return count == 0 || count == MEMBERS
        ? Optional.empty()
        : Optional.of(
            "lists %d, and it takes three ResourceManagers to elect one without ZooKeeper; list three, or set %s to false"
                .formatted(count, ENABLED));
  }

  /** Reads every member's keys, which checks them and marks them as used. */
  static void readMembers(Config config) {
    ids(config).forEach(id -> asMember(config, id));
  }

  /** An address that is not set has the member's host and the usual port, as in Hadoop. */
  private static Address address(Config config, Setting<Address> setting, String id) {
    Setting<String> hostname = ofMember(ClusterSettings.RM_HOSTNAME, id);
    Setting<Address> http = ofMember(ClusterSettings.RM_HTTP_ADDRESS, id);
    if (config.isSet(ofMember(setting, id))) {
      return config.get(ofMember(setting, id));
    }
    if (!config.isSet(hostname) && !config.isSet(http)) {
      throw config.invalid(IDS.key(), "lists " + id + ", so set " + hostname);
    }
    String host = config.isSet(hostname) ? config.get(hostname) : config.get(http).host();
    return new Address(host, Config.defaults().get(setting).port());
  }
}
