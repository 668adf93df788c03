package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.FileSettings;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.StagedFile;
import java.io.IOException;
import java.net.URI;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** The URI schemes that this node can fetch. */
final class Schemes {

  private final GatewayHost gateway;
  private final Map<String, Scheme> known = new TreeMap<>();

  Schemes(Config config, HttpCaller resourceManager, GatewayHost gateway) {
    this.gateway = gateway;
    Scheme web = new HttpScheme(config.get(FileSettings.FETCH_TIMEOUT));
    known.put("file", new FileScheme());
    known.put("http", web);
    known.put("https", web);
    known.put(StagedFile.SCHEME, new StagedScheme(resourceManager));
  }

  synchronized Scheme of(URI uri) throws IOException {
    String name = uri.getScheme().toLowerCase(Locale.ROOT);

    Scheme scheme = known.computeIfAbsent(name, gateway::scheme);
    if (scheme == null) {
      throw new IOException(
          "this node fetches only the schemes "
              + String.join(", ", known.keySet())
              + (gateway.isOn() ? ", and those of the Hadoop gateway's file systems" : ""));
    }
    return scheme;
  }
}
