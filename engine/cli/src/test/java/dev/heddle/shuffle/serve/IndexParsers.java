package dev.heddle.shuffle.serve;

import dev.heddle.shuffle.format.Index;
import dev.heddle.shuffle.format.OutputFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32;

/** Opens both layouts' indexes to the fuzzer. */
public final class IndexParsers {
  private IndexParsers() {}

  public static void read(byte[] bytes) throws IOException {
    Path root = Path.of("shuffle").toAbsolutePath();
    Path hadoop = Files.createDirectories(root.resolve("output/m"));
    Files.write(
        Files.createDirectories(root.resolve(OutputFile.FOLDER)).resolve("m" + OutputFile.SUFFIX),
        bytes);
    Files.write(hadoop.resolve("file.out"), new byte[0]);
    // With a good checksum, or nothing behind that would be reached.
    CRC32 crc = new CRC32();
    crc.update(bytes);
    Files.write(
        hadoop.resolve("file.out.index"),
        ByteBuffer.allocate(bytes.length + Long.BYTES).put(bytes).putLong(crc.getValue()).array());
    for (Layout layout : Layout.values()) {
      try {
        OpenOutput output = layout.open(List.of(UserFolder.of(root, "ada")), "m");
        output.file().release();
        for (int partition = 0; partition < output.index().partitions(); partition++) {
          output.index().segment(partition);
        }
      } catch (IOException refusal) {
        // As it should be.
      }
    }
  }

  public static List<byte[]> seeds() throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    OutputFile.writeHeader(file);
    OutputFile.writeIndex(new Index(2), file);
    return List.of(file.toByteArray(), new byte[48]);
  }
}
