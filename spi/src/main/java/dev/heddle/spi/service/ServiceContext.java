package dev.heddle.spi.service;

import dev.heddle.spi.PluginSettings;
import java.net.InetAddress;
import java.nio.file.Path;

/** What a NodeManager gives a service at its start. */
public interface ServiceContext {
  PluginSettings settings();

  /** The address on which the node itself listens, and so the one for the service's servers. */
  InetAddress bindAddress();

  /** A folder of the service's own, which survives a restart. */
  Path stateFolder();
}
