package dev.heddle.client;

import dev.heddle.config.Printable;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.StagedFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.UUID;

/** Sends a file to the ResourceManager's staging area. */
final class Upload {
  private Upload() {}

  static LocalResource stage(HttpCaller resourceManager, ApplicationId id, Path file) {
    StagedFile staged = new StagedFile(id, UUID.randomUUID().toString());
    try {
      BasicFileAttributes before = Files.readAttributes(file, BasicFileAttributes.class);
      if (!before.isRegularFile()) {
        throw new IOException("it is not a plain file");
      }
      long size = before.size();
      try (InputStream in = Files.newInputStream(file)) {
        long offset = 0;
        do {
          int length = (int) Math.min(StagedFile.PIECE_BYTES, size - offset);
          byte[] piece = in.readNBytes(length);
          boolean last = offset + length == size;
          if (piece.length < length
              || (last
                  && (in.read() >= 0
                      || !Files.getLastModifiedTime(file).equals(before.lastModifiedTime())))) {
            throw new IOException("it changed while it was being read");
          }
          staged.write(resourceManager, size, offset, piece);
          offset += length;
        } while (offset < size);
      }
      return LocalResource.file(staged.uri(String.valueOf(file.getFileName()))).withSize(size);
    } catch (IOException e) {
      throw new HeddleException(
          Kind.INVALID, "cannot upload " + file + ": " + Printable.reason(e), e);
    }
  }
}
