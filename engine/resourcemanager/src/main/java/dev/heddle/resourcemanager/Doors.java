package dev.heddle.resourcemanager;

import dev.heddle.config.Address;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.RelaySettings;
import dev.heddle.config.Setting;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.runtime.BindRule;
import dev.heddle.runtime.StartException;
import dev.heddle.transport.Hub;
import dev.heddle.transport.KeyResolver;
import dev.heddle.transport.SenderId;
import dev.heddle.transport.TransportException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The hub, and the addresses at which it listens.
 *
 * @param nodes null if they are in this process
 * @param hostname stands in for a wildcard host when an address is given out
 * @param everyRelay those of all three ResourceManagers; none if this is the only one
 */
record Doors(
    Hub hub, @Nullable Address nodes, Address relay, String hostname, List<Address> everyRelay) {
  static Doors open(Config config, ClusterKeys keys, boolean inProcess) {
    KeyResolver resolver =
        new KeyResolver() {
          @Override
          public byte @Nullable [] keyOf(SenderId sender, int keyId) {
            return linkKey(keys, sender, keyId);
          }

          @Override
          public boolean accepts(int keyId) {
            return keys.accepts(keyId);
          }
        };
    Setting<Address> nodes = ClusterSettings.RM_AERON_ADDRESS;
    Setting<Address> relay = ClusterSettings.RM_RELAY_ADDRESS;
    Hub hub;
    try {
      hub =
          inProcess
              ? Hub.inProcess(resolver)
              : Hub.listen(
                  BindRule.resolve(config, nodes, keys),
                  resolver,
                  config.get(RelaySettings.MAX_SESSIONS));
    } catch (TransportException e) {
      throw inProcess ? new StartException(String.valueOf(e.getMessage()), e) : busy(nodes, e);
    }
    try {
      int relayPort = hub.openRelay(BindRule.resolve(config, relay, keys)).getPort();
      return new Doors(
          hub,
          inProcess ? null : new Address(config.get(nodes).host(), hub.address().getPort()),
          new Address(config.get(relay).host(), relayPort),
          config.get(ClusterSettings.RM_HOSTNAME),
          Membership.advertised(config, relay));
    } catch (RuntimeException e) {
      hub.close();
      throw e instanceof TransportException failure ? busy(relay, failure) : e;
    }
  }

  @Nullable Address advertisedToNodes() {
    return nodes == null ? null : advertised(nodes, hostname);
  }

  Address advertisedRelay() {
    return advertised(relay, hostname);
  }

  /** Between commas, this one's first. */
  String advertisedRelays() {
    return Stream.concat(Stream.of(advertisedRelay()), everyRelay.stream())
        .distinct()
        .map(Address::toString)
        .collect(Collectors.joining(","));
  }

  static Address advertised(Address bound, String hostname) {
    boolean wildcard = bound.host().chars().allMatch(c -> c == '0' || c == '.' || c == ':');
    return wildcard ? new Address(hostname, bound.port()) : bound;
  }

  /** The sender has proved nothing yet, so its id may be any bits. */
  private static byte @Nullable [] linkKey(ClusterKeys keys, SenderId sender, int keyId) {

    if (sender.kind() == SenderId.Kind.NODE) {
      return keys.nodeLinkKey(keyId);
    }
    if (sender.clusterTimestamp() < 0 || sender.application() < 0 || sender.attempt() < 0) {
      return null;
    }
    ApplicationId application = new ApplicationId(sender.clusterTimestamp(), sender.application());
    return keys.attemptCredential(keyId, new AttemptId(application, sender.attempt())).linkKey();
  }

  private static StartException busy(Setting<Address> setting, TransportException cause) {
    return new StartException(cause.getMessage() + " (" + setting.key() + ")", cause);
  }
}
