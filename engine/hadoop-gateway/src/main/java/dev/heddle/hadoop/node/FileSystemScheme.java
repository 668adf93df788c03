package dev.heddle.hadoop.node;

import dev.heddle.nodemanager.Scheme;
import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.internal.HadoopLaunch;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;

/** Fetches from one of Hadoop's file systems as the application's user, with its tokens. */
final class FileSystemScheme implements Scheme {

  private final Configuration conf;

  FileSystemScheme(Configuration conf) {
    this.conf = conf;
  }

  @Override
  public Source open(Request request) throws IOException {
    UserGroupInformation user = UserGroupInformation.createRemoteUser(request.user());
    return AsUser.run(
        user,
        () -> {
          byte[] tokens = request.secretFiles().get(HadoopLaunch.TOKEN_FILE);
          if (tokens != null) {
            user.addCredentials(credentials(tokens));
          }
          // Not the cached one, which would stay open for as long as the node runs.
          FileSystem files = FileSystem.newInstance(request.resource().uri(), conf);
          try {
            return open(request, user, files);
          } catch (IOException | RuntimeException e) {
            files.close();
            throw e;
          }
        });
  }

  private static Credentials credentials(byte[] tokens) throws IOException {
    Credentials credentials = new Credentials();
    try {
      credentials.readTokenStorageStream(new DataInputStream(new ByteArrayInputStream(tokens)));
    } catch (OutOfMemoryError e) {
      // Hadoop allocates whatever length the bytes claim.
      throw new IOException("the launch's tokens are malformed", e);
    }
    return credentials;
  }

  private static Source open(Request request, UserGroupInformation user, FileSystem files)
      throws IOException {
    if (!request.asUser().isEmpty()) {
      refuseLocal(files);
    }
    Path path = new Path(request.resource().uri());
    FileStatus status = files.getFileStatus(path);
    if (request.resource().visibility() == LocalResource.Visibility.PUBLIC) {
      requirePublic(files, status);
    }
    if (!status.isDirectory()) {
      return new Source(
          closing(files.open(path), files), status.getLen(), status.getModificationTime(), 1);
    }
    if (!request.mayBeFolder()) {
      throw new IOException("it is not a plain file");
    }
    Map<String, Member> members = new TreeMap<>();
    URI root = status.getPath().toUri();
    for (RemoteIterator<LocatedFileStatus> all = files.listFiles(path, true); all.hasNext(); ) {
      LocatedFileStatus member = all.next();
      if (request.resource().visibility() == LocalResource.Visibility.PUBLIC) {
        requirePublic(files, member);
      }
      members.put(
          root.relativize(member.getPath().toUri()).getPath(),
          () -> AsUser.run(user, () -> files.open(member.getPath())));
      Scheme.limitMembers(members.size());
    }
    return Source.folder(
        members, status.getModificationTime(), closing(InputStream.nullInputStream(), files));
  }

  /** Such a file system would read the node's own disks with the node's rights, not the user's. */
  private static void refuseLocal(FileSystem files) throws IOException {
    FileSystem[] children = files.getChildFileSystems();
    for (FileSystem child : children == null ? new FileSystem[0] : children) {
      if ("file".equals(child.getUri().getScheme())) {
        throw new IOException("it may lie on the node's own disks; name it with a file: URI");
      }
    }
  }

  private static void requirePublic(FileSystem files, FileStatus status) throws IOException {
    FsAction needed = status.isDirectory() ? FsAction.READ_EXECUTE : FsAction.READ;
    for (FileStatus step = status; ; step = files.getFileStatus(step.getPath().getParent())) {
      if (!step.getPermission().getOtherAction().implies(needed)) {
        throw new IOException(
            "it is PUBLIC, but " + step.getPath() + " is closed to other users; make it PRIVATE");
      }
      if (step.getPath().isRoot()) {
        return;
      }
      needed = FsAction.EXECUTE;
    }
  }

  private static InputStream closing(InputStream content, FileSystem files) {
    return new FilterInputStream(content) {
      @Override
      public void close() throws IOException {
        try (files) {
          super.close();
        }
      }
    };
  }
}
