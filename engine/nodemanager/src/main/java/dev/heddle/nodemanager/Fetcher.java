package dev.heddle.nodemanager;

import dev.heddle.config.NodeSettings;
import dev.heddle.protocol.LocalResource;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Makes one cache folder: downloads a resource, checks it, unpacks it and sets who may read it. */
final class Fetcher {
  private final Schemes schemes;
  private final Accounts accounts;
  private final Supplier<List<Path>> disks;
  private final int limitMb;

  /** The disks are the cache's folders on those that are in service. */
  Fetcher(Schemes schemes, Accounts accounts, Supplier<List<Path>> disks, int limitMb) {
    this.schemes = schemes;
    this.accounts = accounts;
    this.disks = disks;
    this.limitMb = limitMb;
  }

  /** Blocks. If it throws, it leaves nothing behind. */
  CacheFolder fetch(Wanted wanted, BooleanSupplier cancelled) throws IOException, LaunchException {
    LocalResource resource = wanted.resource();
    Allowance download = new Allowance(limitMb, "is larger than", cancelled);
    download.expect(0);
    Account owner = accounts.of(wanted.user());
    Scheme.Source source = schemes.of(resource.uri()).open(wanted.request(owner));
    Path draft = null;
    try (InputStream content = source.content()) {
      requireSame(resource, source);
      long announced = Math.max(source.size(), resource.size());
      download.expect(announced);
      draft = createDraft(announced);
      Path payload = draft.resolve(wanted.name());
      Map<String, Scheme.Member> members = source.members();
      long bytes =
          members == null
              ? store(wanted, content, announced, payload, download, cancelled)
              : storeFolder(members, payload, download);
      if (wanted.isPublic()) {
        FileTrees.setMode(draft, "rwxr-xr-x");
      }
      CacheFolder made = CacheFolder.publish(draft, wanted, bytes);
      draft = made.path();
      if (owner != null && !wanted.isPublic() && !made.isCopiedOut(wanted)) {
        Files.setAttribute(made.path(), "unix:uid", owner.uid(), LinkOption.NOFOLLOW_LINKS);
      }
      draft = null;
      return made;
    } finally {
      if (draft != null) {
        FileTrees.delete(draft);
      }
    }
  }

  /** Returns the bytes that it takes on disk. */
  private long store(
      Wanted wanted,
      InputStream content,
      long announced,
      Path payload,
      Allowance download,
      BooleanSupplier cancelled)
      throws IOException {
    LocalResource resource = wanted.resource();
    Path file =
        resource.type() == LocalResource.Type.FILE ? payload : payload.resolveSibling(".download");
    long size = download.copy(content, file);
    if (announced >= 0 && size != announced) {
      throw new IOException("it has " + size + " bytes, where " + announced + " were expected");
    }
    FileTrees.setMode(file, "r-xr-xr-x");
    if (resource.type() == LocalResource.Type.FILE) {
      return size;
    }
    Allowance contents = new Allowance(limitMb, "expands past", cancelled);
    Unpacker.unpack(file, payload, resource, wanted.name(), contents);
    Files.deleteIfExists(file);
    return contents.used() + (resource.type() == LocalResource.Type.ARCHIVE ? 0 : size);
  }

  private static long storeFolder(
      Map<String, Scheme.Member> members, Path payload, Allowance download) throws IOException {
    ArchiveWriter writer = new ArchiveWriter(payload, download);
    FileTime now = FileTime.from(Instant.now());
    for (Map.Entry<String, Scheme.Member> member : members.entrySet()) {
      try (InputStream content = member.getValue().open()) {
        writer.file(member.getKey(), content, true, now);
      }
    }
    writer.finish();
    return download.used();
  }

  private static void requireSame(LocalResource resource, Scheme.Source source) throws IOException {
    if (resource.size() >= 0 && source.size() >= 0 && resource.size() != source.size()) {
      throw new IOException(
          "it has changed, from " + resource.size() + " bytes to " + source.size());
    }
    long expected = resource.timestamp();
    if (expected >= 0 && source.timestamp() < 0) {
      throw new IOException("the launch gives a timestamp, but the source has none to compare");
    }
    if (expected >= 0
        && expected / source.timestampStep() != source.timestamp() / source.timestampStep()) {
      throw new IOException(
          "it has changed: it was modified at "
              + Instant.ofEpochMilli(source.timestamp())
              + ", not at "
              + Instant.ofEpochMilli(expected));
    }
  }

  /** On the disk with the most room, of those that can be written. */
  private Path createDraft(long size) throws IOException {
    List<String> problems = new ArrayList<>();
    TreeMap<Long, List<Path>> byRoom = new TreeMap<>();
    for (Path disk : disks.get()) {
      try {
        FileTrees.setMode(Files.createDirectories(disk), "rwx--x--x");
        byRoom.computeIfAbsent(disk.toFile().getUsableSpace(), room -> new ArrayList<>()).add(disk);
      } catch (IOException e) {
        problems.add(Diagnostics.describe(e));
      }
    }
    for (Map.Entry<Long, List<Path>> room : byRoom.descendingMap().entrySet()) {
      for (Path disk : room.getValue()) {
        try {
          if (room.getKey() >= size) {
            return Files.createTempDirectory(disk, "draft-");
          }
          problems.add(disk + " has " + room.getKey() + " bytes free, of " + size + " needed");
        } catch (IOException e) {
          problems.add(Diagnostics.describe(e));
        }
      }
    }
    throw new IOException(
        "no folder of "
            + NodeSettings.LOCAL_DIRS
            + " can take it"
            + (problems.isEmpty() ? "" : " (" + String.join("; ", problems) + ")"));
  }
}
