package dev.heddle.hadoop.jobs;

import dev.heddle.config.HadoopJars;
import dev.heddle.mapreduce.fs.JobFileSystem;
import dev.heddle.mapreduce.fs.JobFileSystemProvider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;

/** Opens HDFS for Heddle's MapReduce. */
public final class HdfsProvider implements JobFileSystemProvider {
  @Override
  public JobFileSystem open(URI root, Map<String, String> settings) throws IOException {
    try {
      return HadoopJars.within(this, () -> connect(root, settings));
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (IllegalArgumentException e) {
      // Hadoop reports an unknown host, and a bad setting, in this way.
      throw new IOException(root + ": " + e.getMessage(), e);
    }
  }

  private static JobFileSystem connect(URI root, Map<String, String> settings) {
    Configuration conf = new HdfsConfiguration();
    conf.setClassLoader(HdfsProvider.class.getClassLoader());
    settings.forEach(conf::set);
    try {
      URI address = root.getAuthority() == null ? FileSystem.getDefaultUri(conf) : root;
      if (!address.getScheme().equals("hdfs")) {
        throw new IOException(
            "fs.defaultFS does not name a NameNode, so write hdfs://HOST:PORT/PATH");
      }
      DistributedFileSystem files = new DistributedFileSystem();
      files.initialize(address, conf);
      return new HdfsFiles(files);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
