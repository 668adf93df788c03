package dev.heddle.client.internal;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.HaSettings;
import dev.heddle.config.Pem;
import dev.heddle.config.Printable;
import dev.heddle.config.SecuritySettings;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.Trust;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where a cluster's ResourceManager is, and the credential that opens it and its nodes.
 *
 * @param address several, between commas, if there are several
 * @param patience how long a call waits out a restart or an election
 */
public record ClusterAccess(String address, Credential credential, Duration patience) {
  public static final String APPS = "/ws/v1/cluster/apps";
  public static final String NODES = "/ws/v1/cluster/nodes";

  private static final String TOKEN = "HEDDLE_TOKEN";
  private static final String TOKEN_FILE = "HEDDLE_TOKEN_FILE";
  private static final int LONGEST_TOKEN = 8192;

  /** With the token that the environment holds, or else with the cluster's secret. */
  public static ClusterAccess of(Config config) {
    Credential token = heldToken();
    if (token == null) {
      return withSecret(config);
    }
    // Either of the two may ask for TLS.
    boolean upgrade = !token.trust().isTls() && SecuritySettings.usesTls(config);
    return new ClusterAccess(
        HaSettings.httpAddresses(config),
        upgrade ? token.over(trust(config)) : token,
        config.get(HaSettings.MAX_WAIT));
  }

  public static ClusterAccess withSecret(Config config) {
    return new ClusterAccess(
        HaSettings.httpAddresses(config),
        keys(config).clusterCredential(),
        config.get(HaSettings.MAX_WAIT));
  }

  /** For a ResourceManager in this process, which will not come back. */
  public static ClusterAccess of(String address, ClusterKeys keys) {
    return new ClusterAccess(address, keys.clusterCredential(), Duration.ZERO);
  }

  public static ClusterKeys keys(Config config) {
    return ClusterKeys.read(config.get(ClusterSettings.SECRET_FILE)).over(trust(config));
  }

  /** The token in {@code $HEDDLE_TOKEN}, or else in the file {@code $HEDDLE_TOKEN_FILE}. */
  public static @Nullable Credential heldToken() {
    String text = Objects.toString(System.getenv(TOKEN), "");
    String file = Objects.toString(System.getenv(TOKEN_FILE), "");
    String source = text.isBlank() ? file + " (" + TOKEN_FILE + ")" : TOKEN;
    try {
      if (text.isBlank() && !file.isBlank()) {
        try (InputStream in = Files.newInputStream(Path.of(file))) {
          // A token is ASCII, so this drops a byte order mark and reads UTF-16.
          text =
              new String(in.readNBytes(LONGEST_TOKEN), StandardCharsets.ISO_8859_1)
                  .replaceAll("[^!-~]", "");
        }
      }
      return text.isBlank() && file.isBlank() ? null : Credential.parse(text);
    } catch (IOException e) {
      throw new HeddleException(
          Kind.INVALID, "cannot read " + source + ": " + Printable.reason(e), e);
    } catch (IllegalArgumentException e) {
      throw new HeddleException(Kind.INVALID, source + ": " + e.getMessage(), e);
    }
  }

  private static Trust trust(Config config) {
    if (!SecuritySettings.usesTls(config)) {
      return Trust.PLAIN;
    }
    List<X509Certificate> authorities = Pem.certificates(config, SecuritySettings.CA_FILE);
    if (authorities.size() > Trust.MOST_AUTHORITIES) {
      throw config.invalid(
          SecuritySettings.CA_FILE.key(),
          "may hold at most "
              + Trust.MOST_AUTHORITIES
              + " certificates; keep those that sign the daemons'");
    }
    return Trust.in(authorities);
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
    return HttpCaller.ofResourceManagers(address, credential, patience);
  }

  /** For after the cluster has answered another caller, so that even a first call waits for it. */
  public HttpCaller runningResourceManager() {
    return resourceManager().waitingUpTo(patience);
  }
}
