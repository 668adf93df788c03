package dev.heddle.mapreduce.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.fs.Location;
import dev.heddle.mapreduce.job.JobException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TextInputTest {
  private static final JobFiles FILES = new JobFiles(Map.of());

  @TempDir Path folder;

  @Test
  void everyLineIsReadOnceWhereverTheCutsFall() throws IOException {
    Random random = new Random(6);
    List<String> parts = List.of("\n", "\r\n", "\r", "a", "\t", "word, another ", "\u00ff", "\0");
    for (int trial = 0; trial < 150; trial++) {
      StringBuilder text = new StringBuilder();
      for (int i = random.nextInt(30); i > 0; i--) {
        text.append(parts.get(random.nextInt(parts.size())));
      }
      String mark = trial % 3 == 0 ? "\u00ef\u00bb\u00bf" : "";
      write("in", (mark + text).getBytes(ISO_8859_1));
      for (int splitBytes : new int[] {1, 5, 7, 16, 1000}) {
        assertThat(read(splitBytes, ISO_8859_1))
            .as("trial %d, cut every %d", trial, splitBytes)
            .isEqualTo(text.toString().lines().toList());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void aMarkedFileReadsAsUtf8PackedOrNot(String charset) throws IOException {
    // The odd start puts half a surrogate pair at the end of a buffer.
    String longLine = "x" + "😀".repeat(100_000);
    byte[] saved = ("\ufeff" + longLine + "\r\nnaïve").getBytes(Charset.forName(charset));
    write("a.txt", saved);
    write("b", gzip(saved));

    assertThat(read(1000, UTF_8)).containsExactly(longLine, "naïve", longLine, "naïve");
  }

  @Test
  void everyMemberOfAGzipFileIsRead() throws IOException {
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    List<String> lines = IntStream.range(0, 5_000).mapToObj(Integer::toString).toList();
    for (String line : lines) {
      joined.write(gzip((line + "\n").getBytes(UTF_8)));
    }
    write("log.gz", joined.toByteArray());

    assertThat(read(100, UTF_8)).isEqualTo(lines);
  }

  @Test
  void aGzipFileThatEndsEarlyIsNamed() throws IOException {
    byte[] whole = gzip("some text\n".repeat(100).getBytes(UTF_8));
    for (int length : new int[] {5, whole.length / 2, whole.length - 2}) {
      write("cut.gz", Arrays.copyOf(whole, length));
      for (int splitBytes : new int[] {4, 1000}) {
        assertThatThrownBy(() -> read(splitBytes, UTF_8))
            .isInstanceOf(JobException.class)
            .hasMessageContaining("cut.gz is a damaged gzip file");
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"425a6839314159265359aa, bzip2", "504b03041400, zip", "28b52ffd00, Zstandard"})
  void otherPackingsAreRefusedAndNotCounted(String head, String kind) throws IOException {
    write("packed", HexFormat.of().parseHex(head));

    assertThatThrownBy(() -> read(1000, UTF_8))
        .hasMessageContainingAll("packed is a", kind, "unpack");
  }

  @Test
  void foldersAreReadInOrderWithoutTheirHiddenEntries() throws IOException {
    for (String name :
        List.of("b/deep/[x]*, 100%.txt", "a #1", "_SUCCESS", ".crc", "_logs/x", "c:\nd")) {
      write(name, name.substring(0, 1).getBytes(UTF_8));
    }
    write("empty", new byte[0]);
    write("empty.gz", gzip(new byte[0]));
    Files.createSymbolicLink(folder.resolve(".#lock"), Path.of("nowhere"));

    assertThat(read(1000, UTF_8)).containsExactly("a", "b", "c");
  }

  @Test
  void aLinkToNothingOrRoundInACircleIsAnError() throws IOException {
    Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("nowhere"));
    assertThatThrownBy(() -> read(1000, UTF_8))
        .hasMessageContaining("link: it is a link to nothing");

    Files.delete(link);
    Files.createSymbolicLink(link, folder);
    assertThatThrownBy(() -> read(1000, UTF_8)).hasMessageContaining("link/link/link");
  }

  @Test
  void aFileThatShrinksFailsTheJob() throws IOException {
    write("in", "one\ntwo\nthree\n".getBytes(UTF_8));
    List<Split> splits = splits(1000);
    write("in", "one\n".getBytes(UTF_8));

    assertThatThrownBy(() -> lines(splits, UTF_8)).hasMessageContaining("has shrunk");
  }

  @Test
  void smallFilesShareAMapAndLargeOnesAreCut() throws IOException {
    for (int i = 0; i < 10; i++) {
      write("small" + i, new byte[20]);
    }
    write("wide", new byte[305]);

    assertThat(splits(100)).extracting(Split::length).containsExactly(100L, 100L, 100L, 100L, 105L);
  }

  private void write(String name, byte[] content) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    Files.write(folder.resolve(name), content);
  }

  private List<Split> splits(int splitBytes) throws IOException {
    List<InputFile> inputs = InputFile.list(List.of(Location.parse(folder.toString())), FILES);
    return new Splitter(FILES, splitBytes, true).cutText(inputs);
  }

  private List<String> read(int splitBytes, Charset charset) throws IOException {
    return lines(splits(splitBytes), charset);
  }

  private static List<String> lines(List<Split> splits, Charset charset) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Split split : splits) {
      try (TextInput input = new TextInput(split, FILES, bytes -> {})) {
        for (LineReader line = input.line(); input.next(); ) {
          lines.add(new String(line.buffer(), line.start(), line.length(), charset));
        }
      }
    }
    return lines;
  }

  private static byte[] gzip(byte[] content) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(content);
    }
    return packed.toByteArray();
  }
}
