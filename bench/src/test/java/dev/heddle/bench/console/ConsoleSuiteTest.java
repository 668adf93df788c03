package dev.heddle.bench.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ConsoleSuiteTest {
  @Test
  void everyRouteAnswersWholeAtASizeThatTimesNothing(@TempDir Path folder) throws Exception {
    Path jar = Path.of(System.getProperty("heddle.root"), "engine/cli/target/heddle.jar");
    assumeTrue(Files.exists(jar), "the heddle command has not been packaged");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();

    Map<String, Double> figures =
        ConsoleSuite.run(
            new ConsoleSuite.Scale(400, 100, 1, 1, Duration.ofSeconds(3)),
            List.of(java, "-XX:TieredStopAtLevel=1", "-jar", jar.toString()),
            folder);

    assertThat(figures.values()).allMatch(Double::isFinite);
    assertThat(figures)
        .extractingByKeys("slowestRouteMillis", "pollsPerSecond", "schedulerRateWhilePolled")
        .allMatch(figure -> figure > 0);
  }
}
