package dev.heddle.hadoop;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/** A real NameNode and DataNode on loopback, in a process of their own: they need an old Jetty. */
public final class MiniHdfs implements AutoCloseable {
  private static final Pattern ADDRESS = Pattern.compile("hdfs://[\\w.]+:[0-9]+(?=<)");

  private final Process process;
  private final URI uri;

  public MiniHdfs(Path folder) throws IOException {
    Path settings = Files.createDirectories(folder).resolve("settings.xml");
    Path log = folder.resolve("hdfs.log");
    process =
        StockHadoop.java(
                StockHadoop.SERVER,
                List.of(
                    "-Dtest.build.data=" + folder,
                    "-Djava.io.tmpdir=" + folder,
                    "org.apache.hadoop.test.MiniDFSClusterManager",
                    "-format",
                    "-writeConfig",
                    settings.toString()))
            .directory(folder.toFile())
            .redirectOutput(log.toFile())
            .start();
    try {
      await()
          .atMost(Duration.ofMinutes(2))
          .until(() -> !process.isAlive() || text(settings).contains("</configuration>"));
      Matcher address = ADDRESS.matcher(text(settings));
      if (!address.find()) {
        throw new IOException("HDFS did not start:\n" + text(log));
      }
      uri = URI.create(address.group());
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  public URI uri() {
    return uri;
  }

  /** As the superuser. The caller closes it. */
  public FileSystem connect() throws IOException {
    return FileSystem.newInstance(uri, new Configuration());
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private static String text(Path file) throws IOException {
    return Files.exists(file) ? Files.readString(file) : "";
  }
}
