package dev.heddle.nodemanager;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.ContainerEnvironment;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.LogCursor;
import dev.heddle.protocol.internal.NodeCaller;
import dev.heddle.protocol.internal.NodeCaller.Outcome;
import dev.heddle.transport.RelayLink;
import dev.heddle.transport.SenderId;
import dev.heddle.transport.SenderKey;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LaunchTest extends NodeFixture {
  @BeforeEach
  void start() throws InterruptedException {
    startNode();
  }

  @Test
  void startAndExitAreReportedWithoutAHeartbeat() {
    ContainerId id = start(LaunchContext.of("true"));
    assertThat(end(id).exitStatus()).isZero();
    assertThat(manager.started).containsExactly(id);
    assertThat(manager.heartbeats).hasValue(0);
    assertThat(caller().statuses(List.of(id)).only()).isEqualTo(end(id));
  }

  @Test
  void anExitIsReportedWhileTheCommonPoolIsBusy() {
    Semaphore gate = new Semaphore(0);
    int workers = ForkJoinPool.getCommonPoolParallelism();
    try {
      for (int i = 0; i < workers; i++) {
        ForkJoinPool.commonPool().execute(gate::acquireUninterruptibly);
      }
      assertThat(output(shell("sleep 0.1; echo done"))).isEqualTo("done\n");
    } finally {
      gate.release(workers);
    }
  }

  @Test
  void argumentsAndVariablesArriveUntouched() {
    List<String> texts =
        List.of(
            "",
            "a b",
            "it's",
            "\"",
            "$HOME `id` $(id)",
            "*",
            "a\nb\n",
            "\\n\\",
            "{{CONTAINER_ID}}",
            "-n",
            "Ёぁ😀",
            "\001\177");
    List<String> command = new ArrayList<>(List.of("printf", "[%s]"));
    command.addAll(texts);
    assertThat(output(LaunchContext.builder().command(command).build()))
        .isEqualTo("[" + String.join("][", texts) + "]");
    assertThat(output(LaunchContext.of("echo", "a\\tb")))
        .as("not the shell's own echo")
        .isEqualTo("a\\tb\n");

    String value = String.join("", texts);
    LaunchContext.Builder env = LaunchContext.builder().command("env", "-0");
    List<String> names = List.of("PLAIN", "dotted.name", "-x y", "IFS", "OPTIND", "UID", "status");
    names.forEach(name -> env.environment(name, value));
    assertThat(output(env.build()).split("\0"))
        .containsAll(names.stream().map(name -> name + "=" + value).toList());
  }

  @Test
  void theNodeSetsItsVariablesAndKeepsItsOwnToItself() {
    ContainerId id =
        start(LaunchContext.builder().command("env").environment("CONTAINER_ID", "mine").build());
    end(id);
    assertThat(log(id, "stdout").lines())
        .contains(
            "CONTAINER_ID=" + id,
            "NM_HOST=127.0.0.1",
            "NM_HTTP_PORT=" + nodeId.port(),
            "USER=etl",
            "LOG_DIRS=" + folder + "/logs/" + APP + "/" + id)
        .noneMatch(line -> line.startsWith("HEDDLE_RELAY") || line.startsWith("MAVEN"));

    Environment environment =
        new Environment(
            nodeId,
            node.relayAddress(),
            List.of("HEDDLE_SECRET", "TZ"),
            Map.of("HEDDLE_SECRET", "s", "TZ", "UTC", "OTHER", "o"));
    byte[] token = grant().token();
    Launch launch = new Launch(ContainerToken.verify(token, KEYS), token, shell(""));
    assertThat(environment.variables(launch, folder, folder, List.of()))
        .containsEntry("TZ", "UTC")
        .doesNotContainKeys("HEDDLE_SECRET", "OTHER");
  }

  /** Stands for an ApplicationMaster: it reaches the hub with only what the node gave it. */
  public static final class Master {
    public static void main(String[] args) throws IOException {
      Credential credential =
          Credential.parse(Files.readString(Path.of(System.getenv("HEDDLE_CREDENTIAL_FILE"))));
      AttemptId attempt = ContainerId.parse(System.getenv("CONTAINER_ID")).attemptId();
      SenderId sender =
          SenderId.master(
              attempt.applicationId().clusterTimestamp(),
              attempt.applicationId().id(),
              attempt.attempt());
      NodeId relay = NodeId.parse(System.getenv("HEDDLE_RELAY"));
      try (RelayLink link =
          RelayLink.connect(
              new InetSocketAddress(relay.host(), relay.port()),
              new SenderKey(sender, credential.keyId(), credential.linkKey()),
              message -> {},
              Duration.ofSeconds(50))) {
        System.out.print(link.status().state() + " " + args[0]);
      }
    }

    private Master() {}
  }

  @Test
  void aMasterStartsOnTheNodesOwnJavaAndReachesTheHub() {
    Container container = grant(KEYS, ATTEMPT, nodeId, true, PATIENCE);
    caller()
        .start(
            container,
            LaunchContext.builder()
                .launcher(
                    "{{HEDDLE_JAVA}}",
                    "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                    "-cp",
                    "{{HEDDLE_CLASSPATH}}",
                    Master.class.getName())
                .command("{{HEDDLE_JAVA}}")
                .secretFile(
                    ContainerEnvironment.CREDENTIAL_FILE_NAME,
                    KEYS.attemptCredential(1, ATTEMPT).text().getBytes(StandardCharsets.UTF_8))
                .build());
    assertThat(end(container.id()).diagnostics()).isEmpty();
    assertThat(log(container.id(), "stdout")).isEqualTo("CONNECTED {{HEDDLE_JAVA}}");
  }

  @Test
  void filesAreCopiedInAndSecretsArePrivate() throws IOException {
    Path script =
        Files.writeString(
            folder.resolve("my job.sh"),
            "#!/bin/sh\ncat in/data key; stat -c %a key; echo spoilt >in/data");
    assertThat(script.toFile().setExecutable(true)).isTrue();
    Path data = Files.writeString(folder.resolve("data"), "rows ");
    assertThat(
            output(
                LaunchContext.builder()
                    .command("./job")
                    .localResource("job", LocalResource.file(script))
                    .localResource("in/data", LocalResource.file(data))
                    .secretFile("key", "hush ".getBytes(StandardCharsets.UTF_8))
                    .build()))
        .isEqualTo("rows hush 600\n");
    assertThat(data).hasContent("rows ");
  }

  @Test
  void whatCannotBeLaunchedFailsAloneAndIsNamed() throws IOException {
    Path data = Files.writeString(folder.resolve("data"), "");
    fails(LaunchContext.of("no-such-program"), 127, "\"no-such-program\" was not found");
    fails(LaunchContext.of("cd"), 127, "\"cd\" was not found");
    fails(LaunchContext.of("nöne"), 127, "nöne");
    fails(LaunchContext.of(data.toString()), 126, "not an executable file");
    fails(withFile(data.toUri()).toBuilder().command("f").build(), 127, "put ./ before it");
    fails(
        withFile(folder.resolve("absent.txt").toUri()),
        ExitStatus.INVALID,
        "absent.txt as \"f\": no such file");
    fails(withFile(folder.toUri()), ExitStatus.INVALID, "not a plain file");
    fails(withFile(URI.create("hdfs:///a")), ExitStatus.INVALID, "only the schemes file, http");
    fails(withFile(URI.create("file:relative")), ExitStatus.INVALID, "file:relative");
    fails(LaunchContext.builder().launcher("{{UNSET}}").build(), ExitStatus.INVALID, "{{UNSET}}");
    fails(LaunchContext.of("echo", "x".repeat(200_000)), ExitStatus.INVALID, "128 KiB");
    assertThat(output(LaunchContext.of("echo", "still here"))).isEqualTo("still here\n");
  }

  @Test
  void aFailureCarriesTheTailOfStderrMadeSafe() {
    ContainerStatus status =
        end(start(shell("seq 100000 >&2; printf '\\033[2Jthe cause\\n' >&2; exit 3")));
    assertThat(status.exitStatus()).isEqualTo(3);
    assertThat(status.diagnostics())
        .startsWith("The command exited with status 3.")
        .endsWith("100000\n\\u001b[2Jthe cause")
        .hasSizeLessThan(4300);
    assertThat(end(start(shell("kill -9 $$"))).diagnostics())
        .isEqualTo("The command exited with status 137 (SIGKILL).");
    assertThat(end(start(shell("cd $LOG_DIRS; rm stderr; mkfifo stderr; exit 1"))).exitStatus())
        .isEqualTo(1);
  }

  @Test
  void aStartNeedsTheRightTokenAndCredential() {
    LaunchContext launch = LaunchContext.of("true");
    AttemptId other = new AttemptId(APP, 2);
    Container good = grant();
    refused(
        Kind.FORBIDDEN,
        "signature",
        () ->
            caller()
                .start(
                    grant(ClusterKeys.withoutSecret(), ATTEMPT, nodeId, false, PATIENCE), launch));
    refused(
        Kind.FORBIDDEN,
        "granted on elsewhere:1",
        () ->
            caller()
                .start(grant(KEYS, ATTEMPT, new NodeId("elsewhere", 1), false, PATIENCE), launch));
    refused(
        Kind.FORBIDDEN,
        other.toString(),
        () -> caller().start(grant(KEYS, other, nodeId, false, PATIENCE), launch));
    refused(
        Kind.FORBIDDEN,
        "token is for " + good.id(),
        () -> caller().start(grant().toBuilder().token(good.token()).build(), launch));
    refused(
        Kind.INVALID,
        "malformed",
        () -> caller().start(good.toBuilder().token(new byte[3]).build(), launch));
    refused(Kind.UNAUTHORIZED, "bearer", () -> new NodeCaller(nodeId, null).start(good, launch));
    refused(
        Kind.FORBIDDEN,
        "attempt's own",
        () -> new NodeCaller(nodeId, KEYS.clusterCredential(1)).start(good, launch));

    Container bad = grant().toBuilder().token(new byte[0]).build();
    Outcome outcome = caller().start(Map.of(good, launch, bad, launch));
    assertThat(outcome.refused()).containsOnlyKeys(bad.id());
    assertThat(end(good.id()).exitStatus()).isZero();
    assertThat(manager.started).containsExactly(good.id());
    refused(Kind.CONFLICT, "at most once", () -> caller().start(good, launch));
  }

  @Test
  void anotherAttemptCanNeitherSeeNorStopAContainer() {
    List<ContainerId> ids = List.of(start(LaunchContext.of("sleep", "300")));
    NodeCaller other = new NodeCaller(nodeId, KEYS.attemptCredential(1, new AttemptId(APP, 2)));
    refused(Kind.FORBIDDEN, "may not", () -> other.statuses(ids));
    refused(Kind.FORBIDDEN, "may not", () -> other.stop(ids));
    refused(
        Kind.FORBIDDEN,
        "may not",
        () -> other.logs(List.of(new LogCursor(ids.get(0), "stdout", 0)), Duration.ZERO));
    assertThat(new NodeCaller(nodeId, KEYS.clusterCredential(1)).statuses(ids).only().state())
        .isEqualTo(ContainerState.RUNNING);
  }

  private static LaunchContext withFile(URI uri) {
    return LaunchContext.builder()
        .command("true")
        .localResource("f", LocalResource.file(uri))
        .build();
  }

  private void fails(LaunchContext launch, int exitStatus, String words) {
    ContainerStatus status = end(start(launch));
    assertThat(status.diagnostics()).contains(words);
    assertThat(status.exitStatus()).isEqualTo(exitStatus);
  }
}
