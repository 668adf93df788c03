package dev.heddle.transport.store;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.TreeMap;

/** A file of {@link Contents}: a magic number and a version, then sealed blocks. */
final class Snapshot {
  private static final int MAGIC = 0x48534e50;
  private static final int VERSION = 1;

  private Snapshot() {}

  /** Replaces the file whole, and returns its size once it is synced. */
  static long write(Contents contents, Path file, byte[] key) throws IOException {
    StoreFiles.replace(
        file,
        target -> {
          byte[] header = ByteBuffer.allocate(8).putInt(MAGIC).putInt(VERSION).array();
          target.write(header);
          DataOutputStream out = SealedStreams.writing(target, new Seal(key, "snapshot"), header);
          out.writeLong(contents.position);
          out.write(contents.lastTag);
          Changes.write(Collections.unmodifiableMap(contents.values), out);
          out.flush();
        });
    return Files.size(file);
  }

  /** Empty contents if there is no file. */
  static Contents read(Path file, byte[] key) throws IOException {
    if (Files.notExists(file)) {
      return new Contents();
    }
    try (InputStream source = new BufferedInputStream(Files.newInputStream(file))) {
      byte[] header = source.readNBytes(8);
      if (header.length < 8 || ByteBuffer.wrap(header).getInt(0) != MAGIC) {
        throw new Damage("its snapshot does not begin as one should");
      }
      int version = ByteBuffer.wrap(header).getInt(4);
      if (version > VERSION) {
        throw StoreException.newer(file, version, VERSION);
      }
      DataInputStream in = SealedStreams.reading(source, new Seal(key, "snapshot"), header);
      try {
        Contents contents =
            new Contents(new TreeMap<>(), in.readLong(), Changes.bytes(in, Seal.TAG_BYTES));
        Changes.apply(in, contents.values);
        return contents;
      } catch (EOFException e) {
        throw new Damage("its snapshot is cut short");
      } catch (IOException e) {
        throw new Damage("in its snapshot, " + e.getMessage());
      }
    }
  }
}
