package dev.heddle.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.cli.Sandbox.Command;
import dev.heddle.protocol.internal.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplayIT extends SandboxTestBase {
  private static final Path EXAMPLES = Sandbox.ROOT.resolve("examples/traces");
  private static final Path ALIBABA = Sandbox.ROOT.resolve("../shared/traces/alibaba");

  @Test
  void theExampleTrace() throws IOException {
    assertAccountedForAndRepeatable(EXAMPLES.resolve("pods.csv"), EXAMPLES.resolve("nodes.csv"));
  }

  @Test
  void theAlibabaTrace() throws IOException {
    assumeTrue(Files.isDirectory(ALIBABA), "the Alibaba trace is not beside this checkout");
    assertAccountedForAndRepeatable(
        ALIBABA.resolve("openb_pod_list_default.csv"),
        ALIBABA.resolve("openb_node_list_all_node.csv"));
  }

  @Test
  void aMalformedRowIsNamedByFileAndLine() throws IOException {
    List<String> rows = new ArrayList<>(Files.readAllLines(EXAMPLES.resolve("pods.csv")));
    rows.set(6, rows.get(6).replaceFirst(",[0-9]+,", ",many,"));
    Files.write(box.folder.resolve("broken.csv"), rows);

    box.heddle("replay", "--trace", "broken.csv").isRefused(2, "broken.csv:7", "many");
    box.heddle("replay", "--trace", "absent.csv").isRefused(2, "absent.csv");
  }

  @Test
  void twoConfigurationsShareOnePage() throws IOException {
    String trace = Files.copy(EXAMPLES.resolve("pods.csv"), box.folder.resolve("t.csv")).toString();
    String today = EXAMPLES.resolve("today").toString();
    String planned = EXAMPLES.resolve("planned").toString();

    box.heddle(
            "replay", "--trace", trace, "--conf", today, "--compare", planned, "--html", "r.html")
        .exits(0);

    assertThat(Files.readString(box.folder.resolve("r.html")))
        .contains("A: " + today, "B: " + planned, "root.serving", "<svg");
    box.heddle("replay", "--trace", trace, "--html", "t.csv").isRefused(2, "is an input");
    box.heddle("replay", "--trace", trace, "--html", "no/r.html").isRefused(2, "does not exist");
  }

  private void assertAccountedForAndRepeatable(Path trace, Path nodes) throws IOException {
    String[] line = {"replay", "--trace", trace.toString(), "--nodes", nodes.toString(), "--json"};
    Command first = box.heddle(line).exits(0);

    JsonObject result = first.json();
    assertThat(result.longValue("nodes")).isEqualTo(Files.readAllLines(nodes).size() - 1);
    assertThat(result.longValue("allocated")).isPositive();
    assertThat(result.longValue("requested"))
        .isEqualTo(Files.readAllLines(trace).size() - 1)
        .isEqualTo(result.longValue("allocated") + result.longValue("unsatisfiable"));
    assertThat(box.heddle(line).exits(0).out()).isEqualTo(first.out());
  }
}
