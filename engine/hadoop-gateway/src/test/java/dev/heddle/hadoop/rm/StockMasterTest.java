package dev.heddle.hadoop.rm;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.QueueStatistics;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.junit.jupiter.api.Test;

/** What a master that uses Hadoop's {@link AMRMClient} receives. */
class StockMasterTest extends GatewayCluster {
  private static final List<String> HOSTS = List.of("127.0.0.1", "127.0.0.2");
  private static final int STRICT = 2;

  @Test
  void aCountThatCrossesWithGrantsBringsNoExtras() throws Exception {
    start();
    ApplicationId id = yarn.submitApplication(unmanaged());
    AMRMClient<ContainerRequest> client = library(id);
    Deque<ContainerRequest> wanted = new ArrayDeque<>();
    Runnable want =
        () -> {
          wanted.add(new ContainerRequest(GIGABYTE, null, null, Priority.newInstance(1)));
          client.addContainerRequest(wanted.getLast());
        };
    IntStream.range(0, 10).forEach(unused -> want.run());
    assertThat(client.allocate(0).getAllocatedContainers()).isEmpty();
    addNode("127.0.0.1", 100);
    soon().until(() -> held(id) == 10);

    want.run();
    List<Container> received = new ArrayList<>();
    for (int beat = 0; beat < 3; beat++) {
      for (Container container : client.allocate(0).getAllocatedContainers()) {
        received.add(container);
        client.removeContainerRequest(wanted.remove());
      }
    }

    assertThat(received).hasSize(11);
    assertThat(held(id)).isEqualTo(11);
    QueueStatistics queue = yarn.getQueueInfo("default").getQueueStatistics();
    assertThat(queue.getPendingMemoryMB()).isZero();
    assertThat(queue.getAllocatedMemoryMB()).isEqualTo(11 * 1024);
  }

  /**
   * The master adds and withdraws requests of two sizes, some for one host only. It deals with its
   * answers late, and the cluster is so small that most grants are made between two calls.
   */
  @Test
  void neverGetsTooFew() throws Exception {
    start("yarn.scheduler.capacity.node-locality-delay=0");
    for (String host : HOSTS) {
      addNode(host, 3);
    }
    for (int seed = 1; seed <= 8; seed++) {
      ApplicationId id = yarn.submitApplication(unmanaged());
      Fickle master = new Fickle(library(id), new Random(seed));
      for (int round = 0; round < 4; round++) {
        for (int step = 0; step < 10; step++) {
          master.step(id);
        }
        master.settle(seed);
        master.moveARequestThatWasJustGranted(id, seed);
        master.settle(seed);
      }
      assertThat(master.used).as("seed %d", seed).isPositive();
      yarn.killApplication(id);
    }
  }

  private int held(ApplicationId id) throws Exception {
    return yarn.getApplicationReport(id).getApplicationResourceUsageReport().getNumUsedContainers();
  }

  private final class Fickle {
    final AMRMClient<ContainerRequest> client;
    final Random random;
    final List<ContainerRequest> wanted = new ArrayList<>();
    final List<Container> unread = new ArrayList<>();
    final List<Container> busy = new ArrayList<>();
    int used;

    Fickle(AMRMClient<ContainerRequest> client, Random random) {
      this.client = client;
      this.random = random;
    }

    void step(ApplicationId id) throws Exception {
      switch (random.nextInt(8)) {
        case 0, 1, 2 -> want();
        case 3 -> {
          if (!wanted.isEmpty()) {
            client.removeContainerRequest(wanted.remove(random.nextInt(wanted.size())));
            want();
          }
        }
        case 4 -> read();
        case 5 -> {
          releaseAll();
          beat();
          // A round trip, in which the node can confirm and the scheduler grant again.
          held(id);
        }
        default -> beat();
      }
    }

    /** Asks for nothing new, and must then get all that it still wants. */
    void settle(int seed) {
      soon()
          .alias("seed " + seed + " gets all that it wants")
          .pollInterval(Duration.ofMillis(1))
          .until(
              () -> {
                releaseAll();
                beat();
                read();
                return wanted.isEmpty();
              });
    }

    /** It asks for a host that it has just filled, so that the grant comes after the call. */
    void moveARequestThatWasJustGranted(ApplicationId id, int seed) throws Exception {
      int host = random.nextInt(HOSTS.size());
      want(wholeOf(host));
      settle(seed);
      ContainerRequest request = wholeOf(host);
      want(request);
      ContainerId newest = Collections.max(busy).getId();
      releaseAll();
      beat();
      ApplicationAttemptId attempt = ApplicationAttemptId.newInstance(id, 1);
      soon()
          .until(
              () ->
                  yarn.getContainers(attempt).stream()
                      .anyMatch(each -> each.getContainerId().compareTo(newest) > 0));
      wanted.remove(request);
      client.removeContainerRequest(request);
      want(wholeOf(1 - host));
    }

    private static ContainerRequest wholeOf(int host) {
      return new ContainerRequest(
          Resource.newInstance(3072, 1),
          new String[] {HOSTS.get(host)},
          null,
          Priority.newInstance(STRICT),
          false);
    }

    private void want(ContainerRequest request) {
      wanted.add(request);
      client.addContainerRequest(request);
    }

    private void want() {
      int priority = 1 + random.nextInt(2);
      boolean named = priority == STRICT || random.nextBoolean();
      want(
          new ContainerRequest(
              Resource.newInstance(random.nextInt(4) == 0 ? 2048 : 1024, 1),
              named ? new String[] {HOSTS.get(random.nextInt(HOSTS.size()))} : null,
              null,
              Priority.newInstance(priority),
              priority != STRICT));
    }

    private void beat() throws Exception {
      unread.addAll(client.allocate(0).getAllocatedContainers());
    }

    private void read() {
      for (Container container : unread) {
        busy.add(container);
        wanted.stream()
            .filter(request -> suits(request, container))
            .findFirst()
            .ifPresent(
                request -> {
                  wanted.remove(request);
                  client.removeContainerRequest(request);
                  used++;
                });
      }
      unread.clear();
    }

    private void releaseAll() {
      busy.forEach(container -> client.releaseAssignedContainer(container.getId()));
      busy.clear();
    }

    private static boolean suits(ContainerRequest request, Container container) {
      return request.getPriority().equals(container.getPriority())
          && request.getCapability().equals(container.getResource())
          && (request.getRelaxLocality()
              || request.getNodes().contains(container.getNodeId().getHost()));
    }
  }
}
