package dev.heddle.cli;

import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.Address;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.ConfigCheck;
import dev.heddle.config.ConfigException;
import dev.heddle.config.HaSettings;
import dev.heddle.config.Pem;
import dev.heddle.config.SecuritySettings;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.HttpCaller;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What {@code heddle doctor} asks of a cluster's settings, and of its ResourceManagers. */
final class ClusterChecks {
  static final String CONFIGURATION = "configuration";

  private static final String MANAGER = "ResourceManager";
  private static final String CERTIFICATE = "certificate";
  private static final Duration PATIENCE = Duration.ofSeconds(5);
  private static final Duration EXPIRY_NOTICE = Duration.ofDays(30);

  private ClusterChecks() {}

  static List<Finding> configuration(Path folder) {
    ConfigCheck check = ConfigCheck.of(folder, Map.of());
    List<Finding> findings = new ArrayList<>();
    check.errors().forEach(line -> findings.add(Finding.problem(CONFIGURATION, line)));
    check.warnings().forEach(line -> findings.add(Finding.warning(CONFIGURATION, line)));
    if (!check.ignored().isEmpty()) {
      findings.add(
          Finding.warning(
              CONFIGURATION, "some settings have no effect; 'heddle config check' lists them"));
    }
    return findings.isEmpty()
        ? List.of(Finding.ok(CONFIGURATION, folder + " has no mistake"))
        : findings;
  }

  /** Of a daemon that speaks TLS. */
  static Finding certificate(Config config, Instant now) {
    try {
      for (var setting : List.of(SecuritySettings.CERTIFICATE_FILE, SecuritySettings.KEY_FILE)) {
        if (config.get(setting).isEmpty()) {
          return Finding.problem(CERTIFICATE, "TLS is on, so set " + setting.key());
        }
      }
      X509Certificate own = Pem.certificates(config, SecuritySettings.CERTIFICATE_FILE).get(0);
      Pem.key(config, SecuritySettings.KEY_FILE, own);
      Instant start = own.getNotBefore().toInstant();
      Instant end = own.getNotAfter().toInstant();
      String name = own.getSubjectX500Principal().getName();
      if (now.isBefore(start) || now.isAfter(end)) {
        return Finding.problem(
            CERTIFICATE, "%s is good only from %s to %s".formatted(name, start, end));
      }
      return now.plus(EXPIRY_NOTICE).isAfter(end)
          ? Finding.warning(CERTIFICATE, name + " expires at " + end + "; renew it, and restart")
          : Finding.ok(CERTIFICATE, name + " is good until " + end);
    } catch (ConfigException e) {
      return Finding.problem(CERTIFICATE, e);
    }
  }

  /**
   * Calls each ResourceManager once.
   *
   * @param mayBeDown whether one of them is still to be started here
   */
  static List<Finding> resourceManagers(Config config, boolean mayBeDown) {
    Credential credential = ClusterAccess.of(config).credential();
    List<Finding> findings = new ArrayList<>();
    boolean anyActive = false;
    for (Address address : HaSettings.addresses(config, ClusterSettings.RM_HTTP_ADDRESS)) {
      HttpCaller http =
          new HttpCaller(MANAGER, address.toString(), credential).withTimeout(PATIENCE);
      try {
        String state =
            http.get("/ws/v1/cluster/info", json -> json.object("clusterInfo").string("haState"));
        anyActive |= state.equals("ACTIVE");
        findings.add(
            state.equals("ACTIVE")
                ? nodes(http, address)
                : Finding.ok(MANAGER, address + " is a standby"));
      } catch (HeddleException e) {
        String text = String.valueOf(e.getMessage());
        findings.add(
            e.kind() == HeddleException.Kind.UNREACHABLE
                ? Finding.warning(MANAGER, text)
                : Finding.problem(MANAGER, text));
      }
    }
    boolean explained = findings.stream().anyMatch(f -> f.status() == Finding.Status.PROBLEM);
    if (!anyActive && !mayBeDown && !explained) {
      findings.add(Finding.problem(MANAGER, "no active one answers, so nothing can run"));
    }
    return findings;
  }

  /** That nodes have joined is the one sign that its UDP port can be reached. */
  private static Finding nodes(HttpCaller http, Address address) {
    long nodes =
        http.get(
            "/ws/v1/cluster/metrics",
            json -> json.object("clusterMetrics").longValue("activeNodes"));
    return nodes > 0
        ? Finding.ok(
            MANAGER,
            "%s is active, with %d %s".formatted(address, nodes, nodes == 1 ? "node" : "nodes"))
        : Finding.warning(
            MANAGER,
            "%s is active, with no node; nodes need its secret, and UDP to %s"
                .formatted(address, ClusterSettings.RM_AERON_ADDRESS.key()));
  }
}
