package dev.heddle.bench.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.bench.differential.Scenario.Job;
import dev.heddle.bench.differential.Scenario.Size;
import dev.heddle.bench.scheduler.Contender;
import dev.heddle.config.Config;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Heddle and Hadoop read the same files, get the same demands, and settle on the same shares. */
class DifferentialTest {
  /** For each policy. */
  private static final int SEEDS = Integer.getInteger("heddle.seeds", 24);

  private static final Size SMALL = new Size(1024, 1);

  @TempDir Path folder;

  private Outcome heddle;
  private Outcome hadoop;

  @BeforeEach
  void needsHadoop() {
    assumeTrue(
        Runtime.version().feature() <= Contender.LAST_JDK_FOR_HADOOP,
        "Hadoop's schedulers do not start on this JDK");
  }

  static IntStream seeds() {
    return IntStream.range(0, SEEDS);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void capacity(int seed) throws IOException {
    assertAgreement(Scenarios.capacity(seed), seed);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void fair(int seed) throws IOException {
    assertAgreement(Scenarios.fair(seed), seed);
  }

  @Test
  void anotherWeightIsNoticed() throws IOException {
    String queues =
        "<allocations><queue name='a'><weight>%s</weight></queue><queue name='b'/></allocations>";
    List<Job> jobs = List.of(job("root.a", "ann", 100), job("root.b", "bob", 100));
    run(hundred(true, queues.formatted("1"), jobs));
    Outcome even = hadoop;
    Scenario tilted = hundred(true, queues.formatted("1.1"), jobs);
    run(tilted);
    assertThat(heddle.disagreements(even, tilted)).hasSize(2);
  }

  /** Hadoop measures such a queue against its demand, and Heddle against its minimum. */
  @Test
  void ruleOfUnmetMinimums() throws IOException {
    String minimum = "<minResources>102400 mb, 0 vcores</minResources>";
    run(
        hundred(
            true,
            "<allocations><queue name='a'>%s</queue><queue name='b'>%s</queue></allocations>"
                .formatted(minimum, minimum),
            List.of(job("root.a", "ann", 60), job("root.b", "bob", 200))));
    assertThat(hadoop.containersByJob()).containsExactly(38, 62);
    assertThat(heddle.containersByJob()).containsExactly(50, 50);
  }

  /**
   * Hadoop keeps the vcores that a queue at its maximum of memory cannot use; Heddle lends them.
   */
  @Test
  void ruleOfWithheldHeadroom() throws IOException {
    String prefix = "yarn.scheduler.capacity.";
    String queues =
        Scenario.properties(
            Map.of(
                prefix + "resource-calculator", Scenarios.DOMINANT_CALCULATOR,
                prefix + "root.queues", "a,b",
                prefix + "root.a.capacity", 50,
                prefix + "root.a.maximum-capacity", 50,
                prefix + "root.b.capacity", 50,
                prefix + "root.b.user-limit-factor", 2));
    run(
        hundred(
            false,
            queues,
            List.of(
                new Job("root.a", "ann", new Size(8192, 1), 100, false),
                new Job("root.b", "bob", new Size(1024, 2), 100, false))));
    assertThat(hadoop.containersByJob()).containsExactly(6, 25);
    assertThat(heddle.containersByJob()).containsExactly(6, 47);
  }

  /** Both take a leaf's use as the sum of its users' dominant shares. */
  @Test
  void usersWhoNeedDifferentResourcesDoNotBlockEachOther() throws IOException {
    String prefix = "yarn.scheduler.capacity.";
    String queues =
        Scenario.properties(
            Map.of(
                prefix + "resource-calculator", Scenarios.DOMINANT_CALCULATOR,
                prefix + "root.queues", "a,b",
                prefix + "root.a.capacity", 20,
                prefix + "root.a.minimum-user-limit-percent", 50,
                prefix + "root.a.user-limit-factor", -1,
                prefix + "root.b.capacity", 80));
    run(
        hundred(
            false,
            queues,
            List.of(
                new Job("root.a", "ann", new Size(2048, 1), 100, false),
                new Job("root.a", "bob", new Size(1024, 2), 100, false))));
    assertThat(hadoop.containersByJob()).containsExactly(34, 32);
    assertThat(heddle.containersByJob()).containsExactly(34, 32);
  }

  @Test
  void ruleOfRoundedUserLimits() throws IOException {
    String prefix = "yarn.scheduler.capacity.";
    String queues =
        Scenario.properties(
            Map.of(
                prefix + "resource-calculator",
                Scenarios.DOMINANT_CALCULATOR,
                prefix + "root.queues",
                "a,b",
                prefix + "root.a.capacity",
                10.5,
                prefix + "root.b.capacity",
                89.5));
    run(hundred(false, queues, List.of(new Job("root.a", "ann", new Size(1024, 1), 100, false))));
    assertThat(hadoop.containersByJob()).containsExactly(11);
    assertThat(heddle.containersByJob()).containsExactly(12);
  }

  private void assertAgreement(Scenario scenario, int seed) throws IOException {
    run(scenario);
    assertThat(hadoop.gigabytes("root")).isPositive();
    assertThat(heddle.disagreements(hadoop, scenario))
        .as(
            "Heddle against Hadoop, seed %d%n%s%s%nHeddle %s%nHadoop %s",
            seed,
            scenario.queues(),
            scenario.jobs(),
            heddle.containersByJob(),
            hadoop.containersByJob())
        .isEmpty();
  }

  private void run(Scenario scenario) throws IOException {
    scenario.writeTo(folder);
    Config config = Config.load(folder, Map.of());
    heddle = Outcome.of(scenario.jobs(), new HeddleSide(config, scenario.nodes(), scenario.node()));
    hadoop = Outcome.of(scenario.jobs(), new HadoopSide(scenario, folder));
  }

  /** Room for a hundred small containers. */
  private static Scenario hundred(boolean fair, String queues, List<Job> jobs) {
    return new Scenario(fair, false, queues, 1, new Size(100 * 1024, 100), jobs);
  }

  private static Job job(String queue, String user, int wanted) {
    return new Job(queue, user, SMALL, wanted, false);
  }
}
