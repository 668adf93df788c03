package dev.heddle.nodemanager;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.protocol.LocalResource;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarUtils;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;

/** Unpacks a zip, jar, tar or gzipped tar, which it tells apart by content. */
final class Unpacker {
  private static final int TAR_BLOCK = 512;
  private static final int OWNER_EXECUTE = 0100;
  private static final int LONGEST_LINK = 4096;
  private static final byte GNU_INCREMENTAL_FOLDER = 'D';
  private static final byte GNU_VOLUME_LABEL = 'V';

  /** The library holds these parts in memory, so they have limits of their own. */
  private static final int MAX_TAR_HEADER_MB = 1;

  private static final int MAX_ZIP_INDEX_MB = 64;

  private final ArchiveWriter writer;
  private final Allowance allowance;
  private final EntryFilter filter;

  private Unpacker(ArchiveWriter writer, Allowance allowance, EntryFilter filter) {
    this.writer = writer;
    this.allowance = allowance;
    this.filter = filter;
  }

  /** With a pattern, the archive then moves into the folder, under that name. */
  static void unpack(
      Path archive, Path folder, LocalResource resource, String name, Allowance allowance)
      throws IOException {
    boolean some = resource.type() == LocalResource.Type.PATTERN;
    ArchiveWriter writer = new ArchiveWriter(folder, allowance);
    try {
      new Unpacker(writer, allowance, new EntryFilter(some ? resource.pattern() : null))
          .read(archive);
    } catch (EOFException e) {
      throw new IOException("the archive is cut short", e);
    }
    writer.finish();
    if (some) {
      Files.move(archive, folder.resolve(name), StandardCopyOption.REPLACE_EXISTING);
    }
  }

  private void read(Path archive) throws IOException {
    try (InputStream file = new BufferedInputStream(Files.newInputStream(archive), 64 << 10)) {
      byte[] head = peek(file);
      if (isTar(head)) {
        readTar(file);
      } else if (head.length > 2 && head[0] == 0x1f && head[1] == (byte) 0x8b) {
        try (InputStream plain = new BufferedInputStream(new GZIPInputStream(file, 64 << 10))) {
          if (!isTar(peek(plain))) {
            throw new IOException("it is gzipped, but holds no tar archive");
          }
          readTar(plain);
          // The checksum comes last.
          allowance.copy(plain, null);
        }
      } else {
        readZip(archive, head.length > 2 && head[0] == 'P' && head[1] == 'K');
      }
    }
  }

  private void readTar(InputStream in) throws IOException {
    Metered.Stream metered = new Metered.Stream(in);
    TarArchiveInputStream tar = new TarArchiveInputStream(metered, ISO_8859_1.name());
    while (true) {
      metered.meter.limit(MAX_TAR_HEADER_MB, "a header");
      TarArchiveEntry entry = tar.getNextEntry();
      metered.meter.lift();
      if (entry == null) {
        if (metered.exhausted) {
          throw new EOFException();
        }
        return;
      }
      String name = EntryNames.ofTar(entry.getName());
      if (!entry.isCheckSumOK()) {
        throw ArchiveWriter.refusal(name, "has a damaged header");
      }
      allowance.expect(entry.getRealSize());
      if (entry.getLinkFlag() == GNU_INCREMENTAL_FOLDER) {
        throw new IOException("it is an incremental backup; make it with plain tar -c");
      } else if (entry.getLinkFlag() == GNU_VOLUME_LABEL || !filter.wants(name)) {
        writer.skip(tar);
      } else if (entry.isDirectory()) {
        writer.folder(name);
      } else if (entry.isSymbolicLink()) {
        writer.symbolicLink(name, EntryNames.ofTar(entry.getLinkName()));
      } else if (entry.isLink()) {
        writer.hardLink(name, EntryNames.ofTar(entry.getLinkName()));
      } else if (entry.isFIFO() || entry.isBlockDevice() || entry.isCharacterDevice()) {
        throw ArchiveWriter.refusal(name, "is a device or a pipe");
      } else {
        writer.file(name, tar, (entry.getMode() & OWNER_EXECUTE) != 0, entry.getLastModifiedTime());
      }
    }
  }

  /** A zip's index is at its end, so one may follow a launcher script. */
  private void readZip(Path archive, boolean startsAsOne) throws IOException {
    try (Metered.Channel channel = new Metered.Channel(Files.newByteChannel(archive));
        ZipFile zip = openZip(channel, startsAsOne)) {
      for (ZipArchiveEntry entry : Collections.list(zip.getEntriesInPhysicalOrder())) {
        String name = EntryNames.ofZip(entry);
        if (filter.wants(name)) {
          write(zip, entry, name);
        }
      }
    }
  }

  private static ZipFile openZip(Metered.Channel channel, boolean startsAsOne) throws IOException {
    channel.meter.limit(MAX_ZIP_INDEX_MB, "an index");
    try {
      ZipFile zip = ZipFile.builder().setSeekableByteChannel(channel).get();
      channel.meter.lift();
      return zip;
    } catch (IOException e) {
      channel.meter.add(0);
      throw new IOException(
          startsAsOne
              ? "the zip archive is damaged or cut short"
              : "it is not a zip, jar, tar or tar.gz archive",
          e);
    }
  }

  private void write(ZipFile zip, ZipArchiveEntry entry, String name) throws IOException {
    if (entry.isDirectory()) {
      writer.folder(name);
      return;
    }
    if (!zip.canReadEntryData(entry)) {
      throw ArchiveWriter.refusal(name, "is encrypted, or compressed in an unknown way");
    }
    allowance.expect(entry.getSize());
    try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
      if (entry.isUnixSymlink()) {
        writer.symbolicLink(name, new String(in.readNBytes(LONGEST_LINK), UTF_8));
      } else {
        // A jar records no modes, and its scripts must still run.
        boolean executable = entry.getUnixMode() == 0 || (entry.getUnixMode() & OWNER_EXECUTE) != 0;
        writer.file(name, in, executable, FileTime.fromMillis(Math.max(0, entry.getTime())));
      }
      if (in.getChecksum().getValue() != entry.getCrc()) {
        throw ArchiveWriter.refusal(name, "is damaged: its checksum is wrong");
      }
    }
  }

  private static byte[] peek(InputStream in) throws IOException {
    in.mark(TAR_BLOCK);
    byte[] head = in.readNBytes(TAR_BLOCK);
    in.reset();
    return head;
  }

  /** An empty tar is all zeros. */
  private static boolean isTar(byte[] head) {
    try {
      return head.length == TAR_BLOCK
          && (Arrays.equals(head, new byte[TAR_BLOCK]) || TarUtils.verifyCheckSum(head));
    } catch (IllegalArgumentException e) {
      return false;
    }
  }
}
