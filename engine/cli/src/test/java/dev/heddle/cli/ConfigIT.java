package dev.heddle.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.heddle.config.Config;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ConfigIT extends SandboxTestBase {
  private JsonNode check(String capacity, int status) throws IOException {
    Config.defaults()
        .with(Map.of("yarn.scheduler.capacity.root.default.capacity", capacity))
        .writeTo(box.folder.resolve("conf"));
    return json(status, "config", "check", "conf", "--json");
  }

  private JsonNode json(int status, String... line) throws IOException {
    return new ObjectMapper().readTree(box.heddle(line).exits(status).out());
  }

  @Test
  void checkShowsSharesOrErrors() throws IOException {
    assertThat(check("100", 0).at("/queues/1/guaranteedShare").asDouble()).isEqualTo(1);
    assertThat(check("[memory=4Gi]", 0).at("/queues/1/guaranteedShare").isNull()).isTrue();
    assertThat(check("most", 2).at("/errors/0").asText()).contains("capacity-scheduler.xml:3:");
    box.heddle("config", "check", "absent").isRefused(2, "absent");
  }

  @Test
  void suggestSizesTasksForAMachine() throws IOException {
    JsonNode advice = json(0, "config", "suggest", "--memory", "48g", "--cores", "12", "--json");
    assertThat(advice.at("/settings/mapreduce.reduce.memory.mb").asInt()).isEqualTo(4096);
    box.heddle("config", "suggest", "--cores", "0").isRefused(2, "0 cores");
  }
}
