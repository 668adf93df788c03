package dev.heddle.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Reads operators' own files, which are kept outside the repository. */
class RealFilesTest {
  private static final Path SETS = Path.of(System.getProperty("heddle.root"), "../shared/configs");

  @BeforeEach
  void needsTheFiles() {
    assumeTrue(Files.isDirectory(SETS), "the real configuration sets are not in ../shared");
  }

  private static Config load(String set) {
    return Config.load(SETS.resolve(set), Map.of());
  }

  @Test
  void everyWellFormedSetIsValidAndItsWarningsAreShort() throws IOException {
    List<String> sets;
    try (Stream<Path> entries = Files.list(SETS)) {
      sets =
          entries
              .filter(Files::isDirectory)
              .map(set -> set.getFileName().toString())
              .filter(name -> !name.equals("truncated-xml"))
              .toList();
    }
    assertThat(sets).isNotEmpty();
    for (String set : sets) {
      Config config = load(set);
      config.check();
      assertThat(config.warnings()).as(set).hasSizeLessThan(6);
    }
  }

  @Test
  void valuesAreThoseThatHadoopReads() {
    assertThat(load("duplicates-crlf").text("yarn.scheduler.capacity.root.default.capacity"))
        .hasValue("10");
    assertThat(ResourceType.all(load("gpu-labels")))
        .extracting(ResourceType::name)
        .containsExactly("memory-mb", "vcores", "yarn.io/gpu");
    assertThat(load("bigtop-pseudo").get(NodeSettings.LOCAL_DIRS).get(0).toString())
        .contains(System.getProperty("user.name"));
    assertThatThrownBy(() -> load("truncated-xml")).hasMessageContaining("yarn-site.xml:566:");
  }
}
