package dev.heddle.transport.store;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** What a member of the store needs to know. */
public final class StoreOptions {
  /** A member uses its address's port and the next two. */
  public static final int PORTS = 3;

  final Path folder;
  List<InetSocketAddress> members = List.of();
  int self;
  long timeoutNanos = Duration.ofSeconds(1).toNanos();
  long snapshotBytes = 4 << 20;

  private final Supplier<List<byte[]>> keySource;
  private volatile List<byte[]> keys;

  /**
   * Describes a store of one member, which opens no socket.
   *
   * @param keys asked every second. The first seals all that is stored or sent, and any may open
   *     it, so a key can be replaced while the store runs
   */
  public StoreOptions(Path folder, Supplier<List<byte[]>> keys) {
    this.folder = folder.toAbsolutePath();
    keySource = keys;
    this.keys = List.copyOf(keys.get());
  }

  /**
   * Makes it one of three.
   *
   * @param members in the same order on each
   */
  public StoreOptions replicated(List<InetSocketAddress> members, int self) {
    if (members.size() != 3 || self < 0 || self >= members.size()) {
      throw new IllegalArgumentException("a replicated store has three members, this one included");
    }
    this.members = List.copyOf(members);
    this.self = self;
    return this;
  }

  /** For how long the others may hear nothing of a leader before they replace it. */
  public StoreOptions leaderTimeout(Duration timeout) {
    timeoutNanos = timeout.toNanos();
    return this;
  }

  /** The least log between snapshots, which is also how much is kept before the last one. */
  StoreOptions snapshotBytes(long bytes) {
    snapshotBytes = bytes;
    return this;
  }

  /** The main key comes first. The arrays stay the same objects while the keys are the same. */
  List<byte[]> keys() {
    return keys;
  }

  byte[] mainKey() {
    return keys.get(0);
  }

  /** Returns whether they have changed. */
  boolean refreshKeys() {
    List<byte[]> latest = List.copyOf(keySource.get());
    boolean changed = !Arrays.deepEquals(latest.toArray(), keys.toArray());
    if (changed) {
      keys = latest;
    }
    return changed;
  }

  boolean isAlone() {
    return members.isEmpty();
  }

  int memberCount() {
    return isAlone() ? 1 : members.size();
  }

  long heartbeatNanos() {
    return timeoutNanos / 10;
  }

  /** Looks the members' names up, once, so that the store's thread never waits for one. */
  void resolve() {
    List<InetSocketAddress> resolved = new ArrayList<>();
    for (InetSocketAddress member : members) {
      InetSocketAddress address = new InetSocketAddress(member.getHostString(), member.getPort());
      if (address.isUnresolved()) {
        throw new StoreException("unknown host " + member.getHostString());
      }
      if (address.getAddress().isAnyLocalAddress()
          || address.getPort() < 1
          || address.getPort() + PORTS > 1 << 16) {
        throw new StoreException(
            "the other members cannot reach %s:%d; give a host and a port from 1 to 65533"
                .formatted(member.getHostString(), member.getPort()));
      }
      resolved.add(address);
    }
    members = resolved;
  }
}
