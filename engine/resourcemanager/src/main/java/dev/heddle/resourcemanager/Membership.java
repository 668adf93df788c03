package dev.heddle.resourcemanager;

import dev.heddle.config.Address;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.HaSettings;
import dev.heddle.config.Setting;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.runtime.BindRule;
import dev.heddle.transport.store.StoreOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Which of the cluster's ResourceManagers this one is.
 *
 * @param config with its own addresses under the plain keys
 * @param ids none if it is the only one
 */
record Membership(Config config, List<String> ids, int self) {
  static Membership of(Config config) {
    List<String> ids = HaSettings.ids(config);
    if (ids.isEmpty()) {
      return new Membership(config, ids, 0);
    }
    HaSettings.wrongCount(config)
        .ifPresent(
            problem -> {
              throw config.invalid(HaSettings.IDS.key(), problem);
            });
    List<Address> stores = HaSettings.addresses(config, HaSettings.STORE_ADDRESS);
    if (Set.copyOf(stores).size() < stores.size()) {
      throw config.invalid(
          HaSettings.IDS.key(),
          "lists two with the same " + HaSettings.STORE_ADDRESS + "; give each a host or a port");
    }
    String id = config.get(HaSettings.ID).orElseGet(() -> localId(config, ids, stores));
    if (!ids.contains(id)) {
      throw config.invalid(HaSettings.ID.key(), "must be one of " + String.join(", ", ids));
    }
    return new Membership(HaSettings.asMember(config, id), ids, ids.indexOf(id));
  }

  boolean isAlone() {
    return ids.isEmpty();
  }

  StoreOptions storeOptions(ClusterKeys keys) {
    Path folder = config.get(HaSettings.STATE_DIR).resolve(isAlone() ? "rm" : ids.get(self));
    StoreOptions options = new StoreOptions(folder, keys::storeKeys);
    if (isAlone()) {
      return options;
    }
    BindRule.resolve(config, HaSettings.STORE_ADDRESS, keys);
    List<InetSocketAddress> members =
        HaSettings.addresses(config, HaSettings.STORE_ADDRESS).stream()
            .map(Address::resolve)
            .toList();
    return options.replicated(members, self).leaderTimeout(config.get(HaSettings.LEADER_TIMEOUT));
  }

  /** The addresses at which others reach each member, with its host in place of a wildcard. */
  static List<Address> advertised(Config config, Setting<Address> setting) {
    List<Address> addresses = new ArrayList<>();
    for (String id : HaSettings.ids(config)) {
      Config member = HaSettings.asMember(config, id);
      addresses.add(Doors.advertised(member.get(setting), member.get(ClusterSettings.RM_HOSTNAME)));
    }
    return addresses;
  }

  private static String localId(Config config, List<String> ids, List<Address> stores) {
    List<String> local = ids.stream().filter(id -> isLocal(stores.get(ids.indexOf(id)))).toList();
    if (local.size() != 1) {
      throw config.invalid(
          HaSettings.ID.key(),
          "must be set, because %s of %s has an address of this machine"
              .formatted(local.isEmpty() ? "none" : "more than one", String.join(", ", ids)));
    }
    return local.get(0);
  }

  private static boolean isLocal(Address address) {
    InetAddress host = address.resolve().getAddress();
    try {
      return host != null
          && (host.isLoopbackAddress() || NetworkInterface.getByInetAddress(host) != null);
    } catch (SocketException e) {
      return false;
    }
  }
}
