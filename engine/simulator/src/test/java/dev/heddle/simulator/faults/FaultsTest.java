package dev.heddle.simulator.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Node loss, master death, refresh, resize, gangs and preemption, under every policy. {@code
 * -Dheddle.seeds=N} runs more seeds, and {@code -Dheddle.firstSeed=S} starts at one that failed.
 */
class FaultsTest {
  private static final int FIRST_SEED = Integer.getInteger("heddle.firstSeed", 0);
  private static final int SEEDS = Integer.getInteger("heddle.seeds", 100);

  @TempDir Path folder;

  @Test
  void fifo() {
    Map<String, Integer> seen =
        check(random -> new FaultRun(random, Configurations::fifo, List.of("root.default")));
    assertThat(seen).containsKeys("gang", "resize", "reserved", "borrowed");
  }

  @Test
  void capacity() {
    Map<String, Integer> seen =
        check(
            random -> {
              boolean dominant = random.nextBoolean();
              boolean limitParent = random.nextInt(3) == 0;
              FaultRun run =
                  new FaultRun(
                      random,
                      () -> Configurations.randomCapacity(random, dominant, limitParent),
                      Configurations.LEAVES);
              run.world.laws.victimsAreForNodeRoom = !limitParent;
              return run;
            });
    assertThat(seen)
        .containsKeys("gang", "resize", "preempted", "room used", "USER_LIMIT", "MASTER_SHARE");
  }

  @Test
  @Tag("slow")
  void fair() {
    Map<String, Integer> seen =
        check(
            random -> {
              boolean dominant = random.nextBoolean();
              boolean limitParent = random.nextInt(3) == 0;
              FaultRun run =
                  new FaultRun(
                      random,
                      () -> Configurations.randomFair(folder, random, dominant, limitParent),
                      Configurations.LEAVES);
              run.world.laws.victimsAreForNodeRoom = !limitParent;
              return run;
            });
    assertThat(seen)
        .containsKeys("gang", "resize", "preempted", "room used", "RUNNING_APPLICATIONS");
  }

  @Test
  void nonsenseCannotOvercommitANodeOrLeakAnything() {
    Map<String, Integer> seen =
        check(
            random -> {
              FaultRun run =
                  new FaultRun(random, () -> new NonsensePolicy(random), Configurations.LEAVES);
              run.world.laws.policyIsSane = false;
              return run;
            });
    assertThat(seen).containsKeys("grant", "gang", "preempted");
  }

  private static Map<String, Integer> check(Function<Random, FaultRun> runs) {
    Map<String, Integer> seen = new TreeMap<>();
    for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      FaultRun run = runs.apply(new Random(seed * 0x9E3779B97F4A7C15L));
      try {
        run.run();
        assertThat(run.world.laws.policyFailures).isEmpty();
      } catch (AssertionError | RuntimeException failure) {
        throw new AssertionError(
            "seed %d, at %d ms: %s".formatted(seed, run.world.now, failure.getMessage()), failure);
      }
      run.world.laws.seen.forEach((what, times) -> seen.merge(what, times, Integer::sum));
    }
    return seen;
  }
}
