package dev.heddle.mapreduce.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.mapreduce.fs.Location;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The encodings that a job's files and connections share. They spare a worker a JSON parser. */
public final class Wire {
  private static final int VERSION = 1;
  private static final int MOST_BYTES = 16 << 20;

  private Wire() {}

  /** Writes one value. */
  @FunctionalInterface
  public interface Encoder<T> {
    void write(DataOutputStream out, T value) throws IOException;
  }

  /** Reads one value. */
  @FunctionalInterface
  public interface Decoder<T> {
    T read(DataInputStream in) throws IOException;
  }

  /** A value on its own, after the format's version. */
  public static <T> byte[] encode(T value, Encoder<T> encoder) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeInt(VERSION);
      encoder.write(out, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static <T> T decode(byte[] bytes, Decoder<T> decoder) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
    if (in.readInt() > VERSION) {
      throw new IOException("the job comes from a newer release of Heddle than this node's");
    }
    return decoder.read(in);
  }

  public static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  public static byte[] readBytes(DataInputStream in) throws IOException {
    int length = in.readInt();
    if (length < 0 || length > MOST_BYTES) {
      throw new IOException("a field has " + length + " bytes, and the limit is " + MOST_BYTES);
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }

  public static void writeText(DataOutputStream out, String text) throws IOException {
    writeBytes(out, text.getBytes(UTF_8));
  }

  public static String readText(DataInputStream in) throws IOException {
    return new String(readBytes(in), UTF_8);
  }

  public static void writeLocation(DataOutputStream out, Location location) throws IOException {
    writeText(out, location.root());
    writeText(out, location.path());
  }

  public static Location readLocation(DataInputStream in) throws IOException {
    return new Location(readText(in), readText(in));
  }

  public static <T> void writeList(DataOutputStream out, Collection<T> values, Encoder<T> encoder)
      throws IOException {
    out.writeInt(values.size());
    for (T value : values) {
      encoder.write(out, value);
    }
  }

  public static <T> List<T> readList(DataInputStream in, Decoder<T> decoder) throws IOException {
    List<T> values = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      values.add(decoder.read(in));
    }
    return values;
  }

  public static void writeTexts(DataOutputStream out, Collection<String> texts) throws IOException {
    writeList(out, texts, Wire::writeText);
  }

  public static List<String> readTexts(DataInputStream in) throws IOException {
    return readList(in, Wire::readText);
  }

  public static void writeMap(DataOutputStream out, Map<String, String> map) throws IOException {
    out.writeInt(map.size());
    for (Map.Entry<String, String> entry : map.entrySet()) {
      writeText(out, entry.getKey());
      writeText(out, entry.getValue());
    }
  }

  public static Map<String, String> readMap(DataInputStream in) throws IOException {
    Map<String, String> map = new LinkedHashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      map.put(readText(in), readText(in));
    }
    return map;
  }
}
