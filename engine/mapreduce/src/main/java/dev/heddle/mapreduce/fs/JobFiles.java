package dev.heddle.mapreduce.fs;

import dev.heddle.config.HadoopJars;
import dev.heddle.config.Printable;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** The file systems that one process of a job has opened. Any thread may call it. */
public final class JobFiles {
  public static final JobFileSystem LOCAL = new LocalFiles();

  private final Map<String, String> settings;
  private final Map<String, JobFileSystem> opened = new HashMap<>();

  public JobFiles(Map<String, String> settings) {
    this.settings = settings;
  }

  public synchronized JobFileSystem of(Location location) throws IOException {
    JobFileSystem files = location.isLocal() ? LOCAL : opened.get(location.root());
    if (files == null) {
      files = open(location.root());
      opened.put(location.root(), files);
    }
    return files;
  }

  public ReadableByteChannel open(Location file, long offset) throws IOException {
    return of(file).open(file.path(), offset);
  }

  /** The JDK's message is often just a file's name, so this adds what went wrong. */
  public static String describe(IOException failure) {
    return failure instanceof FileSystemException about && about.getFile() != null
        ? about.getFile()
            + ": "
            + (about instanceof FileAlreadyExistsException ? "it exists" : Printable.reason(about))
        : Objects.toString(failure.getMessage(), failure.toString());
  }

  private JobFileSystem open(String root) throws IOException {
    URI uri;
    try {
      uri = new URI(root + "/");
    } catch (URISyntaxException e) {
      throw new IOException(root + " is not a valid address: " + e.getReason(), e);
    }
    if (!uri.getScheme().equals("hdfs")) {
      throw new IOException(root + " is not supported; use a local path, or hdfs://");
    }
    return HadoopJars.load(JobFileSystemProvider.class).open(uri, settings);
  }
}
