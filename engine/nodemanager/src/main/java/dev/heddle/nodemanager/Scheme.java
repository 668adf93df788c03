package dev.heddle.nodemanager;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.LocalResource;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the sources of local resources: built in, or through the Hadoop gateway. */
public interface Scheme {

  /** Any thread may call it. A failure's message is shown to the application's user. */
  Source open(Request request) throws IOException;

  /**
   * What to read, and for whom.
   *
   * @param secretFiles of the launch, among which a file system's tokens travel
   * @param asUser what to put before a command to run it as the user; empty if containers run as
   *     the node does
   * @param mayBeFolder whether a folder will do, as it does for Hadoop's launches
   */
  record Request(
      LocalResource resource,
      ApplicationId application,
      String user,
      Map<String, byte[]> secretFiles,
      List<String> asUser,
      boolean mayBeFolder) {}

  /**
   * An open source. Its size and timestamp may be {@link LocalResource#UNKNOWN}.
   *
   * @param timestampStep the timestamp's resolution, in milliseconds
   * @param members of a folder, by their paths in it; null for a file
   */
  record Source(
      InputStream content,
      long size,
      long timestamp,
      int timestampStep,
      @Nullable Map<String, Member> members) {
    public Source(InputStream content, long size, long timestamp, int timestampStep) {
      this(content, size, timestamp, timestampStep, null);
    }

    /** A folder. Whatever the members need stays open until {@code holder} is closed. */
    public static Source folder(Map<String, Member> members, long timestamp, InputStream holder) {
      return new Source(holder, LocalResource.UNKNOWN, timestamp, 1, members);
    }
  }

  /** A file in a folder. */
  interface Member {
    InputStream open() throws IOException;
  }

  /** Throws if a folder has been found to hold too many files. */
  static void limitMembers(int count) throws IOException {
    if (count > 100_000) {
      throw new IOException("the folder holds more than 100,000 files; make an archive of it");
    }
  }
}
