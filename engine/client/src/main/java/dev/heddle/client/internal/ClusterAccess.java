package dev.heddle.client.internal;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.HttpCaller;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a cluster's ResourceManager is, and the credential that opens it and its nodes. */
public record ClusterAccess(String address, Credential credential) {
  public static final String APPS = "/ws/v1/cluster/apps";

  public static ClusterAccess of(Config config) {
    return of(config.get(ClusterSettings.RM_HTTP_ADDRESS).toString(), keys(config));
  }

  public static ClusterAccess of(String address, ClusterKeys keys) {
    return new ClusterAccess(address, keys.clusterCredential(ClusterKeys.FIRST_KEY_ID));
  }

  public static ClusterKeys keys(Config config) {
    return ClusterKeys.read(config.get(ClusterSettings.SECRET_FILE));
  }

  /** The configuration folder that the environment names, if any. */
  public static @Nullable Path configuredFolder() {
    for (String variable : List.of("YARN_CONF_DIR", "HADOOP_CONF_DIR")) {
      String folder = System.getenv(variable);
      if (folder != null && !folder.isBlank()) {
        return Path.of(folder);
      }
    }
    return null;
  }

  public HttpCaller resourceManager() {
    return new HttpCaller("ResourceManager", address, credential);
  }
}
