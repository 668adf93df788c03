package dev.heddle.shuffle.serve;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * A folder that a job's user controls, read by a node that may be root. It goes by open folders and
 * follows no link, and it opens only plain files of that user.
 *
 * @param anchor a folder that the user cannot change
 * @param steps the way down from there
 * @param user the job's submitter
 */
public record UserFolder(Path anchor, List<String> steps, String user) {
  private static final int STICKY = 01000;

  /** An application's local folder, whose parent is the node's. */
  public static UserFolder of(Path folder, String user) {
    Path absolute = folder.toAbsolutePath();
    return new UserFolder(
        Objects.requireNonNull(absolute.getParent()),
        List.of(absolute.getFileName().toString()),
        user);
  }

  FileChannel open(String... below) throws IOException {
    List<String> names = new ArrayList<>(steps);
    names.addAll(List.of(below));
    try (DirectoryStream<Path> opened = Files.newDirectoryStream(anchor)) {
      if (!(opened instanceof SecureDirectoryStream<Path> top)) {
        throw new IOException("the node's file system cannot be walked safely");
      }
      return descend(top, names, writer());
    }
  }

  /**
   * As whom the job's tasks run. That is the first folder's owner, unless the node runs them as the
   * submitter: then it keeps the folder, and lends it by the sticky bit.
   */
  private UserPrincipal writer() throws IOException {
    Map<String, Object> first =
        Files.readAttributes(
            anchor.resolve(steps.get(0)), "unix:mode,owner", LinkOption.NOFOLLOW_LINKS);
    return first.get("mode") instanceof Integer mode && (mode & STICKY) != 0
        ? anchor.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(user)
        : (UserPrincipal) Objects.requireNonNull(first.get("owner"));
  }

  private static FileChannel descend(
      SecureDirectoryStream<Path> folder, List<String> names, UserPrincipal owner)
      throws IOException {
    Path name = Path.of(names.get(0));
    PosixFileAttributes seen = look(folder, name);
    if (names.size() == 1) {
      return openFile(folder, name, seen, owner);
    }
    if (!seen.isDirectory()) {
      throw new IOException(name + " is not a plain folder");
    }
    // With the dot, a FIFO swapped in fails rather than blocks. A link swapped in leads elsewhere.
    try (SecureDirectoryStream<Path> inner = folder.newDirectoryStream(name.resolve("."))) {
      requireSame(
          name, seen, inner.getFileAttributeView(PosixFileAttributeView.class).readAttributes());
      return descend(inner, names.subList(1, names.size()), owner);
    }
  }

  private static FileChannel openFile(
      SecureDirectoryStream<Path> folder, Path name, PosixFileAttributes seen, UserPrincipal owner)
      throws IOException {
    if (!seen.isRegularFile()) {
      throw new IOException(name + " is not a plain file");
    }
    if (!seen.owner().equals(owner)) {
      throw new IOException(name + " belongs to another user than its application's tasks run as");
    }
    SeekableByteChannel channel;
    try {
      // Nothing is written, but opened so, a FIFO swapped in does not wait for a writer.
      channel =
          folder.newByteChannel(
              name,
              Set.of(StandardOpenOption.READ, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS));
    } catch (FileSystemException readOnly) {
      channel =
          folder.newByteChannel(name, Set.of(StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS));
    }
    try {
      requireSame(name, seen, look(folder, name));
      if (!(channel instanceof FileChannel file)) {
        throw new IOException("the node's file system cannot send files");
      }
      return file;
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  private static PosixFileAttributes look(SecureDirectoryStream<Path> folder, Path name)
      throws IOException {
    return folder
        .getFileAttributeView(name, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS)
        .readAttributes();
  }

  private static void requireSame(Path name, PosixFileAttributes seen, PosixFileAttributes now)
      throws IOException {
    if (!seen.fileKey().equals(now.fileKey())) {
      throw new IOException(name + " was replaced while it was being opened");
    }
  }
}
