package dev.heddle.shuffle.hadoop;

import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** Jobs' secrets on disk, as Hadoop's NodeManager does not repeat them after a restart. */
final class SavedJobs {
  private static final int VERSION = 1;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Job(String application, String user, byte[] secret) {}

  private final Path folder;

  SavedJobs(Path folder) throws IOException {
    this.folder = Files.createDirectories(folder);
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
  }

  synchronized void save(Job job) throws IOException {
    Path next = folder.resolve("next");
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(next)))) {
      out.writeInt(VERSION);
      out.writeUTF(job.user());
      out.writeUTF(Base64.getEncoder().encodeToString(job.secret()));
    }
    Files.move(next, folder.resolve(job.application()), StandardCopyOption.ATOMIC_MOVE);
  }

  void delete(String application) throws IOException {
    Files.deleteIfExists(folder.resolve(application));
  }

  List<Job> load() throws IOException {
    List<Job> jobs = new ArrayList<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "application_*")) {
      for (Path file : files) {
        try (DataInputStream in = new DataInputStream(Files.newInputStream(file))) {
          if (in.readInt() > VERSION) {
            throw new IOException(file + " is from a newer Heddle; run that, or delete the file");
          }
          String user = in.readUTF();
          byte[] secret = Base64.getDecoder().decode(in.readUTF());
          if (secret.length > 0) {
            jobs.add(new Job(file.getFileName().toString(), user, secret));
          }
        } catch (EOFException | IllegalArgumentException spoiltByACrash) {
          // That job's maps will run again, which is better than a node that cannot start.
          Files.delete(file);
        }
      }
    }
    return jobs;
  }
}
