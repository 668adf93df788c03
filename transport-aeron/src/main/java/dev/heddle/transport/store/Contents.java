package dev.heddle.transport.store;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The keys and values as of one position in the log. A write is cut into entries that each fit one
 * of Aeron's frames, so that no position falls inside an entry:
 *
 * <pre>
 * SBE header (8) | nonce (12) | sealed: flags (1), part of the changes | tag (16)
 * </pre>
 *
 * Each is sealed in the context of the tag before it, so none can be lost, moved or forged unseen.
 */
final class Contents {
  static final int SCHEMA = 0x4844;
  static final int VERSION = 1;
  static final int HEADER_BYTES = 8;
  static final byte FIRST = 1;
  static final byte LAST = 2;

  final SortedMap<String, byte[]> values;
  long position;
  byte[] lastTag;

  /** The write whose last entry is still to come. A deposed leader's never does. */
  private @Nullable ByteArrayOutputStream partial;

  Contents() {
    this(new TreeMap<>(), 0, new byte[Seal.TAG_BYTES]);
  }

  Contents(SortedMap<String, byte[]> values, long position, byte[] lastTag) {
    this.values = values;
    this.position = position;
    this.lastTag = lastTag;
  }

  boolean isBetweenWrites() {
    return partial == null;
  }

  Contents copy() {
    return new Contents(new TreeMap<>(values), position, lastTag);
  }

  /**
   * @param end the position after the entry
   * @throws Damage if it does not follow from the one before
   */
  void apply(Seal seal, int version, byte[] sealed, long end) {
    if (version > VERSION) {
      throw StoreException.newer("an entry in the store's log", version, VERSION);
    }
    byte[] entry = seal.open(lastTag, sealed);
    if (entry == null) {
      throw new Damage("the log's entry before position " + end + " has a broken seal");
    }
    ByteArrayOutputStream write =
        (entry[0] & FIRST) != 0 ? new ByteArrayOutputStream(entry.length) : requireNonNull(partial);
    write.write(entry, 1, entry.length - 1);
    partial = write;
    if ((entry[0] & LAST) != 0) {
      partial = null;
      try {
        Changes.apply(new DataInputStream(new ByteArrayInputStream(write.toByteArray())), values);
      } catch (IOException e) {
        throw new Damage("the write before position " + end + " is cut short");
      }
    }
    lastTag = Seal.tagOf(sealed);
    position = end;
  }
}
