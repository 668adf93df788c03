package dev.heddle.hadoop.rm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.client.ClusterClient;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.HadoopSettings;
import dev.heddle.config.PlacementSettings;
import dev.heddle.hadoop.Records;
import dev.heddle.nodemanager.NodeManager;
import dev.heddle.protocol.Submission;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.QueueUserACLInfo;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.cli.ApplicationCLI;
import org.apache.hadoop.yarn.client.cli.ClusterCLI;
import org.apache.hadoop.yarn.client.cli.NodeCLI;
import org.apache.hadoop.yarn.client.cli.QueueCLI;
import org.apache.hadoop.yarn.client.cli.RMAdminCLI;
import org.apache.hadoop.yarn.client.cli.YarnCLI;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YARNFeatureNotEnabledException;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocol;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshNodesRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshServiceAclsRequest;
import org.junit.jupiter.api.Test;

/** Hadoop's {@code yarn} commands, and the client calls behind them. */
class CommandLineTest extends GatewayCluster {
  private static final String[] TWO_QUEUES = {
    QUEUES + "queues=default,b",
    QUEUES + "default.capacity=75",
    QUEUES + "b.capacity=25",
    "yarn.resourcemanager.am.global.max-attempts=3",
    "yarn.cluster.max-application-priority=5"
  };

  @Test
  void applicationsAreListedFilteredSteeredAndKilled() throws Exception {
    start(TWO_QUEUES);
    NodeManager node = addNode("127.0.0.1", 8);
    ApplicationSubmissionContext context = managed("touch " + folder + "/$CONTAINER_ID; sleep 300");
    context.setMaxAppAttempts(3);
    context.setApplicationName("stock");
    context.setApplicationType("MAPREDUCE");
    context.setApplicationTags(Set.of("nightly"));
    ApplicationId id = yarn.submitApplication(context);
    ApplicationId own;
    Path secret = Files.writeString(folder.resolve("secret"), "a secret of sixteen or more");
    set(
        ClusterSettings.RM_HTTP_ADDRESS.key() + "=" + manager.httpAddress(),
        ClusterSettings.SECRET_FILE.key() + "=" + secret);
    ClusterClient heddle = ClusterClient.of(folder.resolve("conf"));
    var submission = Submission.builder(heddle.createApplication().id());
    heddle.submit(submission.name("native").queue("b").unmanaged(true).build());
    own = Records.hadoop(submission.build().id());

    assertThat(application("-list")).contains(id + "\t", own + "\t", "stock", "native");
    assertThat(heddle.report(Records.heddle(id)).tags()).containsExactly("nightly");
    for (String filter : List.of("-appTags nightly", "-appTypes mapreduce")) {
      assertThat(application("-list " + filter)).contains("stock").doesNotContain("native");
    }
    assertThat(yarn.getQueueInfo("b").getApplications())
        .extracting(ApplicationReport::getApplicationId)
        .containsExactly(own);

    application("-movetoqueue " + id + " -queue b");
    assertThat(application("-appId " + id + " -updatePriority 9")).contains("cluster max priority");
    application("-appId " + id + " -updateLifetime 3600");
    assertThat(application("-status " + id))
        .contains("Queue : root.b", "Application Priority : 5")
        .containsPattern("RemainingTime : 3[56]\\d\\ds");

    assertThat(yarn.getApplicationReport(id).getTrackingUrl())
        .isEqualTo("http://" + manager.httpAddress() + "/proxy/" + id + "/");

    ApplicationAttemptId attempt = ApplicationAttemptId.newInstance(id, 1);
    ContainerId master = ContainerId.newContainerId(attempt, 1);
    soon()
        .until(
            () -> run(new ApplicationCLI(), "applicationattempt -list " + id).contains("LAUNCHED"));
    assertThat(run(new ApplicationCLI(), "container -list " + attempt))
        .contains(master.toString(), node.id().toString());
    assertThat(run(new ApplicationCLI(), "container -status " + master))
        .contains("State : RUNNING");
    run(new ApplicationCLI(), "applicationattempt -fail " + attempt);
    assertThat(run(new ApplicationCLI(), "applicationattempt -status " + attempt))
        .contains("State : FAILED", "failed by " + System.getProperty("user.name"));

    ContainerId next = ContainerId.newContainerId(ApplicationAttemptId.newInstance(id, 2), 1);
    soon().until(() -> Files.exists(folder.resolve(next.toString())));
    run(new ApplicationCLI(), "container -signal " + next + " FORCEFUL_SHUTDOWN");
    soon().until(() -> yarn.getContainerReport(next).getContainerExitStatus() == 137);

    assertThat(application("-kill " + id)).contains("Killing application " + id);
    assertThat(application("-list -appStates KILLED")).contains("stock").doesNotContain("native");
    assertThatThrownBy(() -> yarn.getApplicationReport(ApplicationId.newInstance(1, 1)))
        .isInstanceOf(ApplicationNotFoundException.class);
  }

  @Test
  void submissionsAreRefusedWithTheCauseAndLimitedInTimeAndFailures() throws Exception {
    start();
    addNode("127.0.0.1", 8);
    ApplicationSubmissionContext lost = managed("true");
    lost.setQueue("nowhere");
    assertThatThrownBy(() -> yarn.submitApplication(lost)).hasMessageContaining("nowhere");
    ApplicationSubmissionContext huge = managed("true");
    huge.setResource(Resource.newInstance(1 << 20, 1));
    assertThatThrownBy(() -> yarn.submitApplication(huge))
        .isInstanceOf(InvalidResourceRequestException.class);
    assertThatThrownBy(yarn::getResourceProfiles)
        .isInstanceOf(YARNFeatureNotEnabledException.class);
    assertThatThrownBy(yarn::createReservation)
        .hasMessageContaining("Heddle does not support getNewReservation");

    ApplicationSubmissionContext mortal = managed("sleep 300");
    mortal.setApplicationTimeouts(Map.of(ApplicationTimeoutType.LIFETIME, 2L));
    ApplicationId timed = yarn.submitApplication(mortal);
    ApplicationSubmissionContext flaky = managed("sleep 0.05; exit 3");
    flaky.setAttemptFailuresValidityInterval(1);
    ApplicationId forgiven = yarn.submitApplication(flaky);
    ApplicationId failed = yarn.submitApplication(managed("exit 3"));

    soon().until(() -> yarn.getApplicationAttempts(forgiven).size() > 3);
    soon().until(() -> state(failed) == YarnApplicationState.FAILED);
    assertThat(yarn.getApplicationAttempts(failed)).hasSize(2);
    yarn.killApplication(forgiven);
    soon().until(() -> state(timed) == YarnApplicationState.KILLED);
    ApplicationReport report = yarn.getApplicationReport(timed);
    assertThat(report.getDiagnostics()).contains("lifetime");
    assertThat(report.getApplicationResourceUsageReport().getMemorySeconds()).isGreaterThan(1024);
  }

  @Test
  void nodesAndQueuesAreShownAndAdministered() throws Exception {
    Path excluded = Files.writeString(folder.resolve("excluded"), "# none yet\n");
    start(
        HadoopSettings.EXCLUDED_HOSTS.key() + "=" + excluded,
        "yarn.admin.acl=ada",
        QUEUES + "queues=default",
        QUEUES + "default.capacity=100");
    String first = addNode("127.0.0.1", 4).id().toString();
    String second =
        addNode("127.0.0.2", 4, PlacementSettings.NODE_LABEL.key() + "=gpu").id().toString();
    Master master = master("default");
    master.launch(master.ask(anywhere(1)).getAllocatedContainers().get(0));

    assertThat(run(new NodeCLI(), "-list -showDetails")).contains("Total Nodes:2", first, second);
    assertThat(yarn.getYarnClusterMetrics().getNumActiveNodeManagers()).isEqualTo(2);
    assertThat(yarn.getYarnClusterMetrics().getNumLostNodeManagers()).isZero();
    assertThat(run(new NodeCLI(), "-status " + first))
        .contains("Memory-Used : 1024MB", "Memory-Capacity : 4096MB");
    assertThat(run(new ClusterCLI(), "cluster --list-node-labels"))
        .contains("<gpu:exclusivity=true>");

    set(TWO_QUEUES);
    run(new RMAdminCLI(), "-refreshQueues");
    assertThat(run(new QueueCLI(), "-status default"))
        .contains("Queue Path : root.default", "Capacity : 75.00%", "Current Capacity : 33.33%");
    assertThat(run(new QueueCLI(), "-list all")).contains("root.b", "25.00%");
    assertThat(yarn.getQueueAclsInfo())
        .extracting(QueueUserACLInfo::getQueueName)
        .containsExactlyInAnyOrder("root.default", "root.b");

    run(new RMAdminCLI(), "-updateNodeResource " + first + " 6144 3");
    assertThat(run(new NodeCLI(), "-status " + first))
        .contains("Memory-Capacity : 6144MB", "CPU-Capacity : 3 vcores");

    Files.writeString(excluded, "\ufeff127.0.0.1 # for repair\r\n");
    run(new RMAdminCLI(), "-refreshNodes -g 600 -server");
    assertThat(run(new NodeCLI(), "-list -states DECOMMISSIONING")).contains(first);
    assertThat(master.ask(anywhere(1)).getAllocatedContainers()).isEmpty();
    assertThat(master.completed).isEmpty();
    restart();
    master.register();
    master.responseId = 0;
    soon().until(() -> yarn.getContainers(master.attempt).size() == 1);
    master.ask(anywhere(1));
    run(new RMAdminCLI(), "-refreshNodes");
    master.until(answer -> master.completed.size() == 1);
    assertThat(run(new NodeCLI(), "-list -states DECOMMISSIONED")).contains(first);
    Files.writeString(excluded, "");
    run(new RMAdminCLI(), "-refreshNodes");
    master.until(answer -> master.granted.size() == 2);

    var refresh = RefreshNodesRequest.newInstance();
    var stranger = connect("mallory", null, ResourceManagerAdministrationProtocol.class);
    assertThatThrownBy(() -> stranger.refreshNodes(refresh)).hasMessageContaining("yarn.admin.acl");
    var ada = connect("ada", null, ResourceManagerAdministrationProtocol.class);
    Files.delete(excluded);
    assertThatThrownBy(() -> ada.refreshNodes(refresh))
        .hasMessageContainingAll("nothing has changed", excluded.toString());
    assertThatThrownBy(() -> ada.refreshServiceAcls(RefreshServiceAclsRequest.newInstance()))
        .hasMessageContaining("Heddle does not support refreshServiceAcls");
  }

  private YarnApplicationState state(ApplicationId id) throws Exception {
    return yarn.getApplicationReport(id).getYarnApplicationState();
  }

  private String application(String arguments) throws Exception {
    return run(new ApplicationCLI(), "application " + arguments);
  }

  private String run(Tool tool, String arguments) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(bytes, true, StandardCharsets.UTF_8);
    tool.setConf(conf);
    if (tool instanceof YarnCLI command) {
      command.setSysOutPrintStream(out);
      command.setSysErrPrintStream(out);
      opened.push(command::stop);
    }
    int status = tool.run(arguments.split(" "));
    String printed = bytes.toString(StandardCharsets.UTF_8);
    assertThat(status).as("%s printed %s", arguments, printed).isZero();
    return printed;
  }
}
