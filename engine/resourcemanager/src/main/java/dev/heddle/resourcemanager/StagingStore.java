package dev.heddle.resourcemanager;

import dev.heddle.config.FileSettings;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.StagedFile;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;

/** The files that clients upload for their applications' nodes to fetch. Thread-safe. */
final class StagingStore {
  /** How long the files of an application that has not been submitted are kept. */
  private static final Duration UNCLAIMED = Duration.ofHours(1);

  private final ApplicationFolders folders;
  private final int limitMb;

  StagingStore(Path root, int limitMb) {
    folders = new ApplicationFolders(root);
    this.limitMb = limitMb;
  }

  /** The first piece takes the room for all, so a file that cannot fit is refused at once. */
  synchronized void write(StagedFile file, long size, long offset, byte[] piece)
      throws IOException {
    if (size < 0 || offset < 0 || offset > size - piece.length) {
      throw new IllegalArgumentException("the piece does not lie within the file's size");
    }
    Path whole = path(file);
    Path part = whole.resolveSibling(file.key() + ".part");
    if (Files.exists(whole) && isRepeated(whole, size, offset, piece)) {
      return;
    }
    boolean begun = Files.exists(part);
    if (Files.exists(whole) || (begun ? Files.size(part) != size : offset > 0)) {
      throw new HeddleException(
          Kind.CONFLICT, "a staged file is written once, from its start, and with one size");
    }
    if (!begun) {
      requireRoom(size);
    }
    folders.touch(file.application());
    try (RandomAccessFile out = new RandomAccessFile(part.toFile(), "rw")) {
      if (!begun) {
        folders.charge(file.application(), size + ApplicationFolders.BLOCK);
        out.setLength(size);
      }
      out.seek(offset);
      out.write(piece);
    }
    if (offset + piece.length == size) {
      Files.move(part, whole, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  byte[] read(StagedFile file, long offset) throws IOException {
    try (FileChannel channel = FileChannel.open(path(file))) {
      return Channels.newInputStream(channel.position(offset)).readNBytes(StagedFile.PIECE_BYTES);
    } catch (NoSuchFileException e) {
      throw new HeddleException(
          Kind.NOT_FOUND, "the ResourceManager holds no such file for " + file.application(), e);
    }
  }

  /** Drops the files of applications that have ended, or that nobody came to submit. */
  synchronized void sweep(Function<ApplicationId, Optional<ApplicationState>> states) {
    for (ApplicationId id : folders.applications()) {
      if (states
          .apply(id)
          .map(ApplicationState::isFinal)
          .orElseGet(() -> folders.idleMillis(id) > UNCLAIMED.toMillis())) {
        folders.delete(id);
      }
    }
  }

  /** A client sends a piece again if the answer to it was lost. */
  private static boolean isRepeated(Path whole, long size, long offset, byte[] piece)
      throws IOException {
    try (FileChannel channel = FileChannel.open(whole)) {
      return channel.size() == size
          && Arrays.equals(
              piece, Channels.newInputStream(channel.position(offset)).readNBytes(piece.length));
    }
  }

  private void requireRoom(long size) {
    long free = ((long) limitMb << 20) - folders.total() - ApplicationFolders.BLOCK;
    if (size > free) {
      throw new HeddleException(
          Kind.TOO_LARGE,
          "a file of %d bytes does not fit in the ResourceManager's staging area, which has %d free of %d MB; raise %s"
              .formatted(size, Math.max(0, free), limitMb, FileSettings.STAGING_MB));
    }
  }

  private Path path(StagedFile file) {
    return folders.of(file.application()).resolve(file.key());
  }
}
