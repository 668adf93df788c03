package dev.heddle.config;

import static dev.heddle.config.Folder.document;
import static dev.heddle.config.Folder.load;
import static dev.heddle.config.Folder.loadText;
import static dev.heddle.config.Folder.property;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SiteFileReaderTest {
  @TempDir Path dir;

  @Test
  void theLastValueWinsUnlessAnEarlierOneIsFinalOrItIsEmpty() throws IOException {
    Files.writeString(
        dir.resolve("core-site.xml"),
        document("<property name='locked' value='first' final='true'/>"));
    Config config =
        load(
            dir,
            property("a", "1"),
            property("\n a\n", " 2 "),
            property("a", ""),
            property("locked", "second"));
    assertThat(config.text("a")).hasValue("2");
    assertThat(config.text("locked")).hasValue("first");
    assertThat(config.warnings())
        .containsExactly(
            dir.resolve("yarn-site.xml")
                + ":7: locked has no effect: it is final at "
                + dir.resolve("core-site.xml")
                + ":2");
    assertThat(config.with(Map.of("locked", "typed")).text("locked")).hasValue("typed");
  }

  @Test
  void aDeprecatedKeyIsAnotherNameForItsSuccessor() throws IOException {
    Config config = load(dir, property("fs.defaultFS", "new"), property("fs.default.name", "old"));
    assertThat(config.text("fs.defaultFS")).hasValue("old");
    assertThat(config.text("fs.default.name")).hasValue("old");
  }

  @Test
  void commentsCdataAndOtherToolsElementsLeaveTheValueWhole() throws IOException {
    Config config =
        load(
            dir,
            "<property><name>a</name><value>x<!-- y --><![CDATA[<z>]]>&amp;</value>"
                + "<depends-on><property><name>b</name></property></depends-on></property>");
    assertThat(config.text("a")).hasValue("x<z>&");
    assertThat(config.warnings()).isEmpty();
  }

  @Test
  void slipsOfTheHandDrawWarnings() throws IOException {
    Config config =
        load(
            dir,
            "<property><name>a</name><value>1</value><name>b</name><value>2</value></property>",
            "<property><name>c</name><vaule>3</vaule></property>",
            "<property><value>4</value></property>",
            "<propery/>");
    assertThat(String.join("\n", config.warnings()))
        .contains(
            ":2: a has no effect",
            ":3: c has no <value>",
            ":4: a <property> with no <name>",
            ":5: <propery>");
  }

  @ParameterizedTest
  @CsvSource({"UTF-8,true", "UTF-16LE,true", "UTF-16BE,true", "GBK,false"})
  void readsMarkedAndDeclaredEncodings(String encoding, boolean marked) throws IOException {
    String start = marked ? "\ufeff" : "<?xml version='1.0' encoding='" + encoding + "'?>";
    Files.writeString(
        dir.resolve("yarn-site.xml"),
        start + document(property("a", "队列")),
        Charset.forName(encoding));
    assertThat(Config.load(dir, Map.of()).text("a")).hasValue("队列");
  }

  @Test
  void anUndeclaredEncodingIsRefusedAtItsLine() throws IOException {
    Files.writeString(
        dir.resolve("yarn-site.xml"), document("", "<!-- 队列 -->"), Charset.forName("GBK"));
    assertThatThrownBy(() -> Config.load(dir, Map.of()))
        .hasMessageContainingAll("yarn-site.xml:3:", "save it as UTF-8");
  }

  @Test
  void blankLinesBeforeTheDeclarationAreSkippedAndCounted() throws IOException {
    Config config =
        loadText(dir, "\r\n\r\n<?xml version='1.0'?>\r\n" + document(property("a", "1")));
    assertThat(config.invalid("a", "no")).hasMessageEndingWith("yarn-site.xml:5: a: no");
  }

  @Test
  void blankLinesMayFollowAByteOrderMark() throws IOException {
    Config config =
        loadText(dir, "\ufeff\r\n\r\n<?xml version='1.0'?>\r\n" + document(property("a", "1")));
    assertThat(config.invalid("a", "no")).hasMessageEndingWith("yarn-site.xml:5: a: no");
    assertThatThrownBy(() -> loadText(dir, "\ufeff")).hasMessageContaining("is empty");
  }

  @Test
  void brokenXmlIsRefusedOnOneLine() {
    assertThatThrownBy(() -> loadText(dir, "<configuration>\n" + property("a", "1") + "\n"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("yarn-site.xml:3:", "<configuration>")
        .hasMessageNotContaining("\n");
    assertThatThrownBy(() -> load(dir, property("a", "b & c"))).hasMessageContaining("xml:2:");
    assertThatThrownBy(() -> loadText(dir, " \n")).hasMessageContaining("is empty");
  }

  @Test
  void includesAreRelativeToTheIncludingFileAndMayFallBack() throws IOException {
    Path more = Files.createDirectory(dir.resolve("more"));
    Files.writeString(more.resolve("one.xml"), document("<xi:include href='two.xml'/>"));
    Files.writeString(more.resolve("two.xml"), document("", property("a", "included")));
    Config config =
        load(
            dir,
            property("a", "early"),
            "<xi:include href='more/one.xml'><xi:fallback>"
                + property("a", "unused")
                + "</xi:fallback></xi:include>",
            "<xi:include href='absent.xml'><xi:fallback>"
                + property("b", "fallback")
                + "</xi:fallback></xi:include>");
    assertThat(config.text("a")).hasValue("included");
    assertThat(config.text("b")).hasValue("fallback");
    assertThat(config.invalid("a", "no")).hasMessage(more.resolve("two.xml") + ":3: a: no");
  }

  @ParameterizedTest
  @CsvSource({
    "absent.xml,does not exist",
    "yarn-site.xml,includes itself",
    "http://127.0.0.1:1/a.xml,must name a local file"
  })
  void aBadIncludeIsRefused(String href, String cause) {
    assertThatThrownBy(() -> load(dir, "<xi:include href='" + href + "'/>"))
        .hasMessageContainingAll("yarn-site.xml:2:", cause);
  }

  @Test
  void onlyInternalEntitiesAreExpanded() throws IOException {
    String body = document(property("a", "&e;"));
    assertThat(loadText(dir, "<!DOCTYPE configuration [<!ENTITY e 'in'>]>" + body).text("a"))
        .hasValue("in");
    Path outside = Files.writeString(dir.resolve("outside.txt"), "out");
    Path dtd = Files.writeString(dir.resolve("outside.dtd"), "<!ENTITY e 'out'>");
    for (String type :
        new String[] {
          "[<!ENTITY e SYSTEM '" + outside.toUri() + "'>]",
          "SYSTEM '" + dtd.toUri() + "'",
          "[<!ENTITY % p SYSTEM '" + dtd.toUri() + "'> %p;]"
        }) {
      assertThatThrownBy(() -> loadText(dir, "<!DOCTYPE configuration " + type + ">" + body), type)
          .isInstanceOf(ConfigException.class)
          .hasMessageContaining("entity");
    }
  }

  @Test
  void sizeAndDepthAreLimited() throws IOException {
    assertThatThrownBy(() -> load(dir, "<a>".repeat(40) + "</a>".repeat(40)))
        .hasMessageContaining("32");
    String wide = "<!DOCTYPE configuration [<!ENTITY e '" + "x".repeat(100_000) + "'>]>";
    assertThatThrownBy(() -> loadText(dir, wide + document(property("a", "&e;".repeat(50_000)))))
        .isInstanceOf(ConfigException.class);
    Files.writeString(dir.resolve("leaf.xml"), document());
    assertThatThrownBy(() -> load(dir, "<xi:include href='leaf.xml'/>".repeat(1001)))
        .hasMessageContaining("too many includes");
    try (RandomAccessFile file =
        new RandomAccessFile(dir.resolve("yarn-site.xml").toFile(), "rw")) {
      file.setLength(SiteFileReader.MAX_BYTES + 1);
    }
    assertThatThrownBy(() -> Config.load(dir, Map.of())).hasMessageContaining("64 MiB");
  }
}
