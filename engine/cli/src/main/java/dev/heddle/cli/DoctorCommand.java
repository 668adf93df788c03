package dev.heddle.cli;

import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.Config;
import dev.heddle.config.ConfigException;
import dev.heddle.config.SecuritySettings;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.transport.DriverFolder;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description = {
      "Checks this machine, the settings and the way to the ResourceManager.",
      "It changes nothing, and exits with 1 if it finds a problem."
    },
    footer = "%nExample:%n  heddle doctor nm --conf /etc/heddle")
final class DoctorCommand extends Subcommand.WithJson {
  @Parameters(
      arity = "0..1",
      paramLabel = "rm|nm|relay",
      description = "Also check that daemon's ports, secret and certificate. Run as its user.")
  @Nullable String daemon;

  private final List<Finding> findings = new ArrayList<>();

  @Override
  void run() {
    if (daemon != null && !List.of("rm", "nm", "relay").contains(daemon)) {
      throw Failure.badInput("'" + daemon + "' is not one of the daemons rm, nm, relay");
    }
    Path folder = confFolder();
    List<Finding> settings = folder == null ? List.of() : ClusterChecks.configuration(folder);
    boolean usable = !hasProblem(settings);
    Config config = usable ? Config.load(folder, Map.of()) : Config.defaults();

    findings.add(MachineChecks.java(config));
    findings.add(MachineChecks.sharedMemory(DriverFolder.SHARED_MEMORY));
    findings.add(MachineChecks.socketBuffers());
    // With no cluster, `run` makes this machine a node.
    if (daemon == null ? folder == null : daemon.equals("nm")) {
      findings.add(MachineChecks.cgroups(config));
    }
    findings.addAll(settings);
    if (folder == null && daemon == null) {
      findings.add(
          Finding.ok(
              ClusterChecks.CONFIGURATION,
              "there is none, so 'run' and 'mr' start a cluster of their own, on free ports"));
    } else if (usable) {
      checkCluster(config);
    }
    print();
    if (hasProblem(findings)) {
      throw Failure.silent();
    }
  }

  private void checkCluster(Config config) {
    boolean manager = daemon != null && daemon.equals("rm");
    try {
      if (daemon != null) {
        ClusterKeys keys = ClusterAccess.keys(config);
        if (SecuritySettings.usesTls(config)) {
          findings.add(ClusterChecks.certificate(config, Instant.now()));
        }
        findings.addAll(
            switch (daemon) {
              case "rm" -> PortChecks.ofResourceManager(config, keys);
              case "nm" -> PortChecks.ofNode(config, keys);
              default -> PortChecks.ofRelay(config, keys);
            });
      }
      findings.addAll(ClusterChecks.resourceManagers(config, manager));
    } catch (ConfigException | HeddleException e) {
      findings.add(Finding.problem("credentials", e));
    }
  }

  private void print() {
    if (json) {
      console().json(JsonObject.of("checks", findings.stream().map(this::toJson).toList()));
      return;
    }
    Table table = new Table();
    findings.forEach(line -> table.row(line.status().word(), line.check(), line.text()));
    console().out.print(table.toString());
  }

  private JsonObject toJson(Finding finding) {
    return JsonObject.of("check", finding.check())
        .put("status", finding.status().word())
        .put("text", finding.text());
  }

  private static boolean hasProblem(List<Finding> findings) {
    return findings.stream().anyMatch(finding -> finding.status() == Finding.Status.PROBLEM);
  }
}
