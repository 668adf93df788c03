package dev.heddle.nodemanager;

import dev.heddle.config.Address;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.HaSettings;
import dev.heddle.config.RelaySettings;
import dev.heddle.transport.SenderKey;
import dev.heddle.transport.Uplink;
import java.net.InetSocketAddress;
import java.util.List;

/** Opens the way to the ResourceManager that the settings give. */
final class Uplinks {
  private Uplinks() {}

  static Uplink ofNode(Config config, SenderKey key) {
    List<Address> relays = config.get(RelaySettings.RELAYS);
    return relays.isEmpty() ? direct(config, key) : Uplink.connect(List.of(), resolve(relays), key);
  }

  /** By an Aeron session or, if the ResourceManager has none to give, by its own relay. */
  static Uplink direct(Config config, SenderKey key) {
    return Uplink.connect(
        resolve(HaSettings.addresses(config, ClusterSettings.RM_AERON_ADDRESS)),
        resolve(HaSettings.addresses(config, ClusterSettings.RM_RELAY_ADDRESS)),
        key);
  }

  private static List<InetSocketAddress> resolve(List<Address> addresses) {
    return addresses.stream().map(Address::resolve).toList();
  }
}
