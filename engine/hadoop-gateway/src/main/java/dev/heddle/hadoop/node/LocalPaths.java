package dev.heddle.hadoop.node;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.DiskChecker.DiskErrorException;
import org.apache.hadoop.yarn.server.api.AuxiliaryLocalPathHandler;

/**
 * Finds services' files on the node's disks. Hadoop keeps an application's folder under {@code
 * usercache/USER}, and Heddle does not.
 */
final class LocalPaths implements AuxiliaryLocalPathHandler {
  private final List<File> disks;

  LocalPaths(List<java.nio.file.Path> disks) {
    this.disks = disks.stream().map(disk -> disk.toAbsolutePath().toFile()).toList();
  }

  @Override
  public Path getLocalPathForRead(String path) throws IOException {
    for (Path found : getAllLocalPathsForRead(path)) {
      return found;
    }
    throw new DiskErrorException("no local folder of this node has " + path);
  }

  /** A container could leave a link to a file that only the node may read. */
  @Override
  public Iterable<Path> getAllLocalPathsForRead(String path) throws IOException {
    String relative = relative(path);
    String application = relative.replaceFirst("^(appcache/[^/]+)/.*", "$1");
    List<Path> found = new ArrayList<>();
    for (File disk : disks) {
      File file = new File(disk, relative);
      if (file.exists()
          && file.toPath()
              .toRealPath()
              .startsWith(new File(disk, application).toPath().toRealPath())) {
        found.add(new Path(file.getPath()));
      }
    }
    return found;
  }

  @Override
  public Path getLocalPathForWrite(String path) throws IOException {
    return getLocalPathForWrite(path, 0);
  }

  @Override
  public Path getLocalPathForWrite(String path, long size) throws IOException {
    File disk =
        disks.stream()
            .filter(each -> each.canWrite() && each.getUsableSpace() >= size)
            .max(Comparator.comparingLong(File::getUsableSpace))
            .orElseThrow(() -> new DiskErrorException("no local folder has room for " + path));
    File file = new File(disk, relative(path));
    Files.createDirectories(file.toPath().getParent());
    return new Path(file.getPath());
  }

  private static String relative(String path) throws IOException {
    if (("/" + path + "/").contains("/../")) {
      throw new DiskErrorException(path + " leads out of the node's local folders");
    }
    return path.replaceFirst("^/*(usercache/[^/]+/(?=appcache/))?", "");
  }
}
