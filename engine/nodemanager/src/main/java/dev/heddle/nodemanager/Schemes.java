package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.FileSettings;
import dev.heddle.config.Plugins;
import dev.heddle.protocol.internal.HttpCaller;
import java.io.IOException;
import java.net.URI;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** The URI schemes that this node can fetch. */
final class Schemes {
  private final Config config;
  private final GatewayHost gateway;
  private final Map<String, Scheme> known = new TreeMap<>();
  private boolean pluginsSought;

  Schemes(Config config, HttpCaller resourceManager, GatewayHost gateway) {
    this.gateway = gateway;
    this.config = config;
    add(new FileScheme());
    add(new HttpScheme(config.get(FileSettings.FETCH_TIMEOUT)));
    add(new StagedScheme(resourceManager));
  }

  synchronized Scheme of(URI uri) throws IOException {
    String name = uri.getScheme().toLowerCase(Locale.ROOT);
    if (!known.containsKey(name) && !pluginsSought) {
      pluginsSought = true;
      Plugins.find(Scheme.class, config).found().forEach(found -> add(found.plugin()));
    }
    Scheme scheme = known.computeIfAbsent(name, gateway::scheme);
    if (scheme == null) {
      throw new IOException(
          "this node fetches only the schemes "
              + String.join(", ", known.keySet())
              + (gateway.isOn() ? ", and those of the Hadoop gateway's file systems" : ""));
    }
    return scheme;
  }

  private void add(Scheme scheme) {
    scheme.names().forEach(name -> known.putIfAbsent(name, scheme));
  }
}
