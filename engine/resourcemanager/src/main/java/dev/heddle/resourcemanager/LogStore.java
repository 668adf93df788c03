package dev.heddle.resourcemanager;

import dev.heddle.config.FileSettings;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.LogChunk;
import dev.heddle.protocol.internal.LogCursor;
import dev.heddle.runtime.LogFile;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** The logs that nodes have sent, as {@code APPLICATION/CONTAINER/FILE}. Thread-safe. */
final class LogStore {
  private static final int ANSWER_BYTES = 1 << 20;
  private static final String OWNER = ".owner";

  private final ApplicationFolders folders;
  private final long limit;
  private final long retainSeconds;

  LogStore(Path root, int limitMb, long retainSeconds) {
    folders = new ApplicationFolders(root);
    limit = (long) limitMb << 20;
    this.retainSeconds = retainSeconds;
  }

  synchronized void write(ApplicationId id, List<LogChunk> chunks) throws IOException {
    folders.touch(id);
    for (LogChunk chunk : chunks) {
      write(id, chunk);
    }
  }

  List<LogChunk> read(List<LogCursor> cursors) throws IOException {
    List<LogChunk> chunks = new ArrayList<>();
    int room = ANSWER_BYTES;
    for (LogCursor cursor : cursors) {
      LogFile file = new LogFile(path(cursor));
      LogChunk chunk =
          Files.exists(file.path())
              ? file.read(cursor, room, file.size(), true)
              : LogChunk.empty(cursor, LogChunk.State.ABSENT);
      room -= chunk.data().length;
      chunks.add(chunk);
    }
    return chunks;
  }

  List<ContainerId> containers(ApplicationId id) {
    return ApplicationFolders.names(folders.of(id)).stream()
        .filter(name -> !name.equals(OWNER))
        .map(ContainerId::parse)
        .sorted()
        .toList();
  }

  /** The sizes of a container's files that have come whole, by name. */
  Map<String, Long> files(ContainerId id) throws IOException {
    Path folder = folders.of(id.applicationId()).resolve(id.toString());
    Map<String, Long> sizes = new TreeMap<>();
    for (String name : ApplicationFolders.names(folder)) {
      if (!name.startsWith(".")) {
        sizes.put(name, new LogFile(folder.resolve(name)).size());
      }
    }
    return sizes;
  }

  synchronized void noteOwner(ApplicationId id, String user) throws IOException {
    if (!owner(id).equals(Optional.of(user))) {
      Files.writeString(folders.touch(id).resolve(OWNER), user + "\n");
    }
  }

  /** A name without its line's end was cut short, and might be another's. */
  Optional<String> owner(ApplicationId id) {
    try {
      return Optional.of(Files.readString(folders.of(id).resolve(OWNER)))
          .filter(line -> line.endsWith("\n"))
          .map(line -> line.substring(0, line.length() - 1));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  synchronized void expire() {
    for (ApplicationId id : folders.applications()) {
      if (retainSeconds >= 0 && folders.idleMillis(id) / 1000 >= retainSeconds) {
        folders.delete(id);
      }
    }
  }

  private void write(ApplicationId id, LogChunk chunk) throws IOException {
    Path whole = path(chunk.next());
    long end = chunk.next().offset();
    long start = end - chunk.data().length;
    if (chunk.cut() < 0 || start < chunk.cut()) {
      throw new IllegalArgumentException("a chunk of a log cannot begin before its file does");
    }
    if (Files.exists(whole)) {
      return;
    }
    Path part = whole.resolveSibling("." + chunk.next().file() + ".part");
    long had = part.toFile().length();
    if (start - chunk.cut() > had) {
      throw new HeddleException(
          Kind.TOO_LARGE, "the start of a log of " + id + " was dropped before its end had come");
    }
    makeRoom(
        id,
        Math.max(0, end - Math.max(start, had))
            + (Files.exists(part) ? 0 : ApplicationFolders.BLOCK));
    Files.createDirectories(Objects.requireNonNull(whole.getParent()));
    try (RandomAccessFile out = new RandomAccessFile(part.toFile(), "rw")) {
      out.setLength(Math.max(had, end));
      out.seek(start);
      out.write(chunk.data());
    }
    if (chunk.cut() > 0) {
      new LogFile(whole).noteCut(new LogFile.Cut(start - chunk.cut(), start));
    }
    if (chunk.state() == LogChunk.State.ENDED) {
      Files.move(part, whole, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  /** One application has only a share, so that it cannot push out all the others' logs. */
  private void makeRoom(ApplicationId id, long bytes) {
    if (folders.size(id) + bytes > limit / 4) {
      throw new HeddleException(
          Kind.TOO_LARGE, "they would take more than a quarter of " + FileSettings.GATHERED_MB);
    }
    folders.charge(id, bytes);
    if (folders.total() > limit) {
      TreeMap<Long, List<ApplicationId>> byAge = new TreeMap<>(Comparator.reverseOrder());
      for (ApplicationId other : folders.applications()) {
        byAge.computeIfAbsent(folders.idleMillis(other), age -> new ArrayList<>()).add(other);
      }
      for (ApplicationId oldest : byAge.values().stream().flatMap(List::stream).toList()) {
        if (folders.total() > limit && !oldest.equals(id)) {
          folders.delete(oldest);
        }
      }
    }
  }

  private Path path(LogCursor cursor) {
    return folders
        .of(cursor.container().applicationId())
        .resolve(cursor.container().toString())
        .resolve(cursor.file());
  }
}
