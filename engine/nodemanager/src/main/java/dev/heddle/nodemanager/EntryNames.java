package dev.heddle.nodemanager;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.jspecify.annotations.Nullable;

/**
 * Reads names that are not UTF-8. The library would put a question mark for each odd byte, and two
 * files could so become one.
 */
final class EntryNames {
  private EntryNames() {}

  /** Takes a name read as Latin-1, or one that an extended header has already spelt out. */
  static String ofTar(String read) {
    String name = ISO_8859_1.newEncoder().canEncode(read) ? utf8(read.getBytes(ISO_8859_1)) : null;
    return name == null ? read : name;
  }

  /** The format's own code page, which Windows writes; Unix tools write UTF-8 without saying so. */
  static String ofZip(ZipArchiveEntry entry) {
    byte[] raw = entry.getRawName();
    if (entry.getNameSource() != ZipArchiveEntry.NameSource.NAME || utf8(raw) != null) {
      return entry.getName();
    }
    String name = new String(raw, Charset.forName("IBM437"));
    return entry.getPlatform() == ZipArchiveEntry.PLATFORM_FAT ? name.replace('\\', '/') : name;
  }

  private static @Nullable String utf8(byte[] bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      return null;
    }
  }
}
