package dev.heddle.hadoop.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.heddle.hadoop.Records;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.internal.ClusterKeys;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.ContainerUpdateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.ContainerUpdateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerStatusesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersResponse;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersRequest;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerRetryContext;
import org.apache.hadoop.yarn.api.records.ContainerRetryPolicy;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.SerializedException;
import org.apache.hadoop.yarn.api.records.SignalContainerCommand;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.exceptions.InvalidAuxServiceException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ContainerProtocolTest extends NodeFixture {
  private static final ClusterKeys OTHER_KEYS = ClusterKeys.of("another secret".getBytes(UTF_8));

  @BeforeEach
  void start() throws InterruptedException {
    startCluster();
  }

  @Test
  void aContainerIsStartedSignalledResizedAndStopped() throws Exception {
    Container container = obtain();
    ContainerId id = Records.hadoop(container.id());
    Token first = token(container);
    start(
        rpc,
        first,
        launch("trap 'echo asked' TERM; echo $NM_HOST:$NM_PORT; while :; do sleep 0.1 || :; done"));
    await().until(() -> stdout(id).equals(nodeId + "\n"));
    assertThat(status(id).getState()).isEqualTo(ContainerState.RUNNING);
    assertThat(status(id).getExitStatus()).isEqualTo(ContainerExitStatus.INVALID);

    rpc.signalToContainer(
        SignalContainerRequest.newInstance(id, SignalContainerCommand.GRACEFUL_SHUTDOWN));
    await().until(() -> stdout(id).endsWith("asked\n"));

    master.resize(container.id(), Resource.of(128, 1));
    await().until(() -> !master.allocate(Duration.ofMillis(50)).resized().isEmpty());
    assertThat(
            update(token(KEYS, container, 128, Duration.ZERO)).getSuccessfullyUpdatedContainers())
        .containsExactly(id);
    assertThat(why(update(first).getFailedRequests())).contains("out of date");
    assertThat(status(id).getCapability().getMemorySize()).isEqualTo(128);

    StopContainersRequest stop = StopContainersRequest.newInstance(List.of(id));
    assertThat(rpc.stopContainers(stop).getSuccessfullyStoppedContainers()).containsExactly(id);
    assertThat(end(id).getExitStatus()).isEqualTo(ContainerExitStatus.KILLED_BY_APPMASTER);
    assertThat(rpc.stopContainers(stop).getFailedRequests()).isEmpty();
    assertThatThrownBy(() -> rpc.restartContainer(id))
        .hasMessageContaining("does not support restartContainer");
  }

  @Test
  void forgedExpiredAndUsedContainerTokensStartNothing() throws Exception {
    Container container = obtain();
    ContainerLaunchContext launch = launch("echo ran >>" + folder.resolve("runs"));
    Duration life = Duration.ofMinutes(10);
    Token enlarged = token(container);
    enlarged.setIdentifier(token(KEYS, container, 4096, life).getIdentifier());
    for (Token forged : List.of(enlarged, token(OTHER_KEYS, container, 256, life))) {
      assertThatThrownBy(() -> start(rpc, forged, launch)).isInstanceOf(InvalidToken.class);
    }
    assertThat(why(start(rpc, token(KEYS, container, 256, life.negated()), launch)))
        .startsWith("Unauthorized request to start container")
        .contains("expired");

    assertThat(start(rpc, token(container), launch).getFailedRequests()).isEmpty();
    end(Records.hadoop(container.id()));
    assertThat(why(start(rpc, token(container), launch))).contains("at most once");
    assertThat(Files.readString(folder.resolve("runs"))).isEqualTo("ran\n");
  }

  @Test
  void anNmTokenOpensOnlyItsOwnApplicationOnItsOwnNode() throws Exception {
    ContainerId running = start(launch("sleep 600"));
    Token unused = token(obtain());
    AttemptId attempt = new AttemptId(application, 1);
    for (ContainerManagementProtocol stranger :
        List.of(
            connect(null, attempt, nodeId),
            connect(OTHER_KEYS, attempt, nodeId),
            connect(KEYS, attempt, NodeId.newInstance("elsewhere", 1)))) {
      assertThatThrownBy(() -> start(stranger, unused, launch("true")))
          .hasMessageMatching("(?si).*(token|digest).*");
    }

    ApplicationId other = new ApplicationId(application.clusterTimestamp(), 99);
    ContainerManagementProtocol neighbour = connect(KEYS, new AttemptId(other, 1), nodeId);
    List<ContainerId> ids = List.of(running);
    GetContainerStatusesRequest query = GetContainerStatusesRequest.newInstance(ids);
    assertThat(
            List.of(
                why(start(neighbour, unused, launch("true"))),
                why(neighbour.getContainerStatuses(query).getFailedRequests()),
                why(
                    neighbour
                        .stopContainers(StopContainersRequest.newInstance(ids))
                        .getFailedRequests())))
        .allMatch(message -> message.contains("does not open"));
    assertThatThrownBy(
            () ->
                neighbour.signalToContainer(
                    SignalContainerRequest.newInstance(
                        running, SignalContainerCommand.FORCEFUL_SHUTDOWN)))
        .hasMessageContaining("does not open");

    ContainerManagementProtocol nextAttempt = connect(KEYS, new AttemptId(application, 2), nodeId);
    assertThat(nextAttempt.getContainerStatuses(query).getContainerStatuses())
        .singleElement()
        .matches(status -> status.getState() == ContainerState.RUNNING);
    assertThat(start(rpc, unused, launch("true")).getFailedRequests()).isEmpty();
  }

  @Test
  void aLaunchThatCannotRunFailsAloneWithHadoopsException() throws Exception {
    ContainerLaunchContext needy = launch("true");
    needy.setServiceData(Map.of("absent", ByteBuffer.allocate(0)));
    assertThat(start(rpc, token(obtain()), needy).getFailedRequests().values())
        .singleElement()
        .matches(failure -> failure.deSerialize() instanceof InvalidAuxServiceException);

    ContainerLaunchContext retried = launch("echo run; exit 3");
    retried.setContainerRetryContext(
        ContainerRetryContext.newInstance(ContainerRetryPolicy.RETRY_ON_ALL_ERRORS, null, 1, 0));
    ContainerId id = start(retried);
    assertThat(end(id).getExitStatus()).isEqualTo(3);
    assertThat(stdout(id)).isEqualTo("run\nrun\n");
  }

  @Test
  void garbageAndSilenceOnThePortHarmNoOtherCaller() throws Exception {
    byte[] garbage = new byte[4096];
    new Random(1).nextBytes(garbage);
    for (int length : new int[] {2, 4, 9, garbage.length}) {
      Socket socket = new Socket(nodeId.getHost(), nodeId.getPort());
      opened.add(socket);
      System.arraycopy("hrpc\t\0\0".getBytes(UTF_8), 0, garbage, 0, 7);
      socket.getOutputStream().write(garbage, 0, length);
    }
    ContainerLaunchContext large = launch("echo ${#A}");
    large.setEnvironment(Map.of("A", "x".repeat(100_000)));
    ContainerId id = start(large);
    end(id);
    assertThat(stdout(id)).isEqualTo("100000\n");
  }

  @Test
  void liveLogsComeInYarnsShapesWithoutACredential() throws Exception {
    ContainerId id =
        start(launch("seq 400000; ln -s stdout <LOG_DIR>/link; echo done ><LOG_DIR>/syslog"));
    end(id);
    String logs = "/ws/v1/node/containers/" + id + "/logs";
    assertThat(get(logs).body())
        .contains("\"containerLogsInfo\"", "\"fileName\":\"syslog\",\"fileSize\":\"5\"")
        .doesNotContain("link");
    assertThat(stdout(id).lines()).hasSize(400_000);
    assertThat(get(logs + "/stdout?size=-7").body()).contains("LogContents:\n400000\nEnd of");
    assertThat(get(logs + "/stdout?size=4").body()).contains("LogContents:\n1\n2\nEnd of");
    assertThat(get(logs + "/link").statusCode()).isEqualTo(404);
    assertThat(get("/ws/v1/node/containers/container_1_1_1_1/logs").statusCode()).isEqualTo(404);
  }

  private ContainerUpdateResponse update(Token token) throws Exception {
    return rpc.updateContainer(ContainerUpdateRequest.newInstance(List.of(token)));
  }

  private static String why(StartContainersResponse response) {
    assertThat(response.getSuccessfullyStartedContainers()).isEmpty();
    return why(response.getFailedRequests());
  }

  private static String why(Map<ContainerId, SerializedException> failures) {
    assertThat(failures).hasSize(1);
    return failures.values().iterator().next().deSerialize().getMessage();
  }
}
