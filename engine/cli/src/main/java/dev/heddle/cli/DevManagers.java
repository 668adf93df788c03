package dev.heddle.cli;

import dev.heddle.config.Address;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.HaSettings;
import dev.heddle.config.Setting;
import dev.heddle.transport.store.StoreOptions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The ResourceManagers of a development cluster: one, or three that fail over. */
final class DevManagers {
  private static final List<String> THREE = List.of("rm1", "rm2", "rm3");

  private DevManagers() {}

  /** Their ids, or none for a single one. A real cluster's settings do not decide this. */
  static List<String> ids(DevFolder dev, @Nullable Integer wanted) {
    int count = wanted == null ? dev.managers() : wanted;
    if (dev.isConfigured() && count != dev.managers()) {
      throw Failure.badInput(
          "the cluster in %s was made with --rms %d, and its state depends on that; name a new folder"
              .formatted(dev.path, dev.managers()));
    }
    return count == 1 ? List.of() : THREE;
  }

  /** All but the addresses. Whatever a real cluster's files say of its own members is unset. */
  static Map<String, String> settings(Config given, List<String> ids, String host) {
    Map<String, String> own = new LinkedHashMap<>();
    own.put(HaSettings.ENABLED.key(), ids.isEmpty() ? "" : "true");
    own.put(HaSettings.IDS.key(), String.join(",", ids));
    own.put(HaSettings.ID.key(), "");
    for (String id : given.get(HaSettings.IDS)) {
      HaSettings.keysOf(id).forEach(key -> own.put(key, ""));
    }
    ids.forEach(id -> own.put(HaSettings.ofMember(ClusterSettings.RM_HOSTNAME, id).key(), host));
    return own;
  }

  /** The address settings to choose ports for. */
  static List<Setting<Address>> addresses(List<Setting<Address>> plain, List<String> ids) {
    if (ids.isEmpty()) {
      return plain;
    }
    List<Setting<Address>> each = new ArrayList<>();
    for (String id : ids) {
      plain.forEach(setting -> each.add(HaSettings.ofMember(setting, id)));
      each.add(HaSettings.ofMember(HaSettings.STORE_ADDRESS, id));
    }
    return each;
  }

  static int portsOf(Setting<Address> setting) {
    return setting.key().startsWith(HaSettings.STORE_ADDRESS.key()) ? StoreOptions.PORTS : 1;
  }

  /** What sets the one at that index apart from the others, which read the same files. */
  static Map<String, String> of(Config config, int index) {
    List<String> ids = HaSettings.ids(config);
    return ids.isEmpty() ? Map.of() : Map.of(HaSettings.ID.key(), ids.get(index));
  }
}
