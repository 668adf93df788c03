package dev.heddle.policies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.ApplicationView;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.PolicyProvider;
import dev.heddle.spi.policy.QueueSpec;
import dev.heddle.spi.policy.QueueView;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PoliciesTest {
  private static final Amounts TOTAL = new Vector(1000, 100);

  /** Queue indexes: root 0, a 1, a.x 2, a.y 3, b 4, spare 5. */
  private static final String TREE =
      """
      root.queues=a, b,spare
      root.a.capacity=75
      root.a.maximum-capacity=80
      root.a.queues=x,y
      root.a.x.capacity=50
      root.a.x.maximum-capacity=36.25
      root.a.y.capacity=50
      root.a.y.ordering-policy=fair
      root.b.capacity=25
      root.b.maximum-capacity=-1
      """;

  private record Vector(long memory, long vcores) implements Amounts {
    @Override
    public int size() {
      return 2;
    }

    @Override
    public long get(int resource) {
      return resource == MEMORY ? memory : vcores;
    }
  }

  private record Queue(int index, String path, Amounts used) implements QueueView {}

  private record App(int number, int priority, QueueView queue, Amounts used)
      implements ApplicationView {}

  @Test
  void bothAreFoundAndHaveADefaultQueue() {
    assertThat(ServiceLoader.load(PolicyProvider.class))
        .filteredOn(provider -> !provider.name().equals("fair"))
        .allSatisfy(
            provider ->
                assertThat(provider.create(key -> Optional.empty()).queues().children())
                    .extracting(QueueSpec::name)
                    .containsExactly("default"))
        .extracting(PolicyProvider::name)
        .containsExactly("fifo", "share");
  }

  @Test
  void queuesRankByTheirDominantUseOfTheirGuarantee() {
    Policy policy = share(TREE);
    Stream<Queue> queues = Stream.of(queue(5, 0, 0), queue(4, 10, 21), queue(1, 600, 1));
    assertThat(queues.sorted((a, b) -> Arrays.compare(rank(policy, a), rank(policy, b))))
        .extracting(Queue::index)
        .containsExactly(1, 4, 5);
  }

  @Test
  void maximumCapacitiesMultiplyDownTheTree() {
    assertThat(ceiling(1)).containsExactly(800, 80);
    assertThat(ceiling(2)).containsExactly(290, 29);
    assertThat(ceiling(4)).containsOnly(Long.MAX_VALUE);
  }

  @Test
  void applicationsRankByPriorityThenByAgeOrUse() {
    assertThat(order(new FifoProvider().create(key -> Optional.empty()), 1))
        .containsExactly(3, 1, 2, 4);
    assertThat(order(share(TREE), 2)).containsExactly(3, 1, 2, 4);
    assertThat(order(share(TREE), 3)).containsExactly(3, 2, 1, 4);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "root.b.capacity=30 | root.queues: the capacities of a, b, spare add up to 105.0, not 100",
        "root.b.capacity=25d | root.b.capacity: \"25d\" is not a number from 0 to 100",
        "root.b.maximum-capacity=101 | root.b.maximum-capacity: \"101\" is not a number",
        "root.b.ordering-policy=lifo | 'lifo' is neither fifo nor fair",
        "root.b.queues=c.d | the queue name 'c.d' has a dot in it"
      })
  void wrongSettingsAreNamed(String setting, String message) {
    assertThatThrownBy(() -> share(TREE + setting))
        .isInstanceOf(InvalidSettingException.class)
        .hasMessageContaining(message);
  }

  private static Policy share(String lines) {
    Map<String, String> values = new HashMap<>();
    lines
        .lines()
        .map(line -> line.split("=", 2))
        .forEach(pair -> values.put("yarn.scheduler.capacity." + pair[0], pair[1]));
    return new ShareProvider().create(key -> Optional.ofNullable(values.get(key)));
  }

  private static Queue queue(int index, long memory, long vcores) {
    return new Queue(index, "", new Vector(memory, vcores));
  }

  private static long[] ceiling(int queue) {
    long[] ceiling = {Long.MAX_VALUE, Long.MAX_VALUE};
    share(TREE).ceiling(queue(queue, 0, 0), TOTAL, ceiling);
    return ceiling;
  }

  private static Stream<Integer> order(Policy policy, int queueIndex) {
    Queue queue = queue(queueIndex, 0, 0);
    return Stream.of(
            new App(4, Integer.MIN_VALUE, queue, new Vector(0, 0)),
            new App(2, 0, queue, new Vector(10, 1)),
            new App(1, 0, queue, new Vector(10, 2)),
            new App(3, 1, queue, new Vector(900, 90)))
        .sorted((a, b) -> Arrays.compare(rank(policy, a), rank(policy, b)))
        .map(App::number);
  }

  private static long[] rank(Policy policy, Object entry) {
    long[][] rank = new long[1][];
    if (entry instanceof App app) {
      policy.rankApplication(app, TOTAL, (major, minor) -> rank[0] = new long[] {major, minor});
    } else {
      policy.rankQueue((Queue) entry, TOTAL, (major, minor) -> rank[0] = new long[] {major, minor});
    }
    return rank[0];
  }
}
