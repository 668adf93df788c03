package dev.heddle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TextTest {
  @ParameterizedTest
  @CsvSource({"512,512", "512m,512", "512MB,512", "2g,2048", "1.5 GiB,1536", "1k,1", "1t,1048576"})
  void readsSizesAsPeopleTypeThem(String text, long megabytes) {
    assertThat(new MemorySize().convert(text)).isEqualTo(megabytes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "0", "-1g", "1,5g", "512b", "lots", "9999999999999999999t"})
  void refusesOtherSizes(String text) {
    assertThatThrownBy(() -> new MemorySize().convert(text)).hasMessageContaining("such as 512m");
  }

  @Test
  void aCellCannotForgeARowOrSteerTheTerminal() {
    assertThat(new Table().row("ID", "NAME").row("100", "a\nb\u001b[2J").toString())
        .isEqualTo("ID   NAME\n100  a\\u000ab\\u001b[2J\n");
  }

  @Test
  void linesStayWholeHoweverLong() {
    ByteArrayOutputStream shared = new ByteArrayOutputStream();
    WholeLines first = new WholeLines(shared::write, shared);
    WholeLines second = new WholeLines(shared::write, shared);
    String half = "x".repeat(100_000);

    first.add("one\ntw".getBytes(UTF_8));
    first.add(half.getBytes(UTF_8));
    second.add("other\ncut".getBytes(UTF_8));
    first.add("y".getBytes(UTF_8));
    second.finish(true);
    first.add("o\nlast".getBytes(UTF_8));
    first.finish(false);

    assertThat(shared.toString(UTF_8)).isEqualTo("one\nother\ncut\ntw" + half + "yo\nlast");
  }
}
