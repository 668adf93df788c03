package dev.heddle.hadoop.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.hadoop.MiniHdfs;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.URL;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogKey;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogReader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HdfsTest extends NodeFixture {
  private static MiniHdfs hdfs;
  private static FileSystem files;

  @BeforeAll
  static void startHdfs(@TempDir java.nio.file.Path folder) throws IOException {
    hdfs = new MiniHdfs(folder);
    files = hdfs.connect();
  }

  @AfterAll
  static void stopHdfs() throws IOException {
    files.close();
    hdfs.close();
  }

  @Test
  void filesArchivesAndFoldersAreFetchedWithTheUsersOwnRights() throws Exception {
    startCluster();
    Path own = write("/user/etl/naïve file.txt", "own\n");
    files.setOwner(own, user, "staff");
    files.setPermission(own, new FsPermission("600"));
    write("/user/etl/libjars/a.jar", "a\n");
    Path zip = new Path("/public/pack.zip");
    try (ZipOutputStream out = new ZipOutputStream(files.create(zip))) {
      out.putNextEntry(new ZipEntry("inner"));
      out.write("inner\n".getBytes(UTF_8));
    }
    ContainerLaunchContext launch = launch("cat own pack/inner a.jar");
    launch.setLocalResources(
        Map.of(
            "own", resource(own, LocalResourceVisibility.PRIVATE),
            "pack", resource(zip, LocalResourceVisibility.PUBLIC),
            "libjars/*",
                resource(new Path("/user/etl/libjars"), LocalResourceVisibility.APPLICATION)));
    ContainerId id = start(launch);
    assertThat(end(id).getDiagnostics()).isEmpty();
    assertThat(stdout(id)).isEqualTo("own\ninner\na\n");

    assertThat(failure(resource(own, LocalResourceVisibility.PUBLIC)))
        .contains("it is PUBLIC, but");
    LocalResource stale = resource(zip, LocalResourceVisibility.APPLICATION);
    files.setTimes(zip, 1000, -1);
    assertThat(failure(stale)).contains("it has changed");
    files.delete(zip, false);
    assertThat(failure(stale)).contains("does not exist");
    user = "stranger";
    assertThat(failure(resource(own, LocalResourceVisibility.PRIVATE)))
        .contains("Permission denied: user=stranger")
        .hasLineCount(1);
  }

  @Test
  void logsAreArchivedAsTheUserOnceHdfsAllowsAndExpire() throws Exception {
    Path root = new Path("/logs");
    files.mkdirs(root);
    settings.put("yarn.nodemanager.remote-app-log-dir", files.makeQualified(root).toString());
    settings.put("yarn.log-aggregation.retain-seconds", "86400");
    settings.put("heddle.nodemanager.log.max-file-mb", "1");
    startCluster();
    ContainerId id = start(launch("seq 900000; ln -s $HADOOP_TOKEN_FILE_LOCATION <LOG_DIR>/link"));
    end(id);
    cluster.kill(application);

    // The user may not write there yet, so the upload is left to the next NodeManager.
    node.close();
    assertThat(files.listStatus(root)).isEmpty();
    files.setPermission(root, new FsPermission("1777"));
    startNode();
    Path archive =
        new Path(
            root, "etl/bucket-logs-tfile/0001/" + application + "/127.0.0.1_" + nodeId.getPort());
    await().until(() -> files.exists(archive));
    FileStatus status = files.getFileStatus(archive);
    assertThat(status.getOwner() + " " + status.getPermission()).isEqualTo("etl rw-r-----");

    LogReader reader = new LogReader(files.getConf(), status.getPath());
    LogKey key = new LogKey();
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try (DataInputStream value = reader.next(key)) {
      assertThat(reader.getApplicationOwner()).isEqualTo("etl");
      LogReader.readAcontainerLogs(value, new OutputStreamWriter(text, UTF_8));
    } finally {
      reader.close();
    }
    assertThat(key).hasToString(id.toString());
    assertThat(text.size()).isLessThan(2 << 20);
    assertThat(text.toString(UTF_8))
        .contains("LogType:stdout", "\n1\n2\n", " bytes were cut here]\n", "\n900000\n")
        .doesNotContain("\0", "LogType:link");

    node.close();
    settings.put("yarn.log-aggregation.retain-seconds", "1");
    startNode();
    await().until(() -> !files.exists(archive.getParent()));
  }

  private String failure(LocalResource resource) throws Exception {
    ContainerLaunchContext launch = launch("true");
    launch.setLocalResources(Map.of("file", resource));
    return end(start(launch)).getDiagnostics();
  }

  private static Path write(String name, String text) throws IOException {
    try (OutputStream out = files.create(new Path(name))) {
      out.write(text.getBytes(UTF_8));
    }
    return new Path(name);
  }

  /** Whatever is not an archive by its name stays as it is. */
  private static LocalResource resource(Path path, LocalResourceVisibility visibility)
      throws IOException {
    FileStatus status = files.getFileStatus(path);
    return LocalResource.newInstance(
        URL.fromPath(status.getPath()),
        LocalResourceType.ARCHIVE,
        visibility,
        0,
        status.getModificationTime());
  }
}
