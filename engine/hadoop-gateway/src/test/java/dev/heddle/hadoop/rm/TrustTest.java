package dev.heddle.hadoop.rm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.config.Address;
import dev.heddle.config.HadoopSettings;
import dev.heddle.hadoop.Records;
import dev.heddle.protocol.internal.ClusterKeys;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.UpdateContainerError;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException;
import org.apache.hadoop.yarn.exceptions.InvalidApplicationMasterRequestException;
import org.apache.hadoop.yarn.exceptions.InvalidContainerReleaseException;
import org.junit.jupiter.api.Test;

/** Who the ResourceManager's ports believe, and what a hostile client can do to the others. */
class TrustTest extends GatewayCluster {
  private static final byte[] PREAMBLE = {'h', 'r', 'p', 'c', 9, 0, 0};

  @Test
  void onlyTheAttemptsOwnTokenSpeaksForItAndOnlyWhileItLives() throws Exception {
    start();
    addNode("127.0.0.1", 4);
    Master victim = master("default");
    Container held = victim.ask(anywhere(1)).getAllocatedContainers().get(0);
    ApplicationId id = victim.attempt.getApplicationId();
    Token<?> real = yarn.getAMRMToken(id);
    Master other = master("default");
    Token<?> others = yarn.getAMRMToken(other.attempt.getApplicationId());

    assertThatThrownBy(new Master(victim.attempt, null)::ask)
        .hasMessageContaining("SIMPLE authentication is not enabled");
    for (Token<?> forged :
        List.of(
            MasterTokens.of(Records.heddle(victim.attempt), ClusterKeys.withoutSecret()),
            new Token<>(real.getIdentifier(), others.getPassword(), real.getKind(), new Text()))) {
      assertThatThrownBy(new Master(victim.attempt, forged)::ask)
          .hasMessageContaining("DIGEST-MD5");
    }
    assertThatThrownBy(
            () -> other.call(AllocateRequest.newBuilder().releaseList(List.of(held.getId()))))
        .isInstanceOf(InvalidContainerReleaseException.class);
    var shrink =
        UpdateContainerRequest.newInstance(
            0, held.getId(), ContainerUpdateType.DECREASE_RESOURCE, GIGABYTE, null);
    assertThat(
            other
                .call(AllocateRequest.newBuilder().updateRequests(List.of(shrink)))
                .getUpdateErrors())
        .extracting(UpdateContainerError::getReason)
        .containsExactly("INVALID_CONTAINER_ID");
    assertThat(
            connect("mallory", null, ApplicationClientProtocol.class)
                .getApplicationReport(GetApplicationReportRequest.newInstance(id))
                .getApplicationReport()
                .getAMRMToken())
        .isNull();
    assertThat(victim.ask().getCompletedContainersStatuses()).isEmpty();

    yarn.killApplication(id);
    assertThatThrownBy(victim::ask).isInstanceOf(ApplicationAttemptNotFoundException.class);
    assertThatThrownBy(new Master(victim.attempt, real)::register)
        .isInstanceOf(InvalidApplicationMasterRequestException.class)
        .hasMessageContaining("has ended");
  }

  @Test
  void anApplicationsListsSayWhoSeesAndKillsIt() throws Exception {
    start(
        "yarn.acl.enable=true", QUEUES + "queues=default", QUEUES + "acl_administer_queue=nobody");
    ApplicationSubmissionContext context = unmanaged();
    context.getAMContainerSpec().setApplicationACLs(Map.of(ApplicationAccessType.VIEW_APP, "ada"));
    Master master = submit(context);
    assertThat(master.register().getApplicationACLs())
        .containsEntry(ApplicationAccessType.VIEW_APP, "ada");
    ApplicationId id = context.getApplicationId();
    var ada = connect("ada", null, ApplicationClientProtocol.class);
    var mallory = connect("mallory", null, ApplicationClientProtocol.class);
    var report = GetApplicationReportRequest.newInstance(id);

    assertThat(ada.getApplicationReport(report).getApplicationReport().getRpcPort()).isEqualTo(7);
    assertThat(mallory.getApplicationReport(report).getApplicationReport().getRpcPort())
        .isEqualTo(-1);
    assertThatThrownBy(
            () -> mallory.getContainers(GetContainersRequest.newInstance(master.attempt)))
        .hasMessageContaining("mallory may not view");
    assertThatThrownBy(() -> ada.forceKillApplication(KillApplicationRequest.newInstance(id)))
        .hasMessageContaining("ada may not kill");
  }

  @Test
  void tokensThatClaimToBeHugeAreRefusedAtSubmission() throws Exception {
    start();
    ApplicationSubmissionContext context = managed("true");
    byte[] twoGigabyteAlias = {'H', 'D', 'T', 'S', 0, 1, -116, 127, -1, -1, 0};
    context.getAMContainerSpec().setTokens(ByteBuffer.wrap(twoGigabyteAlias));

    assertThatThrownBy(() -> yarn.submitApplication(context))
        .hasMessageContaining("not in Hadoop's token storage format");
  }

  @Test
  void garbageAndStallingClientsHarmNoOther() throws Exception {
    start();
    addNode("127.0.0.1", 4);
    Master before = master("default");
    Random random = new Random(1);
    // Together they claim more than the heap holds.
    long stallers = Math.min(2000, Runtime.getRuntime().maxMemory() / (16 << 20) + 1);
    for (var setting :
        List.of(
            HadoopSettings.CLIENT_ADDRESS,
            HadoopSettings.SCHEDULER_ADDRESS,
            HadoopSettings.ADMIN_ADDRESS)) {
      Address address =
          new Address("127.0.0.1", conf.getSocketAddr(setting.key(), "", 0).getPort());
      send(address, new byte[0]);
      send(address, Arrays.copyOf(PREAMBLE, 3));
      for (int i = 0; i < stallers / 3 + 1; i++) {
        send(address, frame(16 << 20, new byte[10]));
      }
      for (int i = 0; i < 10; i++) {
        byte[] noise = new byte[1 + random.nextInt(2000)];
        random.nextBytes(noise);
        send(address, noise);
        send(address, frame(noise.length, noise));
      }
      for (int length : new int[] {-5, 0, Integer.MAX_VALUE}) {
        assertIsHungUpOn(send(address, frame(length, new byte[0])));
      }
      assertIsHungUpOn(send(address, "GET / HTTP/1.1\r\n\r\n".getBytes(StandardCharsets.UTF_8)));
    }

    assertThat(before.ask(anywhere(1)).getAllocatedContainers()).hasSize(1);
    assertThat(master("default").ask(anywhere(1)).getAllocatedContainers()).hasSize(1);
  }

  @Test
  void largeCallsPassAndHoardersGiveWay() throws Exception {
    start();
    addNode("127.0.0.1", 4);
    Address address =
        new Address("127.0.0.1", conf.getSocketAddr(YarnConfiguration.RM_ADDRESS, "", 0).getPort());
    List<Socket> hoarders = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      hoarders.add(send(address, frame(16 << 20, new byte[15 << 20])));
    }
    soon().until(() -> hoarders.stream().filter(TrustTest::isClosed).count() >= 2);

    ApplicationSubmissionContext context = unmanaged();
    context.getAMContainerSpec().setEnvironment(Map.of("LARGE", "x".repeat(3 << 20)));
    Master master = submit(context);
    master.register();
    assertThat(master.ask(anywhere(1)).getAllocatedContainers()).hasSize(1);
  }

  private Socket send(Address address, byte[] bytes) throws IOException {
    Socket socket = new Socket(address.host(), address.port());
    opened.push(socket);
    try {
      socket.getOutputStream().write(bytes);
    } catch (IOException hungUp) {
      socket.close();
    }
    return socket;
  }

  private static byte[] frame(int claimed, byte[] body) {
    return ByteBuffer.allocate(PREAMBLE.length + Integer.BYTES + body.length)
        .put(PREAMBLE)
        .putInt(claimed)
        .put(body)
        .array();
  }

  private static void assertIsHungUpOn(Socket socket) {
    soon().until(() -> isClosed(socket));
  }

  private static boolean isClosed(Socket socket) {
    try {
      socket.setSoTimeout(1);
      return socket.getInputStream().read(new byte[4096]) < 0;
    } catch (java.net.SocketTimeoutException open) {
      return false;
    } catch (IOException reset) {
      return true;
    }
  }
}
