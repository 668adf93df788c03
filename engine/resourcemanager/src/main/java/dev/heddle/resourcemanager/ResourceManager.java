package dev.heddle.resourcemanager;

import dev.heddle.config.Address;
import dev.heddle.config.Config;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.transport.Hub;
import java.util.List;

/** A running ResourceManager. Its threads are daemons. */
@SuppressWarnings("DoNotCallSuggester")
public interface ResourceManager extends AutoCloseable {
  /** Starts one that nodes reach over UDP, and returns once it serves. Any port may be 0. */
  static ResourceManager start(Config config, ClusterKeys keys) {
    throw new UnsupportedOperationException();
  }

  /** Starts one whose nodes are in this process, and reach it through {@link #hub}. */
  static ResourceManager startInProcess(Config config, ClusterKeys keys) {
    throw new UnsupportedOperationException();
  }

  Address httpAddress();

  /** Where nodes connect. One that was started in process has no such address, and throws. */
  Address nodeAddress();

  /** Where unmanaged ApplicationMasters connect. */
  Address relayAddress();

  /** Only for {@code Uplink.inProcess}. */
  Hub hub();

  /** What the caller should tell the user about the settings. */
  List<String> warnings();

  @Override
  void close();
}
