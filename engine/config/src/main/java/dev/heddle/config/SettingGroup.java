package dev.heddle.config;

import java.util.ArrayList;
import java.util.List;

/** One owner's declarations, which make one section of the reference page. */
final class SettingGroup {
  final String title;
  final List<Setting<?>> settings = new ArrayList<>();

  SettingGroup(String title) {
    this.title = title;
  }

  static List<SettingGroup> all() {
    return List.of(
        ClusterSettings.GROUP,
        HaSettings.GROUP,
        RelaySettings.GROUP,
        SchedulerSettings.GROUP,
        PlacementSettings.GROUP,
        NodeSettings.GROUP,
        ContainerSettings.GROUP,
        HealthSettings.GROUP,
        FileSettings.GROUP,
        JobSettings.GROUP,
        ShuffleSettings.GROUP,
        SecuritySettings.GROUP,
        HadoopSettings.GROUP);
  }

  static List<Setting<?>> allSettings() {
    List<Setting<?>> settings = new ArrayList<>();
    for (SettingGroup group : all()) {
      settings.addAll(group.settings);
    }
    return settings;
  }

  /**
   * Declares a setting.
   *
   * @param defaultValue as a user would write it, {@code ${...}} included; empty for none
   * @param description one sentence of Markdown
   */
  <T> Setting<T> declare(String key, ValueType<T> type, String defaultValue, String description) {
    Setting<T> setting = new Setting<>(key, type, defaultValue, description);
    settings.add(setting);
    return setting;
  }
}
