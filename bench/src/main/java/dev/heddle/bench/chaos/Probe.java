package dev.heddle.bench.chaos;

import dev.heddle.client.ClusterClient;
import dev.heddle.client.MasterClient;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.ResourceRequest;
import dev.heddle.protocol.Submission;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;

/** An unmanaged master that always wants one small container, and so sees when grants stop. */
final class Probe {
  private static final ResourceRequest ONE = ResourceRequest.of(Resource.of(128, 1), 1);
  private static final long PAUSE_MILLIS = 50;

  /** The latest grant's. */
  volatile int epoch;

  volatile long grantedAt;

  final ApplicationId id;
  private final Map<Integer, Long> firstGrants = new ConcurrentHashMap<>();
  private final MasterClient master;
  private final Thread thread = new Thread(this::ask, "probe");
  private volatile boolean ending;

  Probe(ClusterClient cluster) throws InterruptedException {
    id = cluster.createApplication().id();
    cluster.submit(Submission.builder(id).name("probe").unmanaged(true).build());
    master = MasterClient.unmanaged(cluster, id);
    master.register();
    thread.setDaemon(true);
    thread.start();
  }

  /** When the first grant of any later epoch came, by {@link System#nanoTime}. */
  OptionalLong firstGrantAfter(int earlier) {
    return firstGrants.entrySet().stream()
        .filter(grant -> grant.getKey() > earlier)
        .mapToLong(Map.Entry::getValue)
        .min();
  }

  void finish() throws InterruptedException {
    ending = true;
    thread.join();
    master.finish(FinalStatus.SUCCEEDED, "");
    master.close();
  }

  private void ask() {
    try {
      master.request(ONE);
      while (!ending) {
        for (Container container : master.allocate(Duration.ofSeconds(1)).granted()) {
          long now = System.nanoTime();
          firstGrants.putIfAbsent(container.id().epoch(), now);
          epoch = container.id().epoch();
          grantedAt = now;
          master.release(container.id());
          Thread.sleep(PAUSE_MILLIS);
          master.request(ONE);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
