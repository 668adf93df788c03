package dev.heddle.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.config.ConfigCheck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The manual's links, Java and XML. {@link ManualIT} says which test runs each page's commands. */
class ManualTest {
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)#?([^)]*)\\)");

  /** What the pages' statements take for granted. */
  private static final String SETTING =
      """
      import dev.heddle.client.*;
      import dev.heddle.protocol.*;
      import dev.heddle.protocol.LocalResource.Visibility;
      import java.net.URI;
      import java.nio.file.Path;
      import java.util.List;
      import java.util.concurrent.CompletableFuture;

      class Example {
        void run(ClusterClient cluster, MasterClient master, ApplicationId id, URI uri, long modified) {
      """;

  @TempDir Path folder;

  @Test
  void everyLinkLeadsSomewhereAndTheReadmeLeadsToEveryPage() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Page page : Page.all()) {
      for (MatchResult link : LINK.matcher(page.text()).results().toList()) {
        Path file =
            link.group(1).isEmpty() ? page.file() : page.file().resolveSibling(link.group(1));
        if (!Files.exists(file) || !(link.group(2).isEmpty() || hasAnchor(file, link.group(2)))) {
          broken.add(page.name() + ": " + link.group());
        }
      }
      if (!page.name().equals("README.md")) {
        assertThat(new Page("README.md").text()).contains("(" + page.name() + ")");
      }
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void theVersionThatItNamesIsThisOne() throws IOException {
    Pattern version = Pattern.compile("heddle-(\\w+</artifactId>\\s*<version>)?(\\d+(\\.\\d+)+)");
    StringBuilder text = new StringBuilder(new Page("examples/hello/pom.xml").text());
    Page.all().forEach(page -> text.append(page.text()));
    assertThat(version.matcher(text).results().map(found -> found.group(2)))
        .containsOnly(Release.VERSION.replace("-SNAPSHOT", ""));
  }

  /** A whole class must be a part of an example's test, which the build runs. */
  @Test
  void itsJavaCompiles() throws IOException {
    List<String> blocks =
        Page.all().stream().flatMap(p -> p.blocks("java").stream()).map(Page.Block::code).toList();
    assertThat(blocks).isNotEmpty();
    for (String code : blocks) {
      if (code.startsWith("class ")) {
        assertThat(exampleTests()).contains(code.substring(0, code.lastIndexOf('}')));
      } else {
        Javac.compile(folder, "Example", SETTING + code + ";}}");
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"configuration, yarn-site.xml", "fair-policy, fair-scheduler.xml"})
  void itsSettingsAreAllHonoured(String page, String file) throws IOException {
    Files.writeString(folder.resolve(file), Page.doc(page).blocks("xml").get(0).code());
    ConfigCheck check = ConfigCheck.of(folder, Map.of());
    assertThat(check.errors()).isEmpty();
    assertThat(check.ignored()).isEmpty();
  }

  private static boolean hasAnchor(Path file, String anchor) {
    return new Page(file.toString())
        .headings().stream()
            .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", ""))
            .anyMatch(title -> title.replace(' ', '-').equals(anchor));
  }

  private static String exampleTests() throws IOException {
    StringBuilder text = new StringBuilder();
    try (Stream<Path> files = Files.walk(Release.ROOT.resolve("examples"))) {
      for (Path file : files.filter(path -> path.toString().endsWith("Test.java")).toList()) {
        text.append(Files.readString(file));
      }
    }
    return text.toString();
  }
}
