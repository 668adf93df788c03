package dev.heddle.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.Pem;
import dev.heddle.config.SecuritySettings;
import dev.heddle.spi.contract.TestCertificates;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** {@code heddle doctor} and {@code heddle plugins}. */
class DoctorIT extends SandboxTestBase {
  @Test
  void followsAClusterFromRunningToStoppedToObstructed() throws IOException {
    assertThat(doctor(0)).anyMatch(line -> line.startsWith("ok java: Java " + Runtime.version()));

    box.startCluster();
    assertThat(doctor(0, "rm", "--conf", box.conf))
        .anyMatch(line -> line.startsWith("ok ports: a running daemon has"))
        .anyMatch(line -> line.matches("ok ResourceManager: .* is active, with 1 node"));
    Path secret = box.cluster.resolve("secret");
    String right = Files.readString(secret);
    Path other = Files.createDirectory(box.folder.resolve("other"));
    Path wrong = Files.writeString(other.resolve("secret"), "not " + right);
    Config config = Config.load(Path.of(box.conf), Map.of());
    config.with(Map.of(ClusterSettings.SECRET_FILE.key(), wrong.toString())).writeTo(other);
    assertThat(doctor(1, "--conf", other.toString()))
        .anyMatch(line -> line.matches("problem ResourceManager: .*credential.*"));

    box.stopCluster();
    assertThat(doctor(1, "--conf", box.conf))
        .anyMatch(line -> line.startsWith("warning ResourceManager: cannot reach"))
        .contains("problem ResourceManager: no active one answers, so nothing can run");

    int port = config.get(ClusterSettings.RM_AERON_ADDRESS).port();
    try (DatagramSocket squatter = new DatagramSocket(port, InetAddress.getLoopbackAddress())) {
      assertThat(doctor(1, "rm", "--conf", box.conf))
          .filteredOn(line -> line.startsWith("problem"))
          .singleElement()
          .asString()
          .contains(squatter.getLocalPort() + "/udp", ClusterSettings.RM_AERON_ADDRESS.key());
    }
  }

  @Test
  void reportsBadSettingsAndGoesNoFurther() throws IOException {
    Files.writeString(box.folder.resolve("yarn-site.xml"), "<configuration><property>");
    assertThat(doctor(1, "--conf", box.folder.toString()))
        .last()
        .asString()
        .startsWith("problem configuration: ")
        .contains("yarn-site.xml");
    box.heddle("doctor", "nurse").isRefused(2, "'nurse'", "rm, nm");
  }

  @Test
  void warnsOfSmallBuffersAndMissingSharedMemory() {
    assertThat(MachineChecks.socketBuffers(212_992).text()).contains("208 KiB", "rmem_max");
    assertThat(MachineChecks.socketBuffers(4 << 20).status()).isEqualTo(Finding.Status.OK);
    assertThat(MachineChecks.sharedMemory(box.folder.resolve("absent")).status())
        .isEqualTo(Finding.Status.WARNING);
  }

  @Test
  void judgesACertificateByItsDates() throws Exception {
    TestCertificates files = TestCertificates.make(box.folder);
    Config config =
        Config.load(
            null,
            Map.of(
                SecuritySettings.CERTIFICATE_FILE.key(), files.certificate().toString(),
                SecuritySettings.KEY_FILE.key(), files.key().toString()));
    Instant end =
        Pem.certificates(config, SecuritySettings.CERTIFICATE_FILE)
            .get(0)
            .getNotAfter()
            .toInstant();
    assertThat(ClusterChecks.certificate(config, end.minus(Duration.ofHours(1))).status())
        .isEqualTo(Finding.Status.WARNING);
    assertThat(ClusterChecks.certificate(config, end.plusSeconds(1)).status())
        .isEqualTo(Finding.Status.PROBLEM);
  }

  @Test
  void pluginsListsWhatLoadsAndNamesWhatDoesNot() throws IOException {
    Path plugins = box.folder.resolve("plugins");
    Path copy = Files.createDirectories(plugins.resolve("copy")).resolve("sort.jar");
    String sort =
        Sandbox.names(Sandbox.JAR.resolveSibling("lib")).stream()
            .filter(name -> name.startsWith("heddle-sort-"))
            .findFirst()
            .orElseThrow();
    Files.copy(Sandbox.JAR.resolveSibling("lib/" + sort), copy);
    assertThat(box.heddle("plugins", "--dir", "plugins").exits(0).lines())
        .anyMatch(line -> line.matches("policy +capacity .*/lib/heddle-policies-.*"))
        .anyMatch(line -> line.matches("collector +radix .*") && line.endsWith(copy.toString()));

    Files.createDirectory(plugins.resolve("empty"));
    Files.writeString(Files.createDirectory(plugins.resolve("torn")).resolve("a.jar"), "PK");
    assertThat(
            box.heddle("plugins", "--dir", "plugins", "--json").exits(1).json().strings("problems"))
        .satisfiesExactly(
            line -> assertThat(line).contains("cannot read", "torn/a.jar"),
            line -> assertThat(line).contains("empty has no plugin"));
  }

  private List<String> doctor(int status, String... arguments) {
    List<String> line = box.heddleLine("doctor", "--json");
    line.addAll(List.of(arguments));
    return box.start(line)
        .exits(status)
        .json()
        .objects(
            "checks", c -> c.string("status") + " " + c.string("check") + ": " + c.string("text"));
  }
}
