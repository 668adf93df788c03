package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.FileSettings;
import dev.heddle.config.HadoopSettings;
import dev.heddle.config.NodeSettings;
import dev.heddle.config.Plugins;
import dev.heddle.config.Plugins.Found;
import dev.heddle.config.Printable;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.service.AuxiliaryService;
import dev.heddle.spi.service.ServiceContext;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The auxiliary services that run on this node, and why the others that it lists do not. */
final class AuxServices implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(AuxServices.class);

  private record Context(PluginSettings settings, InetAddress bindAddress, Path stateFolder)
      implements ServiceContext {}

  private final Map<String, ServiceHost> running = new LinkedHashMap<>();
  private final Map<String, String> problems = new HashMap<>();

  /** Starts them side by side. One that cannot start costs a line in the log, and nothing else. */
  AuxServices(Config config, Path stateFolder, GatewayHost gateway) {
    List<String> names = config.get(FileSettings.AUX_SERVICES);
    if (names.isEmpty()) {
      return;
    }
    Plugins<AuxiliaryService> plugins =
        Plugins.find(
            AuxiliaryService.class,
            config,
            config.get(FileSettings.AUX_SERVICE_TIMEOUT),
            AuxServices::nameOf);
    InetAddress address = config.get(NodeSettings.HTTP_ADDRESS).resolve().getAddress();
    Map<String, CompletableFuture<?>> starts = new LinkedHashMap<>();
    Set<AuxiliaryService> taken = Collections.newSetFromMap(new IdentityHashMap<>());
    for (String name : names) {
      try {
        AuxiliaryService service = choose(name, plugins, config, gateway);
        if (!taken.add(service)) {
          throw missing(name, "another name in " + FileSettings.AUX_SERVICES + " has its class");
        }
        Path folder = Files.createDirectories(stateFolder.resolve(name));
        FileTrees.setMode(folder, "rwx------");
        ServiceHost host =
            new ServiceHost(name, service, config.get(FileSettings.AUX_SERVICE_TIMEOUT));
        running.put(name, host);
        starts.put(name, host.start(new Context(config.forPlugins(), address, folder)));
      } catch (LaunchException e) {
        giveUp(name, e);
      } catch (IOException e) {
        giveUp(name, missing(name, Diagnostics.describe(e)));
      }
    }
    starts.forEach(this::awaitStart);
  }

  @Nullable ServiceHost get(String name) {
    return running.get(name);
  }

  Map<String, byte[]> metadata() {
    Map<String, byte[]> metadata = new LinkedHashMap<>();
    running.forEach((name, host) -> metadata.put(name, host.metadata()));
    return metadata;
  }

  /** Refuses a launch that needs a service which is not here. Trying again cannot help. */
  void require(LaunchContext launch) {
    for (String name : launch.serviceData().keySet()) {
      if (!running.containsKey(name)) {
        String problem = problems.get(name);
        throw new HeddleException(
            Kind.INVALID,
            "the launch needs the auxiliary service "
                + Printable.quote(name)
                + ", and this node runs "
                + (running.isEmpty() ? "none" : "only " + String.join(", ", running.keySet()))
                + (problem == null
                    ? "; add it to " + FileSettings.AUX_SERVICES + " and restart the NodeManager"
                    : ", though " + FileSettings.AUX_SERVICES + " lists it. " + problem));
      }
    }
  }

  @Override
  public void close() {
    running.values().stream().map(ServiceHost::stop).toList().forEach(CompletableFuture::join);
  }

  private void awaitStart(String name, CompletableFuture<?> start) {
    try {
      start.join();
      log.info("The auxiliary service {} has started", name);
    } catch (CompletionException e) {
      giveUp(name, Objects.requireNonNull(e.getCause()));
      var unused = Objects.requireNonNull(running.remove(name)).stop();
    }
  }

  private void giveUp(String name, Throwable why) {
    String problem = Printable.line(String.valueOf(why.getMessage()));
    problems.put(name, problem);
    log.error("{} The node runs without it.", problem);
  }

  private static AuxiliaryService choose(
      String name, Plugins<AuxiliaryService> plugins, Config config, GatewayHost gateway)
      throws LaunchException {
    String key = FileSettings.serviceClassKey(name);
    String className = config.forPlugins().get(key).orElse("");
    List<Found<AuxiliaryService>> matches = new ArrayList<>();
    Set<String> offered = new TreeSet<>();
    for (Found<AuxiliaryService> found : plugins.found()) {
      String itsName = nameOf(found.plugin());
      offered.add(itsName);
      if (className.isEmpty()
          ? name.equals(itsName)
          : className.equals(found.plugin().getClass().getName())) {
        matches.add(found);
      }
    }
    if (matches.size() == 1) {
      return matches.get(0).plugin();
    }
    if (matches.size() > 1) {
      throw missing(
          name,
          "both %s and %s provide it; remove one, or choose by %s"
              .formatted(matches.get(0).source(), matches.get(1).source(), key));
    }
    StringBuilder why = new StringBuilder();
    why.append(
        className.isEmpty()
            ? key + " is not set" + misspelling(key, config) + ", and no plugin has that name"
            : "no plugin provides the class " + className + " that " + key + " names");
    why.append("; searched ").append(Plugins.places(config));
    if (!offered.isEmpty()) {
      why.append(", and found ").append(String.join(", ", offered));
    }
    plugins.problems().forEach(problem -> why.append("; ").append(problem));
    try {
      AuxiliaryService hadoops = gateway.service(name);
      if (hadoops != null) {
        return hadoops;
      }
    } catch (IOException e) {
      why.append("; ").append(e.getMessage());
    }
    if (!className.isEmpty() && !gateway.isOn()) {
      why.append("; Hadoop's services need ").append(HadoopSettings.ENABLED.key());
    }
    throw missing(name, why.toString());
  }

  private static String nameOf(AuxiliaryService service) {
    try {
      return String.valueOf(service.name());
    } catch (RuntimeException | LinkageError e) {
      return service.getClass().getName() + " (whose name() throws " + e + ")";
    }
  }

  private static String misspelling(String key, Config config) {
    return config.forPlugins().keys("yarn.nodemanager.aux").stream()
        .filter(other -> !other.equals(key) && letters(other).equalsIgnoreCase(letters(key)))
        .map(other -> " (" + other + " is, but is spelt differently)")
        .findFirst()
        .orElse("");
  }

  private static String letters(String key) {
    return key.replaceAll("[._-]", "");
  }

  private static LaunchException missing(String name, String why) {
    return new LaunchException("The auxiliary service " + name + " cannot be loaded: " + why + ".");
  }
}
