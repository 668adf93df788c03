package dev.heddle.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AlibabaFormatTest {
  private static final String HEADER =
      "name,cpu_milli,memory_mib,num_gpu,gpu_spec,creation_time,deletion_time,scheduled_time\n";
  private static final String ROW = "pé,1500,16384,1,T4|A10|T4,10,1200000,30\n";
  private static final Need NEED = Need.of(new Size(16384, 2, 1)).onModels(List.of("A10", "T4"));
  private static final Job POD =
      Job.anonymous("pé", 10_000, List.of(new Tasks(0, NEED, 1, 1_199_970_000)));

  @TempDir Path dir;

  private Path file(String text) throws IOException {
    return Files.writeString(dir.resolve("in.csv"), text);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        HEADER + ROW,
        "```csv\n" + HEADER + ROW + "```\n",
        "Cluster export\r\n\r\n" + HEADER + ",,,\r\n" + ROW + "\n" + HEADER,
        "sep=;\nName; CPU milli;Memory_MiB;num_gpu;gpu_spec;creation_time;deletion_time;scheduled_time;;\npé;1500,00;16 384;1;t4 | a10;10;1.200.000;30;;",
        "\tscheduled_time\tname\tcpu_milli\tmemory_mib\tnum_gpu\tgpu_spec\tcreation_time\tdeletion_time\n0\t30.0\tpé\t1500\t16384\t0.5\tA10|T4\t10\t1200000\r",
        HEADER + "\"pé\", \"1,500\" ,\"16,384.00\",1,T4|A10,10,\"1,200,000\",30"
      })
  void readsWhatSpreadsheetsSave(String text) throws IOException {
    assertThat(Trace.read(file(text)).jobs()).containsExactly(POD);
  }

  @ParameterizedTest
  @CsvSource({"UTF-8,true", "UTF-16LE,true", "UTF-16BE,true", "windows-1252,false"})
  void readsTheUsualEncodings(String encoding, boolean marked) throws IOException {
    Path file =
        Files.writeString(
            dir.resolve("in.csv"),
            (marked ? "\ufeff" : "") + HEADER + ROW,
            Charset.forName(encoding));
    assertThat(Trace.read(file).jobs()).containsExactly(POD);
  }

  @Test
  void scientificNotationIsReadWithAWarning() throws IOException {
    Trace trace = Trace.read(file(HEADER + ROW.replace("1200000", "1.20E+06")));
    assertThat(trace.jobs()).containsExactly(POD);
    assertThat(trace.notes())
        .singleElement()
        .asString()
        .contains("scientific notation from line 2");
  }

  @Test
  void aPodThatNeverStartedRunsForItsLifetime() throws IOException {
    assertThat(
            Trace.read(file(HEADER + "p,1,1,0,,10,15,")).jobs().get(0).tasks().get(0).runMillis())
        .isEqualTo(5000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "p,lots,1,0,,0,1# cpu_milli \"lots\" must be a number",
        "p,1,-1,0,,0,1# memory_mib \"-1\" must be a number, 0 or more",
        "p,1.500,1,0,,0,1# cpu_milli \"1.500\" could be 1500 or a fraction",
        "p,1,1,0,,0,1700000000000# deletion_time is 1700000000000, and the limit is",
        "p,1,1# creation_time is missing",
        "p,1,500,1,0,,0,1,0# the row has 9 cells",
        "p,1,1,0,,5,4# deletion_time is before creation_time",
        "p,1,1,0,,5,9,4# scheduled_time is before creation_time",
        "Total,1,1,0,,5,9# this looks like a row of totals",
        "\"p,1,1,0,,0,1# a quotation mark is never closed"
      })
  void aMalformedRowIsNamedByFileAndLine(String row, String cause) throws IOException {
    Path file = file(HEADER + "\"two\nlines\",1,1,0,,0,1\r\n\r\n" + row + "\n" + ROW);
    assertThatThrownBy(() -> Trace.read(file))
        .isInstanceOf(ReplayException.class)
        .hasMessageStartingWith(file + ":5: " + cause);
  }

  @Test
  void aWrongFileIsRefusedWithTheCause() throws IOException {
    assertThatThrownBy(() -> Trace.read(dir.resolve("absent.csv")))
        .hasMessageContaining("absent.csv: no such file");
    assertThatThrownBy(() -> Trace.read(file(""))).hasMessageContaining("is empty");
    assertThatThrownBy(() -> Trace.read(file(HEADER))).hasMessageContaining("no jobs");
    assertThatThrownBy(() -> Trace.read(file("sn,cpu_milli,memory_mib\n")))
        .hasMessageContainingAll("not a pod list", "lacks name");
    assertThatThrownBy(() -> Trace.read(file("name,cpu_milli,memory_mib,creation_time\n")))
        .hasMessageContaining("go together");
    assertThatThrownBy(() -> Trace.read(file("PK\3\4"))).hasMessageContaining("save it as CSV");
    try (RandomAccessFile huge = new RandomAccessFile(dir.resolve("in.csv").toFile(), "rw")) {
      huge.setLength(TextFile.MAX_BYTES + 1);
    }
    assertThatThrownBy(() -> Trace.read(dir.resolve("in.csv"))).hasMessageContaining("256 MiB");
  }

  @Test
  void aNodeOffersOnlyWholeCoresAndIsListedOnce() throws IOException {
    String nodes = "sn,cpu_milli,memory_mib,gpu,model,owner\nn,7900,1024,0,\n";
    List<String> notes = new ArrayList<>();
    assertThat(NodeChoice.read(file(nodes), notes).nodes())
        .containsExactly(Node.plain("n", "", new Size(1024, 7, 0)));
    assertThat(notes).singleElement().asString().contains("no effect: owner");
    assertThatThrownBy(() -> NodeChoice.read(file(nodes + "n,1,1,0"), notes))
        .hasMessageContaining(":3: the node \"n\" is listed twice");
  }
}
