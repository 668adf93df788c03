package dev.heddle.hadoop.rm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.hadoop.NodeTokens;
import dev.heddle.hadoop.Records;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.internal.ClusterKeys;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.SignalContainerCommand;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocol;
import org.apache.hadoop.yarn.server.api.protocolrecords.FederationQueueWeight;
import org.apache.hadoop.yarn.util.ConverterUtils;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** Tries every call of Hadoop's four protocols as somebody who has no right to it. */
class CallTableTest extends GatewayCluster {
  /** Of the protocols that believe names, these check the caller's rights. */
  private static final Set<String> GUARDED =
      Set.of(
          "forceKillApplication",
          "signalToContainer",
          "failApplicationAttempt",
          "moveApplicationAcrossQueues",
          "updateApplicationPriority",
          "updateApplicationTimeouts",
          "getApplicationAttemptReport",
          "getApplicationAttempts",
          "getContainerReport",
          "getContainers",
          "refreshQueues",
          "refreshClusterMaxPriority",
          "refreshUserToGroupsMappings",
          "refreshAdminAcls",
          "refreshNodes",
          "checkForDecommissioningNodes",
          "updateNodeResource");

  /**
   * These are open to any name, as in Hadoop: they show the cluster, leave another's details out of
   * a report, or start the caller's own application in a queue that has a list of its own.
   */
  private static final Set<String> OPEN =
      Set.of(
          "getNewApplication",
          "submitApplication",
          "getApplicationReport",
          "getApplications",
          "getClusterMetrics",
          "getClusterNodes",
          "getClusterNodeLabels",
          "getNodeToLabels",
          "getLabelsToNodes",
          "getResourceTypeInfo",
          "getQueueInfo",
          "getQueueUserAcls",
          "getGroupsForUser");

  private ApplicationAttemptId victim;

  @Test
  void aStrangerIsRefusedAllButTheOpenCalls() throws Exception {
    start(
        "yarn.acl.enable=true", QUEUES + "queues=default", QUEUES + "acl_administer_queue=nobody");
    victim = master("default").attempt;
    SoftAssertions softly = new SoftAssertions();
    for (Class<?> protocol :
        List.of(ApplicationClientProtocol.class, ResourceManagerAdministrationProtocol.class)) {
      Object mallory = connect("mallory", null, protocol);
      for (Method call : protocol.getMethods()) {
        String answer = outcome(mallory, call);
        if (OPEN.contains(call.getName())) {
          softly.assertThat(answer).as(call.getName()).doesNotContain("may not", "not support");
        } else if (GUARDED.contains(call.getName())) {
          softly.assertThat(answer).as(call.getName()).contains("mallory may not");
        } else {
          softly
              .assertThat(answer)
              .as("%s is served now, so list it in this test's GUARDED or OPEN", call.getName())
              .contains("not support");
        }
      }
    }
    softly.assertAll();
  }

  @Test
  void noCallOfAMasterPassesWithoutAGoodToken() throws Exception {
    start();
    var node = addNode("127.0.0.1", 4, "heddle.hadoop.simple-auth.enabled=true").id();
    InetSocketAddress address = new InetSocketAddress(node.host(), node.port());
    victim = master("default").attempt;
    AttemptId attempt = Records.heddle(victim);
    // The same secret under an id that the cluster does not hold, as after a retirement.
    String secret =
        Base64.getEncoder().encodeToString("a secret of sixteen or more".getBytes(UTF_8));
    Path retired =
        Files.writeString(
            folder.resolve("retired"), "heddle-keys 1\n7 1970-01-01T00:00:00Z " + secret);

    SoftAssertions softly = new SoftAssertions();
    for (ClusterKeys keys :
        Arrays.asList(null, ClusterKeys.withoutSecret(), ClusterKeys.read(Optional.of(retired)))) {
      Token<?> forManager = keys == null ? null : MasterTokens.of(attempt, keys);
      Token<?> forNode =
          keys == null
              ? null
              : ConverterUtils.convertFromYarn(
                  new NodeTokens(keys)
                      .nodeToken(attempt, NodeId.newInstance(node.host(), node.port()), "ada")
                      .getToken(),
                  address);
      Object toNode =
          as(
              victim.toString(),
              forNode,
              () ->
                  YarnRPC.create(conf).getProxy(ContainerManagementProtocol.class, address, conf));
      opened.push(() -> RPC.stopProxy(toNode));
      Map.of(
              ApplicationMasterProtocol.class,
              connect(victim.toString(), forManager, ApplicationMasterProtocol.class),
              ContainerManagementProtocol.class,
              toNode)
          .forEach(
              (protocol, caller) -> {
                for (Method call : protocol.getMethods()) {
                  softly
                      .assertThat(outcome(caller, call))
                      .as(call.getName())
                      .contains(
                          keys == null ? "SIMPLE authentication is not enabled" : "DIGEST-MD5");
                }
              });
    }
    softly.assertAll();
  }

  @Test
  void namesAreBelievedOnlyFromTheListedNetworks() throws Exception {
    start("heddle.hadoop.simple-auth.networks=127.0.0.1");
    assertThat(yarn.getApplications()).isEmpty();
    for (String key : List.of(YarnConfiguration.RM_ADDRESS, YarnConfiguration.RM_ADMIN_ADDRESS)) {
      int port = conf.getSocketAddr(key, "", 0).getPort();
      try (Socket outsider =
          new Socket(
              InetAddress.getLoopbackAddress(), port, InetAddress.getByName("127.0.0.2"), 0)) {
        // Less than the time after which any silent client is dropped.
        outsider.setSoTimeout(30_000);
        assertThat(outsider.getInputStream().read()).isEqualTo(-1);
      }
    }
  }

  /** Makes the call about the victim, and returns why it failed, if it did. */
  private String outcome(Object caller, Method call) {
    try {
      Object[] arguments = new Object[call.getParameterCount()];
      for (int i = 0; i < arguments.length; i++) {
        arguments[i] = request(call.getParameterTypes()[i]);
      }
      call.invoke(caller, arguments);
      return "";
    } catch (InvocationTargetException e) {
      return e.getCause().toString();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(call.getName(), e);
    }
  }

  private Object request(Class<?> type) throws ReflectiveOperationException {
    if (type == String.class) {
      return "ada";
    }
    if (type == ContainerId.class) {
      return ContainerId.newContainerId(victim, 1);
    }
    Map<Class<?>, Object> values =
        Map.of(
            ApplicationId.class,
            victim.getApplicationId(),
            ApplicationAttemptId.class,
            victim,
            ContainerId.class,
            request(ContainerId.class),
            Priority.class,
            Priority.newInstance(0),
            SignalContainerCommand.class,
            SignalContainerCommand.OUTPUT_THREAD_DUMP,
            org.apache.hadoop.yarn.api.records.Token.class,
            MasterTokens.record(Records.heddle(victim), KEYS),
            FederationQueueWeight.class,
            FederationQueueWeight.newInstance("a:1", "a:1", "1"),
            String.class,
            "default");
    Object request = org.apache.hadoop.yarn.util.Records.newRecord(type);
    for (Method setter : type.getMethods()) {
      if (setter.getName().equals("setApplicationTimeouts")) {
        setter.invoke(
            request, Map.of(ApplicationTimeoutType.LIFETIME, "2999-01-01T00:00:00.000+0000"));
      } else if (setter.getName().startsWith("set")
          && setter.getParameterCount() == 1
          && values.containsKey(setter.getParameterTypes()[0])) {
        setter.invoke(request, values.get(setter.getParameterTypes()[0]));
      }
    }
    return request;
  }
}
