package dev.heddle.spi.policy;

import dev.heddle.spi.PluginSettings;
import java.util.List;
import java.util.OptionalLong;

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
   * The step to which requests for a resource are rounded up, unless the operator sets one. Empty
   * for the minimum allocation.
   */
  default OptionalLong defaultIncrement(int resource) {
    return OptionalLong.empty();
  }

  /**
   * Reads the policy's settings.
   *
   * @throws dev.heddle.spi.InvalidSettingException if one of them is wrong
   */
  Policy create(PluginSettings settings);
}
