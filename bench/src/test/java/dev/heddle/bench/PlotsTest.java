package dev.heddle.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringReader;
import java.util.Map;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.xml.sax.InputSource;

class PlotsTest {
  @Test
  void barsAreOurSlowerAndTheirFasterOnALogarithmicAxis() throws Exception {
    String svg =
        Plots.of(
                Map.of(
                    "speedupL", 100.0,
                    "heddleCapacityPerSecondSignedLArrival", 1_000_000.0,
                    "heddleFairPerSecondSignedLArrival", 2_000_000.0,
                    "hadoopCapacityPerSecondSignedLArrival", 10_000.0,
                    "hadoopFairPerSecondSignedLArrival", 300.0))
            .orElseThrow();

    assertThat(svg).contains(">Signed L Arrival<").doesNotContain("2,000,000", ">300<");
    assertThat(widthOfBar(svg, "1,000,000")).isEqualTo("520");
    assertThat(widthOfBar(svg, "10,000")).isEqualTo("173");
    assertThat(Plots.of(Map.of("sortSpeedup", 5.0))).isEmpty();
  }

  @Test
  void aPeerThatRanAloneIsDrawn() {
    var figures =
        Map.of(
            "speedupL", 100.0,
            "heddleCapacityPerSecondLBacklog", 300_000.0,
            "heddleFairPerSecondLBacklog", 400_000.0,
            "hadoopCapacityPerSecondLBacklog", 5_000.0);

    assertThat(Plots.of(figures).orElseThrow()).contains(">300,000<", ">5,000<");
  }

  private static String widthOfBar(String svg, String label) throws Exception {
    return XPathFactory.newInstance()
        .newXPath()
        .evaluate(
            "//*[@text-anchor='start'][.='" + label + "']/preceding-sibling::*[1]/@width",
            new InputSource(new StringReader(svg)));
  }
}
