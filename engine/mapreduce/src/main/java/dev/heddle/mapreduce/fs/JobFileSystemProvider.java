package dev.heddle.mapreduce.fs;

import java.io.IOException;
import java.net.URI;
import java.util.Map;

/** Opens file systems other than the local one. It is found by {@link java.util.ServiceLoader}. */
public interface JobFileSystemProvider {
  /**
   * Opens one, as this process's user.
   *
   * @param root a scheme and an authority, which is absent in {@code hdfs:///}
   * @param settings the job's, from the site files and the command line
   */
  JobFileSystem open(URI root, Map<String, String> settings) throws IOException;
}
