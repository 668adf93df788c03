package dev.heddle.simulator;

import static dev.heddle.simulator.Replays.fair;
import static dev.heddle.simulator.Replays.job;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

/** The page is also well-formed XML, so that a parser can say what is markup and what is text. */
class HtmlReportTest {
  private static final String QUEUES =
      "<queue name='a'/><queue name='b'><weight>3</weight></queue>";

  @TempDir Path dir;
  private Document page;

  private void render(Replay replay) throws Exception {
    page =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(new InputSource(new StringReader(replay.run().toHtml())));
  }

  private List<String> all(String path) throws Exception {
    NodeList found =
        (NodeList)
            XPathFactory.newInstance().newXPath().evaluate(path, page, XPathConstants.NODESET);
    return IntStream.range(0, found.getLength())
        .mapToObj(i -> found.item(i).getTextContent())
        .toList();
  }

  @Test
  void twoConfigurationsAreDrawnOnTheSameAxes() throws Exception {
    Path trace = Files.writeString(dir.resolve("t.json"), job("a", "u", 0, 10, 100));
    String capped = "<queue name='a'><maxResources>5120 mb, 5 vcores</maxResources></queue>";
    render(
        new Replay(trace)
            .under(fair(dir.resolve("one"), QUEUES), null)
            .comparedWith(fair(dir.resolve("two"), capped), null));

    assertThat(all("//h2"))
        .containsSubsequence("Utilisation", "Waits", "Queue shares", "What the replay assumed");
    assertThat(all("//tr[td='Last container ends']/td"))
        .containsExactly("Last container ends", "100 s", "3.3 min");
    String queue = "//figure[figcaption/b='root.a']";
    assertThat(all(queue + "//span")).containsExactly("guarantee A 25.0%, B 100.0%");
    // The plot runs from x = 50 to 520, and from y = 166 at 0% to 10 at 100%.
    assertThat(all(queue + "//polyline/@points"))
        .containsExactly(
            "50.0,10.0 281.5,10.0 283.8,13.7 286.2,162.3 288.5,166.0 520.0,166.0",
            "50.0,88.0 520.0,88.0");
    assertThat(all(queue + "//path[@class='a guarantee']/@d")).containsExactly("M50 127.0H520");
    assertThat(all(queue + "//path[@class='b ceiling']/@d")).containsExactly("M50 88.0H520");
    assertThat(all("//figure[figcaption/b='Containers started']//polyline")).hasSize(2);
  }

  @Test
  void namesStayTextAndNothingIsFetched() throws Exception {
    String name = "<script>alert('&amp;')<x";
    String inJson = name + "\\\"onload=\\\"x";
    Path trace =
        Files.writeString(
            dir.resolve("<img>.json"),
            job(inJson, "u", 0, 1, 1)
                + job("a", "u", 0, 1, 1)
                    .replace("\"count\"", "\"<iframe>\": 1, \"container.vcores\": 99, \"count\"")
                    .replace("\"job.user\"", "\"job.id\": \"<a>\", \"job.user\""));
    render(
        new Replay(trace)
            .under(fair(dir.resolve("<object>"), QUEUES, "<![CDATA[yarn.<embed>]]>", "1"), null));

    assertThat(all("//figcaption/b")).contains("root." + name + "\"onload=\"x");
    assertThat(all("//body").get(0))
        .contains("<img>.json", "<object>", "<iframe>", "first in <a>", "<embed>");
    assertThat(all("//script|//img|//object|//iframe|//a|//embed|//link|//@onload|//@src|//@href"))
        .isEmpty();
    assertThat(all("//style").get(0))
        .contains("prefers-color-scheme: dark")
        .doesNotContain("url(", "@import");
    assertThat(all("//meta[@http-equiv]/@content").get(0)).startsWith("default-src 'none'");
  }
}
