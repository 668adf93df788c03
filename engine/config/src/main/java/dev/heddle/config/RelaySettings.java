package dev.heddle.config;

import java.util.List;

/** How the nodes of a large cluster reach the ResourceManager. */
public final class RelaySettings {
  static final SettingGroup GROUP = new SettingGroup("Relays, for large clusters");

  private static final int PORT = 8038;

  public static final Setting<List<Address>> RELAYS =
      GROUP.declare(
          "heddle.nodemanager.relays",
          ValueType.addresses(PORT),
          "",
          "The relays through which a node reaches the ResourceManager, one at a time. With none, it goes directly.");

  public static final Setting<String> HOSTNAME =
      GROUP.declare(
          "heddle.relay.hostname",
          ValueType.host(),
          "127.0.0.1",
          "The host on which `heddle relay` listens; 0.0.0.0 for every interface.");

  public static final Setting<Address> ADDRESS =
      GROUP.declare(
          "heddle.relay.address",
          ValueType.address(PORT),
          "${heddle.relay.hostname}:" + PORT,
          "Where it takes the connections of nodes (TCP).");

  public static final Setting<Address> HTTP_ADDRESS =
      GROUP.declare(
          "heddle.relay.webapp.address",
          ValueType.address(8039),
          "${heddle.relay.hostname}:8039",
          "Where it serves its health and metrics.");

  public static final Setting<Integer> MAX_SESSIONS =
      GROUP.declare(
          "heddle.resourcemanager.max-sessions",
          ValueType.integer(1),
          "256",
          "How many nodes and relays get an Aeron session with the ResourceManager. The others connect to its own relay.");

  private RelaySettings() {}
}
