package dev.heddle.nodemanager;

import dev.heddle.transport.TransportException;
import dev.heddle.transport.Uplink;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the relay's port across a restart, since running masters know no other. */
final class RelayPort {
  private static final Logger log = LoggerFactory.getLogger(RelayPort.class);
  private static final StoredFormat FORMAT = new StoredFormat("heddle-relay", 1);

  private RelayPort() {}

  static InetSocketAddress open(
      Uplink uplink, InetSocketAddress configured, Path file, boolean hasMasters) {
    String last = String.join("", FORMAT.readLines(file));
    if (hasMasters && configured.getPort() == 0 && last.matches("[0-9]{1,5}")) {
      try {
        return uplink.openRelay(
            new InetSocketAddress(configured.getAddress(), Integer.parseInt(last)));
      } catch (TransportException | IllegalArgumentException e) {
        log.warn("Adopted ApplicationMasters are cut off, and will expire: {}", e.getMessage());
      }
    }
    InetSocketAddress bound = uplink.openRelay(configured);
    try {
      FORMAT.replace(file, List.of(Integer.toString(bound.getPort())));
    } catch (IOException e) {
      log.warn("Cannot write {}, so a restart may cut masters off: {}", file, FileTrees.reason(e));
    }
    return bound;
  }
}
