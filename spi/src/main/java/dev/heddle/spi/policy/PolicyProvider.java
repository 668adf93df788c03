package dev.heddle.spi.policy;

import dev.heddle.spi.PluginSettings;
import java.util.List;

/**
 * Makes a {@link Policy}. Found by {@link java.util.ServiceLoader}, and chosen by the setting
 * {@code yarn.resourcemanager.scheduler.class}.
 */
public interface PolicyProvider {
  /** The name that selects this policy. */
  String name();

  /** Other names that select it, such as the Hadoop class that it stands in for. */
  default List<String> aliases() {
    return List.of();
  }

  /**
   * Reads the policy's settings.
   *
   * @throws dev.heddle.spi.InvalidSettingException if one of them is wrong
   */
  Policy create(PluginSettings settings);
}
