package dev.heddle.hadoop.node;

import dev.heddle.config.Config;
import dev.heddle.config.HadoopSettings;
import dev.heddle.hadoop.Records;
import dev.heddle.nodemanager.NodeGateway;
import dev.heddle.nodemanager.WholeLog;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ContainerId;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat;
import org.apache.hadoop.yarn.logaggregation.LogAggregationUtils;

/** Keeps logs where {@code yarn logs} looks, in its default format: a file for each node. */
final class TFileArchive implements NodeGateway.LogArchive {
  private static final FsPermission EVERYONES = new FsPermission((short) 01777);
  private static final FsPermission USERS_OWN = new FsPermission((short) 0770);

  private final Configuration conf;
  private final NodeId node;
  private final Path root;
  private final String suffix;

  TFileArchive(Config config, Configuration conf, NodeId node) {
    this.conf = conf;
    this.node = node;
    try {
      root = new Path(config.get(HadoopSettings.REMOTE_LOG_DIR));
    } catch (IllegalArgumentException e) {
      throw config.invalid(HadoopSettings.REMOTE_LOG_DIR.key(), "is not a path or a URI");
    }
    suffix = config.get(HadoopSettings.REMOTE_LOG_SUFFIX) + "-tfile";
  }

  @Override
  public void write(ApplicationId application, String user, Map<ContainerId, List<WholeLog>> logs)
      throws IOException {
    createRoot();
    UserGroupInformation owner = UserGroupInformation.createRemoteUser(user);
    withFiles(
        owner,
        files -> {
          Path file = files.makeQualified(file(application, user));
          // Readers pass over this suffix.
          Path draft = file.suffix(LogAggregationUtils.TMP_FILE_SUFFIX);
          createFolders(files, file.getParent());
          try (AggregatedLogFormat.LogWriter writer = new AggregatedLogFormat.LogWriter()) {
            writer.initialize(conf, draft, owner);
            writer.writeApplicationACLs(Map.of());
            writer.writeApplicationOwner(user);
            for (Map.Entry<ContainerId, List<WholeLog>> container : logs.entrySet()) {
              append(writer, container.getKey(), container.getValue());
            }
            // The writer's own close swallows a failure.
            writer.getWriter().close();
          }
          files.delete(file, false);
          if (!files.rename(draft, file)) {
            throw new IOException("cannot rename " + draft);
          }
        });
  }

  @Override
  public void delete(ApplicationId application, String user) throws IOException {
    withFiles(
        UserGroupInformation.createRemoteUser(user),
        files -> {
          Path file = file(application, user);
          files.delete(file, false);
          if (files.exists(file.getParent()) && files.listStatus(file.getParent()).length == 0) {
            files.delete(file.getParent(), false);
          }
        });
  }

  /** Hadoop's own {@code append} would follow the user's links, and copy cut parts as zeros. */
  private static void append(
      AggregatedLogFormat.LogWriter writer, ContainerId id, List<WholeLog> logs)
      throws IOException {
    try (DataOutputStream key = writer.getWriter().prepareAppendKey(-1)) {
      new AggregatedLogFormat.LogKey(Records.hadoop(id)).write(key);
    }
    try (DataOutputStream value = writer.getWriter().prepareAppendValue(-1)) {
      for (WholeLog log : logs) {
        value.writeUTF(log.name());
        value.writeUTF(Long.toString(log.length()));
        log.open(0, log.length()).transferTo(value);
      }
    }
  }

  /** As the node, so that no one user owns it. */
  private void createRoot() throws IOException {
    withFiles(
        UserGroupInformation.createRemoteUser(System.getProperty("user.name")),
        files -> {
          if (!files.exists(root) && files.mkdirs(root)) {
            files.setPermission(root, EVERYONES);
          }
        });
  }

  private static void createFolders(FileSystem files, Path folder) throws IOException {
    if (!files.exists(folder)) {
      createFolders(files, folder.getParent());
      FileSystem.mkdirs(files, folder, USERS_OWN);
    }
  }

  private Path file(ApplicationId application, String user) throws IOException {
    if (user.contains("/") || user.contains(":") || user.matches("\\.{0,2}")) {
      throw new IOException("the user's name cannot name a folder");
    }
    return LogAggregationUtils.getRemoteNodeLogFileForApp(
        root, Records.hadoop(application), user, node, suffix);
  }

  private interface Work {
    void run(FileSystem files) throws IOException;
  }

  private void withFiles(UserGroupInformation user, Work work) throws IOException {
    AsUser.run(
        user,
        () -> {
          try (FileSystem files = FileSystem.newInstance(root.toUri(), conf)) {
            work.run(files);
          }
          return true;
        });
  }
}
