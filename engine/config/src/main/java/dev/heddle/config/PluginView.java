package dev.heddle.config;

import dev.heddle.spi.PluginSettings;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A configuration, as a plugin sees it. */
final class PluginView implements PluginSettings {
  private final Config config;

  PluginView(Config config) {
    this.config = config;
  }

  @Override
  public Optional<String> get(String key) {
    return config.text(key);
  }

  @Override
  public Optional<String> getUntrimmed(String key) {
    return config.untrimmed(key);
  }

  @Override
  public List<String> keys(String prefix) {
    return config.keys().stream().filter(key -> key.startsWith(prefix)).toList();
  }

  @Override
  public List<Resource> resources() {
    return ResourceType.all(config).stream()
        .map(
            type ->
                new Resource(
                    type.name(),
                    ResourceType.units(config, type.name()),
                    type.minimum(),
                    type.maximum()))
        .toList();
  }

  @Override
  public Optional<Path> file(String name) {
    try {
      Path path = Path.of(name);
      return (path.isAbsolute() ? Optional.of(path) : config.folder().map(at -> at.resolve(path)))
          .filter(Files::exists);
    } catch (InvalidPathException e) {
      return Optional.empty();
    }
  }

  @Override
  public void warn(String key, String problem) {
    config.pluginWarnings.add(config.where(key) + key + ": " + problem);
  }

  @Override
  public void warn(Path file, int line, String problem) {
    config.pluginWarnings.add(file + ":" + line + ": " + problem);
  }

  @Override
  public void ignore(Path file, int line, String name) {
    config.ignoredElements.add(file + ":" + line + ": " + name);
  }
}
