package dev.heddle.nodemanager;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.LocalResource;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Reads the sources of local resources under some URI schemes. Those that are not built in are
 * found as plugins, the first time that a launch needs one.
 */
public interface Scheme {
  /** In lower case. */
  Set<String> names();

  /** Any thread may call it. A failure's message is shown to the application's user. */
  Source open(Request request) throws IOException;

  /**
   * What to read, and for whom.
   *
   * @param secretFiles of the launch, among which a file system's tokens travel
   * @param asUser what to put before a command to run it as the user; empty if containers run as
   *     the node does
   */
  record Request(
      LocalResource resource,
      ApplicationId application,
      String user,
      Map<String, byte[]> secretFiles,
      List<String> asUser) {}

  /**
   * An open source. Its size and timestamp may be {@link LocalResource#UNKNOWN}.
   *
   * @param timestampStep the timestamp's resolution, in milliseconds
   */
  record Source(InputStream content, long size, long timestamp, int timestampStep) {}
}
