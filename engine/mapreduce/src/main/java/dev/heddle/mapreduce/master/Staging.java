package dev.heddle.mapreduce.master;

import dev.heddle.mapreduce.fs.JobFileSystem;
import dev.heddle.mapreduce.fs.Location;
import dev.heddle.mapreduce.io.Split;
import dev.heddle.mapreduce.job.Counters;
import dev.heddle.mapreduce.job.JobException;
import dev.heddle.mapreduce.job.Wire;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.zip.CRC32C;

/**
 * The hidden folder, beside a job's output, in which that is gathered. The output appears whole, by
 * one rename.
 *
 * <pre>
 * .heddle-APPLICATION/attempt-N/work/      what running tasks write
 *                               output/    the parts that are committed
 *                               counters/  theirs
 *                               plan-CRC   says which splits they were made from
 * </pre>
 *
 * <p>A new master begins by renaming its predecessor's folder. That hands it the committed parts,
 * and leaves the old master and its tasks with no folder to write or commit in.
 */
public final class Staging {
  public static final String SUCCESS = "_SUCCESS";

  private static final String ATTEMPT = "attempt-";
  private static final String COMMITTING = "committing";

  private final JobFileSystem files;
  private final Location target;
  private final Location own;

  private Staging(JobFileSystem files, Location target, Location own) {
    this.files = files;
    this.target = target;
    this.own = own;
  }

  static Staging takeOver(JobFileSystem files, Location target, String application, int attempt)
      throws IOException {
    Location root = root(target, application);
    files.makeFolder(root.path());
    int latest = 0;
    for (JobFileSystem.Entry entry : files.list(root.path())) {
      if (entry.name().matches(ATTEMPT + "[0-9]{1,9}")) {
        latest = Math.max(latest, Integer.parseInt(entry.name().substring(ATTEMPT.length())));
      }
    }
    if (latest >= attempt) {
      throw new IOException("attempt " + latest + " of the job's master has taken over");
    }
    Location own = root.child(ATTEMPT + attempt);
    if (latest > 0) {
      files.rename(root.child(ATTEMPT + latest).path(), own.path());
    }
    return new Staging(files, target, own);
  }

  /** Removes what a job that has ended has left, apart from its output. */
  public static void discard(JobFileSystem files, Location target, String application)
      throws IOException {
    Location root = root(target, application);
    // Tasks that are still being stopped must not add files meanwhile.
    String doomed = root.path() + "-ended";
    try {
      files.rename(root.path(), doomed);
    } catch (IOException e) {
      files.delete(root.path());
    }
    files.delete(doomed);
  }

  /** The same for a master, which leaves the folder alone if a later one has taken it over. */
  static void discardOwn(JobFileSystem files, Location target, String application, int attempt)
      throws IOException {
    if (files.find(root(target, application).child(ATTEMPT + attempt).path()).isPresent()) {
      discard(files, target, application);
    }
  }

  /** Whether an earlier master got as far as to publish the output. */
  boolean isPublished() throws IOException {
    return files.find(path(COMMITTING)).isPresent() && files.find(path("output")).isEmpty();
  }

  /** Makes ready for tasks, and returns the counters of the parts that need not be made again. */
  Map<Integer, Counters> resume(List<Split> splits) throws IOException {
    CRC32C crc = new CRC32C();
    splits.forEach(split -> crc.update(Wire.encode(split, Split::write)));
    String plan = path("plan-" + Long.toHexString(crc.getValue()));
    boolean sameInput = files.find(plan).isPresent();
    if (!sameInput) {
      files.delete(own.path());
    }
    files.delete(path("work"));
    for (String folder : List.of("work", "output", "counters")) {
      files.makeFolder(path(folder));
    }
    if (!sameInput) {
      write(plan, new byte[0]);
    }
    Map<Integer, Counters> committed = new HashMap<>();
    for (JobFileSystem.Entry part : files.list(path("output"))) {
      if (part.name().matches("part-r-[0-9]{5}")) {
        int index = Integer.parseInt(part.name().substring("part-r-".length()));
        try (InputStream in = Channels.newInputStream(files.open(path("counters/" + index), 0))) {
          committed.put(index, Wire.decode(in.readAllBytes(), Counters::read));
        }
      }
    }
    return committed;
  }

  String workFile(int part, int attempt) {
    return path("work/" + part + "-" + attempt);
  }

  void commit(int part, int attempt, Counters counters) throws IOException {
    write(path("counters/" + part), Wire.encode(counters, Counters::write));
    files.rename(
        workFile(part, attempt), path(String.format(Locale.ROOT, "output/part-r-%05d", part)));
  }

  void publish() throws IOException {
    write(path("output/" + SUCCESS), new byte[0]);
    write(path(COMMITTING), new byte[0]);
    if (files.find(target.path()).isPresent()) {
      throw JobException.failure(target + " was made by something else while the job ran");
    }
    files.rename(path("output"), target.path());
  }

  private void write(String file, byte[] content) throws IOException {
    files.delete(file);
    try (OutputStream out = Channels.newOutputStream(files.create(file))) {
      out.write(content);
    }
  }

  private String path(String name) {
    return own.child(name).path();
  }

  private static Location root(Location target, String application) {
    return target.parent().child(".heddle-" + application);
  }
}
