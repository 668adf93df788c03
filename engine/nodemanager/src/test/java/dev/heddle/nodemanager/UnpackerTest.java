package dev.heddle.nodemanager;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.protocol.LocalResource;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnpackerTest {
  private static final LocalResource SOURCE = LocalResource.file(URI.create("file:///a"));

  @TempDir Path folder;
  private int count;

  @Test
  void whatTarMakesComesOutTheSame() throws Exception {
    String script =
        """
        mkdir -p in/bin in/empty in/"$1"/"$1" && cd in && echo hi >bin/run && chmod 755 bin/run &&
        echo text >"$1/$1/a b" && ln bin/run twin && ln -s bin/run near && ln -s /bin/sh far &&
        truncate -s 100K sparse && echo end >>sparse &&
        tar -czSf ../gnu.tgz . && tar --format=pax -cf ../pax.tar .
        """;
    ProcessBuilder maker = new ProcessBuilder("sh", "-c", script, "sh", "x".repeat(90));
    assertThat(maker.directory(folder.toFile()).start().waitFor()).isZero();
    for (String name : List.of("gnu.tgz", "pax.tar")) {
      Path out = unpack(Files.readAllBytes(folder.resolve(name)));
      Process diff =
          new ProcessBuilder("diff", "-r", "--no-dereference", folder + "/in", out.toString())
              .start();
      assertThat(diff.waitFor()).as(name).isZero();
      assertThat(mode(out.resolve("twin"))).isEqualTo("r-xr-xr-x");
      assertThat(mode(out.resolve("sparse"))).isEqualTo("r--r--r--");
    }
  }

  @Test
  void namesInOlderEncodingsStayApart() throws IOException {
    assumeTrue("UTF-8".equals(System.getProperty("sun.jnu.encoding")), "needs a UTF-8 locale");
    List<String> names = List.of("größe", "grüße");
    for (String encoding : List.of("IBM437", "UTF-8")) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (ZipArchiveOutputStream zip = new ZipArchiveOutputStream(bytes)) {
        zip.setEncoding(encoding);
        zip.setUseLanguageEncodingFlag(false);
        for (String name : names) {
          zip.putArchiveEntry(new ZipArchiveEntry(name));
          zip.closeArchiveEntry();
        }
      }
      assertThat(FileTrees.names(unpack(bytes.toByteArray()))).hasSameElementsAs(names);
    }
    for (String encoding : List.of("ISO-8859-1", "UTF-8", "pax")) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (TarArchiveOutputStream tar =
          new TarArchiveOutputStream(bytes, encoding.replace("pax", "UTF-8"))) {
        tar.setAddPaxHeadersForNonAsciiNames(encoding.equals("pax"));
        for (TarArchiveEntry entry : List.of(file("größe"), link("grüße", "größe"))) {
          tar.putArchiveEntry(entry);
          tar.closeArchiveEntry();
        }
      }
      Path out = unpack(bytes.toByteArray());
      assertThat(FileTrees.names(out)).hasSameElementsAs(names);
      assertThat(out.resolve("grüße")).isRegularFile();
    }
  }

  @Test
  void entriesThatAreNoFilesMakeNone() throws IOException {
    assertThat(FileTrees.names(unpack(zip("/", "a")))).containsExactly("a");
    assertThat(FileTrees.names(unpack(tar(new TarArchiveEntry("label", (byte) 'V'), file("a")))))
        .containsExactly("a");
    refused(tar(new TarArchiveEntry("d/", (byte) 'D')), "incremental backup");
  }

  @Test
  void emptyArchivesAndAJarBehindAScript() throws IOException {
    assertThat(unpack(zip())).isEmptyDirectory();
    assertThat(unpack(gzip(tar()))).isEmptyDirectory();
    ByteArrayOutputStream program = new ByteArrayOutputStream();
    program.write("#!/bin/sh\nexec java -jar $0\n".getBytes(UTF_8));
    program.write(zip("a/b"));
    assertThat(unpack(program.toByteArray()).resolve("a/b")).hasContent("a/b");
  }

  @Test
  void nothingIsWrittenOutsideByPathOrLink() throws IOException {
    Path outside = Files.createDirectory(folder.resolve("outside"));
    Path victim = Files.writeString(outside.resolve("victim"), "safe");
    for (String name : List.of("../outside/x", "a/../../outside/x", outside + "/x")) {
      refused(zip(name), "leads outside its folder");
      refused(tar(file(name)), "leads outside its folder");
    }
    refused(tar(link("l", "../outside"), file("l/x")), "through a link");
    refused(tar(link("l", "../outside"), link("l/x", "y")), "through a link");
    refused(tar(file("l/x"), link("l", "../outside")), "has the name of a folder");
    refused(tar(hardLink("h", victim.toString())), "leads outside its folder");
    refused(tar(link("l", "../outside"), hardLink("h", "l/victim")), "has not been unpacked");
    refused(tar(new TarArchiveEntry("pipe", TarConstants.LF_FIFO)), "a device or a pipe");
    assertThat(unpack(tar(link("l", victim.toString()), file("l"))).resolve("l")).isEmptyFile();

    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipArchiveOutputStream zip = new ZipArchiveOutputStream(bytes)) {
      for (String name : List.of("l", "l/x")) {
        ZipArchiveEntry entry = new ZipArchiveEntry(name);
        entry.setUnixMode(name.equals("l") ? 0120777 : 0100644);
        zip.putArchiveEntry(entry);
        zip.write("../outside".getBytes(UTF_8));
        zip.closeArchiveEntry();
      }
    }
    refused(bytes.toByteArray(), "through a link");
    assertThat(FileTrees.names(outside)).containsExactly("victim");
    assertThat(victim).hasContent("safe");
  }

  @Test
  void everySizeHasALimit() throws IOException {
    TarArchiveEntry large = file("large");
    large.setSize(2 << 20);
    refused(gzip(tar(large)), "expands past the limit of 1 MB");
    refused(
        zip(IntStream.range(0, 300).mapToObj(i -> i + "/f").toArray(String[]::new)),
        "expands past");
    refused(zip("d/".repeat(200) + "f"), "more than 100 folders deep");
    TarArchiveEntry longName = new TarArchiveEntry("@LongLink", TarConstants.LF_GNUTYPE_LONGNAME);
    longName.setSize(2 << 20);
    refused(gzip(tar(longName, file("n"))), "a header of more than 1 MiB");
    assertThatThrownBy(() -> unpack(zip("a".repeat(60)), SOURCE.unpacked("(.*a){20}b")))
        .hasMessageContaining("simplify the pattern");
  }

  @Test
  void damageIsNoticed() throws IOException {
    byte[] zip = zip("some name");
    refused(Arrays.copyOf(zip, zip.length - 30), "damaged or cut short");
    int checksumInIndex = new String(zip, StandardCharsets.ISO_8859_1).indexOf("PK\1\2") + 16;
    zip[checksumInIndex]++;
    refused(zip, "its checksum is wrong");
    byte[] tar = tar(file("a"), file("b"));
    refused(Arrays.copyOf(tar, 512), "cut short");
    refused(Arrays.copyOf(tar, 700), "cut short");
    byte[] gzipped = gzip(tar);
    refused(Arrays.copyOf(gzipped, gzipped.length - 4), "cut short");
    gzipped[gzipped.length - 6]++;
    refused(gzipped, "Corrupt GZIP trailer");
    tar[512]++;
    refused(tar, "damaged header");
    refused(gzip("text".getBytes(UTF_8)), "holds no tar archive");
    refused(new byte[0], "not a zip, jar, tar or tar.gz");
  }

  /** Each file holds its own name. */
  static byte[] zip(String... names) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (String name : names) {
        zip.putNextEntry(new ZipEntry(name));
        zip.write(name.getBytes(UTF_8));
      }
    }
    return bytes.toByteArray();
  }

  private static byte[] tar(TarArchiveEntry... entries) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (TarArchiveOutputStream tar = new TarArchiveOutputStream(bytes)) {
      tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
      for (TarArchiveEntry entry : entries) {
        tar.putArchiveEntry(entry);
        tar.write(new byte[(int) entry.getSize()]);
        tar.closeArchiveEntry();
      }
    }
    return bytes.toByteArray();
  }

  private static byte[] gzip(byte[] plain) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
      out.write(plain);
    }
    return bytes.toByteArray();
  }

  private static TarArchiveEntry file(String name) {
    return new TarArchiveEntry(name, true);
  }

  private static TarArchiveEntry link(String name, String target) {
    TarArchiveEntry entry = new TarArchiveEntry(name, TarConstants.LF_SYMLINK);
    entry.setLinkName(target);
    return entry;
  }

  private static TarArchiveEntry hardLink(String name, String target) {
    TarArchiveEntry entry = new TarArchiveEntry(name, TarConstants.LF_LINK);
    entry.setLinkName(target);
    return entry;
  }

  private static String mode(Path file) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
  }

  private void refused(byte[] archive, String words) {
    assertThatThrownBy(() -> unpack(archive))
        .isInstanceOf(IOException.class)
        .hasMessageContaining(words);
  }

  private Path unpack(byte[] archive) throws IOException {
    return unpack(archive, SOURCE.unpacked());
  }

  private Path unpack(byte[] archive, LocalResource resource) throws IOException {
    Path out = folder.resolve("out" + ++count);
    Path file = Files.write(folder.resolve("archive"), archive);
    Unpacker.unpack(file, out, resource, "a", new Allowance(1, "expands past", () -> false));
    return out;
  }
}
