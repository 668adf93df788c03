package dev.heddle.transport.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The stored form of changes: a count, then each key and value after its length; -1 removes. */
final class Changes {
  static final int MAX_KEY_BYTES = 8 << 10;
  static final int MAX_WRITE_BYTES = 128 << 20;
  private static final int REMOVED = -1;

  private Changes() {}

  /**
   * Returns the length of the stored form.
   *
   * @throws IllegalArgumentException if it is over a limit
   */
  static int check(Map<String, byte @Nullable []> changes) {
    long total = Integer.BYTES;
    for (Map.Entry<String, byte @Nullable []> change : changes.entrySet()) {
      byte[] key = change.getKey().getBytes(UTF_8);
      byte[] value = change.getValue();
      if (key.length > MAX_KEY_BYTES || !new String(key, UTF_8).equals(change.getKey())) {
        throw new IllegalArgumentException("a key must be well-formed text of at most 8 KiB");
      }
      if (value != null && value.length > Term.MAX_VALUE_BYTES) {
        throw new IllegalArgumentException("the value of " + change.getKey() + " is over 32 MiB");
      }
      total += 2L * Integer.BYTES + key.length + (value == null ? 0 : value.length);
    }
    if (total > MAX_WRITE_BYTES) {
      throw new IllegalArgumentException("one write is over 128 MiB");
    }
    return (int) total;
  }

  static void write(Map<String, byte @Nullable []> changes, DataOutputStream out)
      throws IOException {
    out.writeInt(changes.size());
    for (Map.Entry<String, byte @Nullable []> change : changes.entrySet()) {
      byte[] key = change.getKey().getBytes(UTF_8);
      byte[] value = change.getValue();
      out.writeInt(key.length);
      out.write(key);
      out.writeInt(value == null ? REMOVED : value.length);
      if (value != null) {
        out.write(value);
      }
    }
  }

  /** The input has been unsealed, so its lengths are believed. */
  static void apply(DataInputStream in, Map<String, byte[]> target) throws IOException {
    for (int left = in.readInt(); left > 0; left--) {
      String key = new String(bytes(in, in.readInt()), UTF_8);
      int length = in.readInt();
      if (length == REMOVED) {
        target.remove(key);
      } else {
        target.put(key, bytes(in, length));
      }
    }
  }

  static byte[] bytes(DataInputStream in, int length) throws IOException {
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }
}
