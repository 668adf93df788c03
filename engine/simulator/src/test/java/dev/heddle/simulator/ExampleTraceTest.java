package dev.heddle.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.config.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Generates the example trace: a day of services and training jobs on too few GPUs. */
class ExampleTraceTest {
  private static final Path ROOT = Path.of(System.getProperty("heddle.root"));
  private static final Path PODS = ROOT.resolve("examples/traces/pods.csv");
  private static final Path NODES = ROOT.resolve("examples/traces/nodes.csv");
  private static final String REFRESH =
      "mvn -q -Dquick -pl engine/simulator -am test -Dtest=ExampleTraceTest -Dsurefire.failIfNoSpecifiedTests=false -Dheddle.refresh";

  @Test
  void theExampleIsCurrentAndItsPlanHelpsTheServingQueue() throws IOException {
    assertCurrent(PODS, pods());
    assertCurrent(NODES, nodes());
    ReplayResult result =
        new Replay(PODS)
            .nodes(NODES)
            .under(Config.load(ROOT.resolve("examples/traces/today"), Map.of()), null)
            .comparedWith(Config.load(ROOT.resolve("examples/traces/planned"), Map.of()), null)
            .run();
    JsonNode json = Replays.json(result);
    assertThat(result.warnings()).isEmpty();
    assertThat(json.at("/allocated").asInt()).isEqualTo(600);
    assertThat(json.at("/compared/allocated").asInt()).isEqualTo(600);
    assertThat(json.at("/compared/queues/0/waitSeconds/p90").asInt())
        .isLessThan(json.at("/queues/0/waitSeconds/p90").asInt());
  }

  private static void assertCurrent(Path file, String expected) throws IOException {
    if (System.getProperty("heddle.refresh") != null) {
      Files.writeString(file, expected);
    }
    assertThat(Files.readString(file))
        .withFailMessage("%s is stale. Refresh it with:%n%s", file, REFRESH)
        .isEqualTo(expected);
  }

  private static String nodes() {
    StringBuilder csv = new StringBuilder("sn,cpu_milli,memory_mib,gpu,model\n");
    for (int i = 0; i < 12; i++) {
      String shape =
          i < 4 ? "32000,131072,0," : i < 9 ? "48000,196608,4,T4" : "96000,524288,8,A100";
      csv.append(String.format(Locale.ROOT, "node-%02d,%s\n", i, shape));
    }
    return csv.toString();
  }

  private static String pods() {
    Random random = new Random(1);
    StringBuilder csv =
        new StringBuilder(
            "name,cpu_milli,memory_mib,num_gpu,gpu_spec,creation_time,deletion_time\n");
    long now = 0;
    for (int i = 0; i < 600; i++) {
      now += exponential(random, 100);
      int kind = random.nextInt(100);
      int gpus = kind < 15 ? 0 : kind < 85 ? 1 : kind < 95 ? 2 : kind < 99 ? 4 : 8;
      int milliCores = 500 * (2 + random.nextInt(14)) * Math.max(1, gpus);
      int memory = 4096 * (1 + random.nextInt(8)) * Math.max(1, gpus);
      String model = gpus >= 4 ? "A100" : "";
      long end = now + 60 + exponential(random, 6000);
      csv.append(
          String.format(
              Locale.ROOT,
              "pod-%03d,%d,%d,%d,%s,%d,%d\n",
              i,
              milliCores,
              memory,
              gpus,
              model,
              now,
              end));
    }
    return csv.toString();
  }

  private static long exponential(Random random, double mean) {
    return Math.round(-mean * StrictMath.log(1 - random.nextDouble()));
  }
}
