package dev.heddle.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.core.RandomCommands.Pace;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * After every command: no limit is passed, nothing leaks, nothing grantable waits, and each grant
 * went to the best-ranked ask that fitted. {@code -Dheddle.seeds=N} runs more seeds.
 */
class SchedulerPropertyTest {
  private static final int COMMANDS = 600;
  private static final int SEEDS = Integer.getInteger("heddle.seeds", 60);

  @ParameterizedTest
  @EnumSource
  void agreesWithTheModel(Pace pace) {
    check(pace, 0, SEEDS);
  }

  @Tag("slow")
  @ParameterizedTest
  @EnumSource
  void agreesWithTheModelOnManyMoreSeeds(Pace pace) {
    check(pace, SEEDS, SEEDS + 1_000);
  }

  @Test
  void theSameCommandsGiveTheSameGrants() {
    assertThat(run(Pace.BATCHED, 7).history)
        .isEqualTo(run(Pace.BATCHED, 7).history)
        .isNotEqualTo(run(Pace.BATCHED, 8).history);
  }

  private static void check(Pace pace, int firstSeed, int endSeed) {
    int grants = 0;
    int localGrants = 0;
    for (int seed = firstSeed; seed < endSeed; seed++) {
      Referee referee = run(pace, seed);
      grants += referee.grants;
      localGrants += referee.localGrants;
    }
    assertThat(grants).as("grants checked").isGreaterThan(40 * (endSeed - firstSeed));
    assertThat(localGrants).as("grants on a named host or rack").isGreaterThan(grants / 10);
  }

  private static Referee run(Pace pace, long seed) {
    RandomCommands commands = new RandomCommands(seed, pace);
    try {
      commands.run(COMMANDS);
    } catch (AssertionError | RuntimeException failure) {
      throw new AssertionError(pace + ", seed " + seed + ": " + failure.getMessage(), failure);
    }
    return commands.referee;
  }
}
