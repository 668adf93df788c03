package dev.heddle.resourcemanager;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.config.Config;
import dev.heddle.transport.wire.NodeRegisteredDecoder;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Racks from tables as people save them, and from scripts that work or do not. */
class TopologyTest {
  private static final List<String> HOSTS = List.of("127.0.0.1", "127.0.0.2");

  @TempDir Path folder;
  private final List<String> warnings = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aTableReadsTheSameHoweverItWasSaved(String encoding) throws IOException {
    Files.writeString(
        folder.resolve("racks"),
        "\ufeff127.0.0.1\t/a # near\r\n\r\nlonely\r\n  127.0.0.2\u00a0b ",
        Charset.forName(encoding));
    assertThat(
            topology("net.topology.table.file.name", "racks")
                .racksOf(List.of("127.0.0.1", "127.0.0.2", "127.0.0.3")))
        .containsExactly("/a", "/b", "/default-rack");
    assertThat(warnings).singleElement().asString().contains("racks:3");
  }

  @Test
  void aMissingTableOrScriptIsAWarning() {
    assertThat(topology("net.topology.table.file.name", "absent").knownRack("a"))
        .isEqualTo(Topology.DEFAULT_RACK);
    assertThat(topology("net.topology.script.file.name", "absent").racksOf(HOSTS))
        .containsOnly("/default-rack");
    assertThat(warnings).hasSize(2).allMatch(warning -> warning.contains("absent"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"echo /only-one", "echo /a /b; exit 1", "sleep 600", "yes /a"})
  void aScriptThatFailsGivesTheDefaultRack(String body) throws IOException {
    assertThat(topology("net.topology.script.file.name", script(body)).racksOf(HOSTS))
        .containsExactly("/default-rack", "/default-rack");
  }

  @Test
  void aNodeJoinsInTheRackThatTheScriptGivesAndOthersAreServedMeanwhile() throws IOException {
    String script =
        script(
            "touch \"$0.asked\"; until [ -e \"$0.go\" ]; do sleep 0.05; done; for a; do echo /of-$a; done");
    try (TestCluster cluster = new TestCluster("net.topology.script.file.name", script)) {
      FakeNode node = cluster.connectNode();
      node.register(Map.of("memory-mb", 1024L, "vcores", 1L));
      TestCluster.eventually(() -> assertThat(Path.of(script + ".asked")).exists());
      assertThat(cluster.runUnmanaged().allocate().nodeCount()).isZero();
      Files.createFile(Path.of(script + ".go"));
      node.inbox.next(new NodeRegisteredDecoder());
      assertThat(cluster.report(node).rack()).isEqualTo("/of-127.0.0.1");
    }
  }

  private String script(String body) throws IOException {
    Path script = Files.writeString(folder.resolve("racks.sh"), "#!/bin/sh\n" + body + "\n");
    assertThat(script.toFile().setExecutable(true)).isTrue();
    return script.toString();
  }

  private Topology topology(String key, String value) {
    return new Topology(
        Config.load(folder, Map.of(key, value, "heddle.resourcemanager.lookup-timeout-ms", "500")),
        warnings);
  }
}
