package dev.heddle.resourcemanager;

import dev.heddle.core.ContainerView;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.transport.wire.ContainerIdDecoder;
import dev.heddle.transport.wire.ContainerIdEncoder;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * What names this cluster and this ResourceManager's term, and the ids issued. Thread-safe.
 *
 * <p>The scheduler knows no epochs. What it calls a container's sequence is here its
 * <em>serial</em>: the id's sequence, with how many epochs ago it was granted above that.
 */
final class Cluster {
  /**
   * How many application ids one entry of the ledger sets aside. A restart skips the unused ones.
   */
  static final int ID_BLOCK = 1000;

  static final int SERIAL_BITS = 53;
  private static final int SEQUENCE_BITS = 36;
  private static final long SEQUENCE_MASK = (1L << SEQUENCE_BITS) - 1;
  private static final int MAX_AGE = (1 << (SERIAL_BITS - SEQUENCE_BITS)) - 1;

  final long timestamp;
  final int epoch;
  final long epochBegan = System.currentTimeMillis();
  final ClusterKeys keys;

  final ResourceTypes types;
  private final NavigableMap<Integer, List<String>> typesSince = new TreeMap<>();
  private final AtomicInteger lastApplication = new AtomicInteger();
  private volatile int lastReserved;
  private int lastRequested;

  /** Follows the cluster's last epoch, or with null begins a cluster. */
  Cluster(Fact.@Nullable ClusterChanged last, ClusterKeys keys, ResourceTypes types) {
    this.timestamp = last == null ? System.currentTimeMillis() : last.timestamp();
    this.epoch = last == null ? 0 : last.epoch() + 1;
    this.keys = keys;
    this.types = types;
    if (last != null) {
      typesSince.putAll(last.types());
      lastApplication.set(last.lastId());
      lastRequested = last.lastId();
    }
    if (typesSince.isEmpty() || !typesSince.lastEntry().getValue().equals(types.names())) {
      typesSince.put(epoch, types.names());
    }
  }

  /** On the ledger's thread. The first call, once committed, begins the epoch. */
  void reserveIds(Ledger ledger) {
    if (lastRequested - lastApplication.get() < ID_BLOCK / 2) {
      int last = Math.addExact(lastRequested, ID_BLOCK);
      lastRequested = last;
      ledger.append(
          new Fact.ClusterChanged(timestamp, epoch, last, typesSince), () -> lastReserved = last);
    }
  }

  boolean hasBegun() {
    return lastReserved > 0;
  }

  ApplicationId issue() {
    return new ApplicationId(
        timestamp,
        lastApplication.updateAndGet(
            last -> {
              if (last >= lastReserved) {
                throw new HeddleException(
                    Kind.UNAVAILABLE,
                    "application ids are being taken faster than the ledger commits; try again");
              }
              return last + 1;
            }));
  }

  boolean issued(ApplicationId id) {
    return id.clusterTimestamp() == timestamp && id.id() >= 1 && id.id() <= lastApplication.get();
  }

  Credential credential(AttemptId attempt) {
    return keys.attemptCredential(attempt);
  }

  /** The size in a token of any epoch. Resources that the cluster no longer has are left out. */
  long[] size(ContainerToken token) {
    Map.Entry<Integer, List<String>> then = typesSince.floorEntry(token.containerId().epoch());
    List<String> names = then == null ? types.names() : then.getValue();
    long[] size = new long[types.count()];
    for (int type = 0; type < size.length; type++) {
      int index = names.indexOf(types.names().get(type));
      size[type] = index < 0 ? 0 : token.amount(index);
    }
    return size;
  }

  /** Whether the id is one that this cluster could have granted by now. */
  boolean owns(ContainerIdDecoder id) {
    return owns(id.clusterTimestamp(), id.epoch(), id.sequence());
  }

  boolean owns(ContainerId id) {
    return owns(id.applicationId().clusterTimestamp(), id.epoch(), id.sequence());
  }

  /** Of an id that the cluster {@link #owns}. */
  long serial(ContainerIdDecoder id) {
    return serial(id.epoch(), id.sequence());
  }

  long serial(ContainerId id) {
    return serial(id.epoch(), id.sequence());
  }

  ContainerId containerId(AttemptId attempt, long serial) {
    return ContainerId.of(attempt, epochOf(serial), serial & SEQUENCE_MASK);
  }

  ContainerId containerId(ContainerView container) {
    return containerId(
        new AttemptId(new ApplicationId(timestamp, container.application()), container.attempt()),
        container.sequence());
  }

  void write(ContainerView container, ContainerIdEncoder id) {
    write(container.application(), container.attempt(), container.sequence(), id);
  }

  void write(int application, int attempt, long serial, ContainerIdEncoder id) {
    id.clusterTimestamp(timestamp)
        .epoch(epochOf(serial))
        .application(application)
        .attempt(attempt)
        .sequence(serial & SEQUENCE_MASK);
  }

  private boolean owns(long clusterTimestamp, int granted, long sequence) {
    return clusterTimestamp == timestamp
        && granted >= 0
        && granted <= epoch
        && epoch - granted <= MAX_AGE
        && (sequence & ~SEQUENCE_MASK) == 0;
  }

  private long serial(int granted, long sequence) {
    return (long) (epoch - granted) << SEQUENCE_BITS | sequence;
  }

  private int epochOf(long serial) {
    return epoch - (int) (serial >>> SEQUENCE_BITS);
  }
}
