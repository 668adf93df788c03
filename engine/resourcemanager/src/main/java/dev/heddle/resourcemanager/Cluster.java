package dev.heddle.resourcemanager;

import dev.heddle.core.ContainerView;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.transport.wire.ContainerIdDecoder;
import dev.heddle.transport.wire.ContainerIdEncoder;
import java.util.concurrent.atomic.AtomicInteger;

/** What names this cluster and this ResourceManager's term, and the ids issued. Thread-safe. */
final class Cluster {
  final long timestamp;
  final int epoch;
  final ClusterKeys keys;

  final ResourceTypes types;
  private final AtomicInteger lastApplication = new AtomicInteger();

  Cluster(long timestamp, int epoch, ClusterKeys keys, ResourceTypes types) {
    this.timestamp = timestamp;
    this.epoch = epoch;
    this.keys = keys;
    this.types = types;
  }

  ApplicationId issue() {
    return new ApplicationId(timestamp, lastApplication.updateAndGet(Math::incrementExact));
  }

  boolean issued(ApplicationId id) {
    return id.clusterTimestamp() == timestamp && id.id() >= 1 && id.id() <= lastApplication.get();
  }

  Credential credential(AttemptId attempt) {
    return keys.attemptCredential(attempt);
  }

  /** Whether the id is of this cluster and epoch. */
  boolean owns(ContainerIdDecoder id) {
    return id.clusterTimestamp() == timestamp && id.epoch() == epoch;
  }

  void write(ContainerView container, ContainerIdEncoder id) {
    id.clusterTimestamp(timestamp)
        .epoch(epoch)
        .application(container.application())
        .attempt(container.attempt())
        .sequence(container.sequence());
  }
}
