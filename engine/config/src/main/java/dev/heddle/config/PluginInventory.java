package dev.heddle.config;

import dev.heddle.spi.policy.PolicyProvider;
import dev.heddle.spi.service.AuxiliaryService;
import dev.heddle.spi.shuffle.ShuffleProvider;
import dev.heddle.spi.sort.CollectorProvider;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The plugins of every kind, built in or not.
 *
 * @param problems one line for each plugin that could not be loaded, or folder that has none
 */
public record PluginInventory(List<Entry> entries, List<String> problems) {
  /** A plugin that loaded. */
  public record Entry(String kind, String name, String className, Path jar) {}

  /** Creates each one, and starts none. The root has a folder for each plugin. */
  public static PluginInventory of(Optional<Path> root) {
    PluginInventory inventory = new PluginInventory(new ArrayList<>(), new ArrayList<>());
    inventory.add("policy", Plugins.find(PolicyProvider.class, root), PolicyProvider::name);
    inventory.add("service", Plugins.find(AuxiliaryService.class, root), AuxiliaryService::name);
    inventory.add(
        "collector", Plugins.find(CollectorProvider.class, root), CollectorProvider::name);
    inventory.add("shuffle", Plugins.find(ShuffleProvider.class, root), ShuffleProvider::name);
    root.ifPresent(inventory::noteBarrenFolders);
    return inventory;
  }

  private <T> void add(String kind, Plugins<T> plugins, Function<T, String> nameOf) {
    plugins.problems().stream().filter(line -> !problems.contains(line)).forEach(problems::add);
    for (Plugins.Found<T> found : plugins.found()) {
      Class<?> type = found.plugin().getClass();
      try {
        String name = Objects.requireNonNull(nameOf.apply(found.plugin()), "it is null");
        Path jar = Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
        entries.add(new Entry(kind, name, type.getName(), jar.normalize()));
      } catch (RuntimeException | LinkageError | URISyntaxException e) {
        problems.add(type.getName() + " from " + found.source() + " cannot give its name: " + e);
      }
    }
  }

  /** A daemon passes over these in silence, since it looks for one kind at a time. */
  private void noteBarrenFolders(Path root) {
    try (Stream<Path> folders = Files.list(root)) {
      for (Path folder : folders.filter(Files::isDirectory).sorted().toList()) {
        Path whole = folder.toAbsolutePath().normalize();
        boolean named =
            problems.stream()
                .anyMatch(
                    line -> Stream.of("/", ":", " ").anyMatch(c -> line.contains(folder + c)));
        if (!named && entries.stream().noneMatch(entry -> entry.jar().startsWith(whole))) {
          problems.add(folder + " has no plugin: no jar in it lists one in META-INF/services");
        }
      }
    } catch (IOException e) {
      problems.add("cannot read " + root + ": " + Printable.reason(e));
    }
  }
}
