package dev.heddle.mapreduce.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.fs.Location;
import dev.heddle.mapreduce.job.JobException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** Tells by a file's first bytes how it was saved, and turns it into plain bytes. */
final class TextDecoding {
  private static final int HEAD_BYTES = 265;
  private static final int BUFFER_BYTES = 64 << 10;
  private static final String GZIP = "1f8b08";
  private static final String UTF_8_MARK = "efbbbf";

  /** By byte-order mark, the longer first. */
  private static final List<Map.Entry<String, String>> WIDE =
      List.of(
          Map.entry("fffe0000", "UTF-32"),
          Map.entry("0000feff", "UTF-32"),
          Map.entry("fffe", "UTF-16"),
          Map.entry("feff", "UTF-16"));

  private static final Map<String, String> UNREADABLE =
      Map.of(
          "425a683[1-9](314159265359|177245385090).*", "a bzip2",
          "fd377a585a00.*", "an xz",
          "28b52ffd.*", "a Zstandard",
          "04224d18.*", "an LZ4",
          "504b0304.*", "a zip",
          ".{514}7573746172(003030|202000)", "a tar");

  private static final Pattern ANY_UNREADABLE =
      Pattern.compile(String.join("|", UNREADABLE.keySet()));

  /**
   * A file's text.
   *
   * @param isPlain whether its bytes are the file's own, from the offset {@code start}
   */
  record Text(InputStream bytes, boolean isPlain, int start) {}

  private TextDecoding() {}

  static boolean isPlain(JobFiles files, Location file) throws IOException {
    try (InputStream in = Channels.newInputStream(files.open(file, 0))) {
      return decode(file, in).isPlain();
    } catch (ZipException | EOFException damaged) {
      // The map that reads it says so.
      return false;
    }
  }

  static Text decode(Location file, InputStream raw) throws IOException {
    PushbackInputStream in = new NeverDry(raw);
    String head = head(in);
    boolean packed = head.startsWith(GZIP);
    if (packed) {
      in = new NeverDry(new GZIPInputStream(in, BUFFER_BYTES));
      head = head(in);
    }
    if (ANY_UNREADABLE.matcher(head).matches()) {
      String kind =
          UNREADABLE.get(
              UNREADABLE.keySet().stream().filter(head::matches).findFirst().orElseThrow());
      throw JobException.refusal(
          file + " is " + kind + " file; only plain text and gzip are read, so unpack it");
    }
    for (Map.Entry<String, String> wide : WIDE) {
      if (head.startsWith(wide.getKey())) {
        return new Text(
            new AsUtf8(new InputStreamReader(in, Charset.forName(wide.getValue()))), false, 0);
      }
    }
    int start = head.startsWith(UTF_8_MARK) ? UTF_8_MARK.length() / 2 : 0;
    in.skipNBytes(start);
    return new Text(in, !packed, start);
  }

  private static String head(PushbackInputStream in) throws IOException {
    byte[] head = in.readNBytes(HEAD_BYTES);
    in.unread(head);
    return HexFormat.of().formatHex(head);
  }

  /** The JDK looks for a further gzip member only if bytes are said to be available. */
  private static final class NeverDry extends PushbackInputStream {
    NeverDry(InputStream in) {
      super(in, HEAD_BYTES);
    }

    @Override
    public int available() {
      return 1;
    }
  }

  private static final class AsUtf8 extends InputStream {
    private final Reader in;
    private final char[] chars = new char[BUFFER_BYTES];
    private final ByteArrayOutputStream encoded = new ByteArrayOutputStream();

    /** It holds back half a surrogate pair until the other comes. */
    private final Writer encoder = new OutputStreamWriter(encoded, UTF_8);

    private InputStream ready = InputStream.nullInputStream();

    AsUtf8(Reader in) {
      this.in = in;
    }

    @Override
    public int read() throws IOException {
      return fill() ? ready.read() : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      return fill() ? ready.read(into, offset, length) : -1;
    }

    private boolean fill() throws IOException {
      while (ready.available() == 0) {
        int count = in.read(chars);
        if (count < 0) {
          return false;
        }
        encoder.write(chars, 0, count);
        encoder.flush();
        ready = new ByteArrayInputStream(encoded.toByteArray());
        encoded.reset();
      }
      return true;
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
