package dev.heddle.simulator;

import dev.heddle.config.Printable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Reads text in the encodings that editors and spreadsheets save. */
final class TextFile {
  static final int MAX_BYTES = 256 << 20;

  private TextFile() {}

  static String read(Path file) {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      if (Files.size(file) > MAX_BYTES) {
        throw tooLarge(file);
      }
      bytes = in.readNBytes(MAX_BYTES + 1);
    } catch (IOException e) {
      throw new ReplayException("cannot read " + file + ": " + Printable.reason(e), e);
    }
    if (bytes.length > MAX_BYTES) {
      throw tooLarge(file);
    }
    if (startsWith(bytes, 0x1f, 0x8b)) {
      throw new ReplayException(file + " is compressed: gunzip it first");
    }
    if (startsWith(bytes, 'P', 'K', 3, 4) || startsWith(bytes, 0xd0, 0xcf, 0x11, 0xe0)) {
      throw new ReplayException(file + " is a workbook or an archive: save it as CSV");
    }
    String text = decode(bytes);
    if (text.indexOf('\0') >= 0) {
      throw new ReplayException(file + " is not text: save it as CSV in UTF-8");
    }
    text = text.replace("\ufeff", "");
    if (text.isBlank()) {
      throw new ReplayException(file + " is empty");
    }
    return text;
  }

  private static String decode(byte[] bytes) {
    if (startsWith(bytes, 0xff, 0xfe) || startsWith(bytes, 0xfe, 0xff)) {
      return new String(bytes, StandardCharsets.UTF_16);
    }
    try {
      return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      // Only names can be outside ASCII, so a wrong guess changes no figure.
      return new String(bytes, Charset.forName("windows-1252"));
    }
  }

  private static boolean startsWith(byte[] bytes, int... start) {
    byte[] head = Arrays.copyOf(bytes, start.length);
    for (int i = 0; i < start.length; i++) {
      if (head[i] != (byte) start[i]) {
        return false;
      }
    }
    return true;
  }

  private static ReplayException tooLarge(Path file) {
    return new ReplayException(file + " is too large: the limit is " + (MAX_BYTES >> 20) + " MiB");
  }
}
