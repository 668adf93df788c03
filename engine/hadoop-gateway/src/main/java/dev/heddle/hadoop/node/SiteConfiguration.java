package dev.heddle.hadoop.node;

import dev.heddle.config.Config;
import dev.heddle.config.ConfigException;
import dev.heddle.config.FileSettings;
import dev.heddle.spi.PluginSettings;
import java.nio.file.Files;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** The node's settings, as Hadoop's file systems and services read them. */
final class SiteConfiguration {
  private SiteConfiguration() {}

  static Configuration of(Config config) {
    Configuration conf = new YarnConfiguration();
    conf.setClassLoader(SiteConfiguration.class.getClassLoader());
    // By its own defaults, Hadoop waits a quarter of an hour for a silent server.
    long patience = Math.min(Integer.MAX_VALUE, config.get(FileSettings.FETCH_TIMEOUT).toMillis());
    Configuration limits = new Configuration(false);
    limits.setLong(CommonConfigurationKeys.IPC_CLIENT_RPC_TIMEOUT_KEY, patience);
    limits.setLong(
        CommonConfigurationKeys.IPC_CLIENT_CONNECT_MAX_RETRIES_ON_SOCKET_TIMEOUTS_KEY,
        patience / CommonConfigurationKeys.IPC_CLIENT_CONNECT_TIMEOUT_DEFAULT);
    conf.addResource(limits);
    // Hadoop's own shutdown hook would close them under the node's last uploads.
    conf.setBoolean(CommonConfigurationKeys.FS_AUTOMATIC_CLOSE_KEY, false);
    config
        .folder()
        .map(folder -> folder.resolve("hdfs-site.xml"))
        .filter(Files::exists)
        .ifPresent(file -> conf.addResource(new Path(file.toUri())));
    // A copy, so that handing a key on does not count as honouring it.
    PluginSettings settings = config.with(Map.of()).forPlugins();
    for (String key : settings.keys("")) {
      try {
        settings.get(key).ifPresent(value -> conf.set(key, value));
      } catch (ConfigException e) {
        // It refers to something that only its own component defines.
      }
    }
    return conf;
  }
}
