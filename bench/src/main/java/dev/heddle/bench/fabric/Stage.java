package dev.heddle.bench.fabric;

import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.transport.Crowd;
import dev.heddle.transport.wire.ContainerIdDecoder;
import dev.heddle.transport.wire.ContainerIdEncoder;
import java.util.List;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.MutableDirectBuffer;

/** What the simulated nodes and masters share. It belongs to the generator's thread. */
final class Stage {
  final Fleet fleet;
  final Crowd crowd;
  final ClusterKeys keys;
  final Containers containers;
  final Tally tally = new Tally();
  final MutableDirectBuffer buffer = new ExpandableArrayBuffer(1 << 16);

  /** Each master's application number. All are in their first attempt. */
  final int[] applications;

  /** For each node, the containers that have been granted and have not ended. */
  final int[] load;

  long clusterTimestamp;
  long nowNanos = System.nanoTime();

  Stage(Fleet fleet, Crowd crowd, ClusterKeys keys) {
    this.fleet = fleet;
    this.crowd = crowd;
    this.keys = keys;
    containers = new Containers(fleet);
    applications = new int[fleet.masters()];
    load = new int[fleet.nodes()];
  }

  static long idOf(ContainerIdDecoder id) {
    return (long) id.epoch() << Containers.SEQUENCE_BITS | id.sequence();
  }

  static void check(boolean condition, String fault) {
    if (!condition) {
      throw new IllegalStateException(fault);
    }
  }

  void learn(List<AttemptId> attempts) {
    clusterTimestamp = attempts.get(0).applicationId().clusterTimestamp();
    for (int i = 0; i < applications.length; i++) {
      applications[i] = attempts.get(i).applicationId().id();
    }
  }

  int application(long place) {
    return applications[Containers.master(place)];
  }

  void write(long place, long id, ContainerIdEncoder out) {
    out.clusterTimestamp(clusterTimestamp)
        .epoch((int) (id >>> Containers.SEQUENCE_BITS))
        .application(application(place))
        .attempt(1)
        .sequence(id & ((1L << Containers.SEQUENCE_BITS) - 1));
  }
}
