package dev.heddle.runtime;

import dev.heddle.config.Address;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.Setting;
import dev.heddle.protocol.internal.ClusterKeys;
import java.net.InetSocketAddress;

/**
 * Without a cluster secret anyone who reaches a daemon can run commands, so it stays on loopback.
 */
public final class BindRule {
  private BindRule() {}

  /** The address that the setting gives to listen on, or a {@code ConfigException}. */
  public static InetSocketAddress resolve(
      Config config, Setting<Address> setting, ClusterKeys keys) {
    Address address = config.get(setting);
    InetSocketAddress resolved = address.resolve();
    if (resolved.isUnresolved()) {
      throw config.invalid(
          setting.key(), "names the host " + address.host() + ", which is unknown");
    }
    if (!keys.hasSecret() && !resolved.getAddress().isLoopbackAddress()) {
      throw config.invalid(
          setting.key(),
          "is not a loopback address, and the cluster has no secret; set "
              + ClusterSettings.SECRET_FILE.key()
              + ", or listen on 127.0.0.1");
    }
    return resolved;
  }
}
