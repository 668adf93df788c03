package dev.heddle.cli;

import static dev.heddle.cli.Sandbox.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.client.ClusterClient;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.Trust;
import dev.heddle.spi.contract.TestCertificates;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A development cluster over TLS, used by somebody who has a token and not the secret. */
class SecurityIT extends SandboxTestBase {
  private Path usersConf;

  private Sandbox.Command as(String user, String... arguments) {
    List<String> line =
        new ArrayList<>(
            List.of("env", "YARN_CONF_DIR=" + usersConf, "HEDDLE_TOKEN_FILE=" + user + ".token"));
    line.addAll(box.heddleLine(arguments));
    return box.start(line);
  }

  @Test
  void aUserRunsAJobAndReadsItsLogsWithOnlyAToken() throws Exception {
    TestCertificates files = TestCertificates.make(box.folder);
    Path audit = box.folder.resolve("audit");
    box.startCluster(
        "-Dyarn.http.policy=HTTPS_ONLY",
        "-Dheddle.tls.certificate-file=" + files.certificate(),
        "-Dheddle.tls.key-file=" + files.key(),
        "-Dheddle.tls.ca-file=" + files.authority(),
        "-Dheddle.audit.dir=" + audit);
    String address =
        Config.load(Path.of(box.conf), Map.of()).get(ClusterSettings.RM_HTTP_ADDRESS).toString();
    usersConf = Files.createDirectory(box.folder.resolve("user's conf"));
    Config.defaults()
        .with(Map.of(ClusterSettings.RM_HTTP_ADDRESS.key(), address))
        .writeTo(usersConf);
    Sandbox.Command bobs = box.onCluster("token", "bob", "--out", "bob.token");
    box.onCluster("token", "ada", "--lifetime", "1h", "--out", "ada.token").exits(0);
    bobs.exits(0);
    Files.writeString(box.folder.resolve("input"), "hush-hush\n");

    Sandbox.Command run =
        as(
                "ada",
                "run",
                "--json",
                "--view-acl",
                "cy",
                "--env",
                "PASSWORD=hush-hush",
                "--file",
                "input",
                "--",
                "sh",
                "-c",
                "echo $USER; cat input")
            .exits(0);
    String id = run.json().string("id");

    assertThat(run.json().string("user")).isEqualTo("ada");
    assertThat(run.json().string("viewAcl")).isEqualTo("cy");
    assertThat(run.err()).contains("ada\n", "hush-hush");
    Sandbox.Command refused = as("bob", "app", "logs", id);
    assertThat(as("ada", "app", "logs", id).exits(0).out()).contains("hush-hush");
    assertThat(refused.end().err()).contains("bob may not view " + id);
    assertThat(refused.out()).isEmpty();

    String token = Files.readString(box.folder.resolve("ada.token")).strip();
    Credential stranger = Credential.parse(token).over(new Trust(true, List.of("0".repeat(32))));
    Credential plain = Credential.parse(token).over(Trust.PLAIN);
    assertThatThrownBy(() -> health(address, stranger)).hasMessageContaining("authority");
    assertThatThrownBy(() -> health(address, plain)).isInstanceOf(HeddleException.class);
    // The certificate names 127.0.0.1 only.
    assertThatThrownBy(
            () -> health(address.replace("127.0.0.1", "localhost"), Credential.parse(token)))
        .hasMessageContaining("localhost");

    box.onCluster("key", "retire").isRefused(2, "heddle key roll");
    assertThat(box.onCluster("key", "roll", "--after", "3s").exits(0).out())
        .startsWith("1 signs\n2 next");
    soon().until(() -> all(audit).contains("signing with 2"));
    box.onCluster("key", "retire").isRefused(2, "--now");
    assertThat(box.onCluster("key", "retire", "--now").exits(0).out()).isEqualTo("2 signs\n");
    soon()
        .untilAsserted(
            () ->
                assertThatThrownBy(ClusterClient.of(address, token)::applications)
                    .hasMessageContaining("retired"));
    box.killDaemon("rm");
    box.startCluster();
    assertThat(ClusterClient.of(Path.of(box.conf)).report(ApplicationId.parse(id)).viewAcl())
        .isEqualTo("cy");
    box.stopCluster();

    List<JsonObject> lines =
        all(audit).lines().map(line -> Json.parse(line.getBytes(UTF_8))).toList();
    assertThat(lines)
        .extracting(
            line ->
                line.string("user", "")
                    + " "
                    + line.string("outcome")
                    + " "
                    + line.string("application", ""))
        .contains("ada done " + id, "bob refused ");
    String secret = Files.readAllLines(box.cluster.resolve("secret")).get(1).split(" ", -1)[2];
    assertThat(all(audit) + all(box.cluster.resolve("logs")))
        .doesNotContain(secret, token.split("\\.", -1)[3], "hush-hush");
    for (Path file : List.of(box.cluster.resolve("secret"), box.folder.resolve("ada.token"))) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .isEqualTo("rw-------");
    }
  }

  @Test
  @Tag("slow")
  void aPauseOfTheResourceManagerLosesNoNode() throws Exception {
    box.startCluster("-Dyarn.nm.liveness-monitor.expiry-interval-ms=8000");
    ClusterClient client = ClusterClient.of(Path.of(box.conf));
    box.signal("STOP", box.pid("rm"));
    // The pause is what is tested, so there is no condition to wait for.
    Thread.sleep(12_000);
    long resumed = System.currentTimeMillis();
    box.signal("CONT", box.pid("rm"));

    soon().until(() -> client.nodes().get(0).lastHeartbeat() > resumed + 1000);
    assertThat(client.nodes().get(0).state()).isEqualTo(NodeState.RUNNING);
    assertThat(all(box.cluster.resolve("logs"))).doesNotContainIgnoringCase(" lost");
    box.stopCluster();
  }

  @Test
  @Tag("slow")
  void aMapReduceCommandOutlivesTheKeyThatItStartedWith() throws Exception {
    box.startCluster("-Dheddle.audit.dir=" + box.folder.resolve("audit"));
    Files.writeString(box.folder.resolve("in"), "line\n");
    String mapper = "touch \"$BOX/began\"; until [ -e \"$BOX/gate\" ]; do sleep 0.1; done; cat";
    Sandbox.Command job =
        box.onCluster(
            "mr",
            "stream",
            "in",
            "out",
            "-Dmapreduce.job.reduces=0",
            "--env",
            "BOX=" + box.folder,
            "--mapper",
            mapper,
            "--name",
            "patient",
            "--view-acl",
            "cy",
            "--json");
    soon().until(() -> Files.exists(box.folder.resolve("began")));

    box.onCluster("key", "roll", "--after", "3s").exits(0);
    soon().until(() -> all(box.folder.resolve("audit")).split("signing with 2", -1).length > 2);
    box.onCluster("key", "retire", "--now").exits(0);
    soon().until(() -> all(box.folder.resolve("audit")).split("accepting \\[2]", -1).length > 2);
    Files.createFile(box.folder.resolve("gate"));

    JsonObject report = job.exits(0).json();
    assertThat(report.string("name")).isEqualTo("patient");
    assertThat(report.string("viewAcl")).isEqualTo("cy");
    assertThat(box.folder.resolve("out/part-r-00000")).hasContent("line\n");
    box.stopCluster();
  }

  private static void health(String address, Credential credential) {
    new HttpCaller("ResourceManager", address, credential).get("/health", json -> json);
  }

  private static String all(Path folder) {
    return Sandbox.names(folder).stream()
        .map(name -> new String(Sandbox.read(folder.resolve(name)), UTF_8))
        .collect(Collectors.joining());
  }
}
