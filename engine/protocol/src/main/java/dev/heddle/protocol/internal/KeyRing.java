package dev.heddle.protocol.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a secret file holds: one plain secret, which is key 1, or a list of keys. Every key is
 * accepted, and the last one whose time has come signs.
 *
 * <pre>
 * heddle-keys 1
 * 1 1970-01-01T00:00:00Z (the secret, in Base64)
 * 2 2030-05-01T12:00:00Z (the secret, in Base64)
 * </pre>
 *
 * @param keys by rising id, and at least one
 */
public record KeyRing(List<Key> keys) {
  public static final int MOST_KEYS = 8;

  private static final String MARK = "heddle-keys";
  private static final int VERSION = 1;
  private static final int MIN_SECRET_LENGTH = 16;
  private static final int MAX_SECRET_LENGTH = 4096;
  private static final int MAX_FILE_BYTES = 1 << 17;

  /** One secret. Its text leaves that out. */
  public static final class Key {
    private final int id;
    private final Instant signsFrom;
    final byte[] secret;

    private Key(int id, Instant signsFrom, byte[] secret) {
      this.id = id;
      this.signsFrom = signsFrom;
      this.secret = secret;
    }

    public int id() {
      return id;
    }

    public Instant signsFrom() {
      return signsFrom;
    }
  }

  static KeyRing of(byte[] secret) {
    return new KeyRing(List.of(new Key(ClusterKeys.FIRST_KEY_ID, Instant.EPOCH, secret.clone())));
  }

  /** Reads a file, or throws a {@link HeddleException} that repeats none of it. */
  public static KeyRing read(Path file) {
    try (InputStream in = new FileInputStream(file.toFile())) {
      return parse(in.readNBytes(MAX_FILE_BYTES + 1));
    } catch (IOException e) {
      throw new HeddleException(
          Kind.INVALID, "cannot read the cluster secret file " + e.getMessage(), e);
    } catch (IllegalArgumentException e) {
      throw new HeddleException(
          Kind.INVALID, "the cluster secret file " + file + " " + e.getMessage(), e);
    }
  }

  /** White space and a byte order mark do not count, so a copy made in an editor is the same. */
  public static KeyRing parse(byte[] bytes) {
    String text = decode(bytes).strip();
    if (text.startsWith(MARK) && bytes.length <= MAX_FILE_BYTES) {
      return parseList(text.lines().map(String::strip).toList());
    }
    if (text.length() < MIN_SECRET_LENGTH || bytes.length > MAX_SECRET_LENGTH) {
      throw new IllegalArgumentException(
          "must hold "
              + MIN_SECRET_LENGTH
              + " to "
              + MAX_SECRET_LENGTH
              + " characters; make one with: openssl rand -hex 32");
    }
    return of(text.getBytes(UTF_8));
  }

  /** The key that signs at that moment. */
  public Key signing(Instant now) {
    for (int i = keys.size() - 1; i > 0; i--) {
      if (!keys.get(i).signsFrom.isAfter(now)) {
        return keys.get(i);
      }
    }
    return keys.get(0);
  }

  /** This and a new random key. */
  public KeyRing withNewKey(Instant signsFrom) {
    if (keys.size() >= MOST_KEYS) {
      throw new HeddleException(
          Kind.CONFLICT, "the file has its limit of " + MOST_KEYS + " keys; retire the old ones");
    }
    List<Key> more = new ArrayList<>(keys);
    more.add(new Key(keys.get(keys.size() - 1).id + 1, signsFrom, randomSecret()));
    return new KeyRing(List.copyOf(more));
  }

  /** This without the keys before that one. */
  public KeyRing from(Key oldest) {
    return new KeyRing(keys.stream().filter(key -> key.id >= oldest.id).toList());
  }

  /** The file's text, secrets and all. */
  public String text() {
    StringBuilder text = new StringBuilder(MARK + " " + VERSION + "\n");
    for (Key key : keys) {
      text.append(key.id).append(' ').append(key.signsFrom).append(' ');
      text.append(Base64.getEncoder().encodeToString(key.secret)).append('\n');
    }
    return text.toString();
  }

  /** It allocates nothing, since the hub asks for each frame. */
  @Nullable Key find(int id) {
    for (int i = 0; i < keys.size(); i++) {
      if (keys.get(i).id == id) {
        return keys.get(i);
      }
    }
    return null;
  }

  static byte[] randomSecret() {
    byte[] secret = new byte[32];
    new SecureRandom().nextBytes(secret);
    return secret;
  }

  private static KeyRing parseList(List<String> lines) {
    if (!lines.get(0).matches(MARK + "\\s+" + VERSION)) {
      throw new IllegalArgumentException("is from a newer release of Heddle, or damaged in line 1");
    }
    List<Key> keys = new ArrayList<>();
    for (int i = 1; i < lines.size(); i++) {
      if (lines.get(i).isEmpty()) {
        continue;
      }
      Key key = parseKey(lines.get(i).split("\\s+", -1));
      if (key == null || (!keys.isEmpty() && key.id <= keys.get(keys.size() - 1).id)) {
        throw new IllegalArgumentException(
            "is damaged in line " + (i + 1) + ", which must be a higher id, a time and a secret");
      }
      keys.add(key);
    }
    if (keys.isEmpty() || keys.size() > MOST_KEYS) {
      throw new IllegalArgumentException("must list 1 to " + MOST_KEYS + " keys");
    }
    return new KeyRing(List.copyOf(keys));
  }

  private static @Nullable Key parseKey(String[] words) {
    if (words.length != 3 || !words[0].matches("[1-9][0-9]{0,8}")) {
      return null;
    }
    try {
      byte[] secret = Base64.getDecoder().decode(words[2]);
      return secret.length < MIN_SECRET_LENGTH
          ? null
          : new Key(Integer.parseInt(words[0]), Instant.parse(words[1]), secret);
    } catch (IllegalArgumentException | DateTimeParseException e) {
      return null;
    }
  }

  /** Latin-1 keeps every byte, so a binary secret loses nothing. */
  private static String decode(byte[] bytes) {
    String text = new String(bytes, StandardCharsets.ISO_8859_1);
    if (text.startsWith("\377\376") || text.startsWith("\376\377")) {
      return new String(bytes, StandardCharsets.UTF_16);
    }
    return text.startsWith("\357\273\277") ? text.substring(3) : text;
  }
}
