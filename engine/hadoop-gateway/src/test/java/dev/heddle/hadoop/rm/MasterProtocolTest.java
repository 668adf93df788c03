package dev.heddle.hadoop.rm;

import static org.apache.hadoop.yarn.api.records.ContainerUpdateType.DECREASE_RESOURCE;
import static org.apache.hadoop.yarn.api.records.ContainerUpdateType.INCREASE_RESOURCE;
import static org.apache.hadoop.yarn.api.records.ContainerUpdateType.PROMOTE_EXECUTION_TYPE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.config.PlacementSettings;
import dev.heddle.hadoop.Records;
import dev.heddle.nodemanager.NodeManager;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationTimeoutsRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ApplicationTimeout;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.NodeUpdateType;
import org.apache.hadoop.yarn.api.records.PreemptionContainer;
import org.apache.hadoop.yarn.api.records.PreemptionMessage;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.records.UpdateContainerError;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.api.records.UpdatedContainer;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.AMRMClientUtils;
import org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;
import org.apache.hadoop.yarn.exceptions.InvalidApplicationMasterRequestException;
import org.apache.hadoop.yarn.exceptions.InvalidResourceBlacklistRequestException;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.util.Times;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MasterProtocolTest extends GatewayCluster {
  @Test
  void aMasterRegistersIsGrantedInTheSameCallAndFinishes() throws Exception {
    start(QUEUES + "default.maximum-allocation-mb=4096");
    NodeManager node = addNode("127.0.0.1", 8);
    Master master = submit(unmanaged());
    assertThatThrownBy(master::ask).isInstanceOf(ApplicationMasterNotRegisteredException.class);

    RegisterApplicationMasterResponse registered = master.register();
    assertThat(registered.getQueue()).isEqualTo("root.default");
    assertThat(registered.getMaximumResourceCapability().getMemorySize()).isEqualTo(4096);
    assertThatThrownBy(master::register)
        .isInstanceOf(InvalidApplicationMasterRequestException.class)
        .hasMessageContaining(AMRMClientUtils.APP_ALREADY_REGISTERED_MESSAGE);

    ResourceRequest small = anywhere(3);
    small.setCapability(Resource.newInstance(100, 1));
    small.setAllocationRequestId(42);
    AllocateResponse answer = master.ask(small);
    assertThat(answer.getAllocatedContainers())
        .hasSize(3)
        .extracting(Container::getResource, Container::getAllocationRequestId)
        .containsOnly(tuple(GIGABYTE, 42L));
    assertThat(answer.getNMTokens())
        .extracting(NMToken::getNodeId)
        .containsExactly(Reports.id(node.id()));
    assertThat(answer.getAvailableResources().getMemorySize()).isEqualTo(5 * 1024);
    assertThat(answer.getNumClusterNodes()).isEqualTo(1);

    ContainerId released = master.granted.get(0).getId();
    master.call(AllocateRequest.newBuilder().releaseList(List.of(released)).progress(0.5f));
    master.until(unused -> !master.completed.isEmpty());
    assertThat(master.completed)
        .extracting(ContainerStatus::getContainerId, ContainerStatus::getExitStatus)
        .containsExactly(tuple(released, ContainerExitStatus.ABORTED));

    var finish =
        FinishApplicationMasterRequest.newInstance(FinalApplicationStatus.FAILED, "why", "");
    for (int call = 0; call < 2; call++) {
      assertThat(master.protocol.finishApplicationMaster(finish).getIsUnregistered()).isTrue();
    }
    ApplicationReport report = yarn.getApplicationReport(master.attempt.getApplicationId());
    assertThat(report.getYarnApplicationState()).isEqualTo(YarnApplicationState.FINISHED);
    assertThat(report.getFinalApplicationStatus()).isEqualTo(FinalApplicationStatus.FAILED);
    assertThat(report.getDiagnostics()).isEqualTo("why");
  }

  @Test
  void aRepeatedCallGetsTheSameAnswerAndABadOneChangesNothing() throws Exception {
    start();
    addNode("127.0.0.1", 100);
    Master master = master("default");
    AllocateResponse first = master.ask(anywhere(10));
    master.responseId = 0;
    assertThat(master.ask(anywhere(10))).isEqualTo(first);
    assertThat(first.getAllocatedContainers()).hasSize(10);

    master.responseId = 7;
    Throwable outOfTurn = catchThrowable(master::ask);
    assertThat(outOfTurn).isInstanceOf(InvalidApplicationMasterRequestException.class);
    master.responseId =
        AMRMClientUtils.parseExpectedResponseIdFromException(outOfTurn.getMessage());

    ResourceRequest huge = anywhere(1);
    huge.setCapability(Resource.newInstance(1 << 20, 1));
    assertThatThrownBy(() -> master.ask(anywhere(5), huge))
        .isInstanceOf(InvalidResourceRequestException.class)
        .hasMessageContaining("1048576");
    assertThatThrownBy(() -> master.ask(anywhere(-1)))
        .isInstanceOf(InvalidResourceRequestException.class);
    var everything = ResourceBlacklistRequest.newInstance(List.of("*"), List.of());
    assertThatThrownBy(
            () -> master.call(AllocateRequest.newBuilder().resourceBlacklistRequest(everything)))
        .isInstanceOf(InvalidResourceBlacklistRequestException.class);
    var placed = List.of(SchedulingRequest.newBuilder().allocationRequestId(1).build());
    assertThatThrownBy(() -> master.call(AllocateRequest.newBuilder().schedulingRequests(placed)))
        .hasMessageContaining("Heddle does not support SchedulingRequests");
    assertThat(master.ask().getAllocatedContainers()).isEmpty();
  }

  @Test
  void placementFollowsHostsBlacklistsAndLabelsAndLostNodesAreTold() throws Exception {
    start(
        "heddle.resourcemanager.node-labels=gpu",
        QUEUES + "accessible-node-labels.gpu.capacity=100",
        QUEUES + "default.accessible-node-labels.gpu.capacity=100");
    addNode("127.0.0.1", 8);
    NodeManager second = addNode("127.0.0.2", 2);
    addNode("127.0.0.3", 2, PlacementSettings.NODE_LABEL.key() + "=gpu");
    Master master = master("default");

    assertThat(
            hosts(
                master.ask(
                    row("127.0.0.2", 3, true), row("/default-rack", 3, false), row("*", 3, false))))
        .containsExactly("127.0.0.2", "127.0.0.2");
    master.ask(row("127.0.0.2", 0, true), row("/default-rack", 0, false), row("*", 0, false));

    ResourceRequest labelled = anywhere(1);
    labelled.setNodeLabelExpression("gpu");
    assertThat(hosts(master.ask(labelled))).containsExactly("127.0.0.3");

    var shun = ResourceBlacklistRequest.newInstance(List.of("127.0.0.1"), List.of());
    AllocateResponse shunning =
        master.call(
            AllocateRequest.newBuilder()
                .askList(List.of(anywhere(1)))
                .resourceBlacklistRequest(shun));
    assertThat(hosts(shunning)).isEmpty();
    assertThat(shunning.getAvailableResources().getMemorySize()).isZero();
    var allow = ResourceBlacklistRequest.newInstance(List.of(), List.of("127.0.0.1"));
    assertThat(hosts(master.call(AllocateRequest.newBuilder().resourceBlacklistRequest(allow))))
        .containsExactly("127.0.0.1");

    second.close();
    assertThat(master.until(answer -> !answer.getUpdatedNodes().isEmpty()).getUpdatedNodes())
        .extracting(NodeReport::getNodeId, NodeReport::getNodeState, NodeReport::getNodeUpdateType)
        .containsExactly(
            tuple(Reports.id(second.id()), NodeState.SHUTDOWN, NodeUpdateType.NODE_UNUSABLE));
    assertThat(master.completed).hasSize(2);
  }

  @Test
  void anUnseenGrantThatNoLongerSuitsIsNotCounted() throws Exception {
    start();
    Master master = master("default");
    master.ask(row("127.0.0.1", 1, true), row("/default-rack", 1, false), row("*", 1, false));
    addNode("127.0.0.1", 2);
    addNode("127.0.0.2", 2);
    soon().until(() -> yarn.getContainers(master.attempt).size() == 1);

    assertThat(
            hosts(
                master.ask(
                    row("127.0.0.1", 0, true),
                    row("127.0.0.2", 1, true),
                    row("/default-rack", 1, false),
                    row("*", 1, false))))
        .containsExactly("127.0.0.1", "127.0.0.2");
  }

  @Test
  void aRunningContainerGrowsAndShrinksByVersion() throws Exception {
    start();
    addNode("127.0.0.1", 8);
    Master master = master("default");
    Container container = master.ask(anywhere(1)).getAllocatedContainers().get(0);
    master.launch(container);

    assertThat(updated(master, update(container, 0, INCREASE_RESOURCE, 3072)))
        .extracting(
            UpdatedContainer::getUpdateType,
            each -> each.getContainer().getResource().getMemorySize(),
            each -> each.getContainer().getVersion())
        .containsExactly(INCREASE_RESOURCE, 3072L, 1);

    List<UpdateContainerRequest> wrong =
        List.of(
            update(container, 0, DECREASE_RESOURCE, 1024),
            update(container, 1, INCREASE_RESOURCE, 1 << 20),
            update(container, 1, PROMOTE_EXECUTION_TYPE, 3072));
    assertThat(master.call(AllocateRequest.newBuilder().updateRequests(wrong)).getUpdateErrors())
        .extracting(UpdateContainerError::getReason)
        .containsExactlyInAnyOrder(
            "INCORRECT_CONTAINER_VERSION_ERROR",
            "RESOURCE_OUTSIDE_ALLOWED_RANGE",
            "Heddle does not support PROMOTE_EXECUTION_TYPE");

    assertThat(updated(master, update(container, 1, DECREASE_RESOURCE, 2048)).getUpdateType())
        .isEqualTo(DECREASE_RESOURCE);
    assertThat(yarn.getContainerReport(container.getId()).getAllocatedResource().getMemorySize())
        .isEqualTo(2048);
  }

  @Test
  void preemptionIsAnnouncedUntilThePressureEnds() throws Exception {
    String monitor = "yarn.resourcemanager.monitor.capacity.preemption.";
    start(
        QUEUES + "queues=a,b",
        QUEUES + "a.capacity=50",
        QUEUES + "b.capacity=50",
        QUEUES + "a.user-limit-factor=2",
        "yarn.resourcemanager.scheduler.monitor.enable=true",
        monitor + "monitoring_interval=100",
        monitor + "max_wait_before_kill=600000");
    addNode("127.0.0.1", 4);
    Master greedy = master("a");
    assertThat(greedy.ask(anywhere(4)).getAllocatedContainers()).hasSize(4);
    Master starved = master("b");
    starved.ask(anywhere(1));

    PreemptionMessage message =
        greedy.until(answer -> answer.getPreemptionMessage() != null).getPreemptionMessage();
    assertThat(message.getContract().getContainers())
        .isEqualTo(message.getStrictContract().getContainers())
        .extracting(PreemptionContainer::getId)
        .hasSize(1)
        .isSubsetOf(greedy.granted.stream().map(Container::getId).toList());

    starved.ask(anywhere(0));
    greedy.until(answer -> answer.getPreemptionMessage() == null);
    assertThat(greedy.completed).isEmpty();
  }

  @Test
  void afterARestartAMasterRegistersAgainWithItsOldTokenAndKeepsItsContainers() throws Exception {
    start();
    NodeManager node = addNode("127.0.0.1", 8);
    ApplicationSubmissionContext context = unmanaged();
    context.setApplicationTimeouts(Map.of(ApplicationTimeoutType.LIFETIME, 3600L));
    Master master = submit(context);
    master.register();
    Container running = master.ask(anywhere(1)).getAllocatedContainers().get(0);
    master.launch(running);
    ApplicationId id = context.getApplicationId();
    var later = Map.of(ApplicationTimeoutType.LIFETIME, Times.formatISO8601(4_000_000_000_000L));
    yarn.updateApplicationTimeouts(UpdateApplicationTimeoutsRequest.newInstance(id, later));

    restart();

    assertThatThrownBy(master::ask).isInstanceOf(ApplicationMasterNotRegisteredException.class);
    assertThat(master.register().getContainersFromPreviousAttempts()).isEmpty();
    master.responseId = 0;
    master.ask(anywhere(1));
    master.until(answer -> master.granted.size() == 2);
    assertThat(master.granted.get(1).getId()).isNotEqualTo(running.getId());
    assertThat(master.granted.get(1).getNodeId()).isEqualTo(Reports.id(node.id()));
    assertThat(updated(master, update(running, 0, INCREASE_RESOURCE, 2048)).getContainer().getId())
        .isEqualTo(running.getId());
    master.call(AllocateRequest.newBuilder().releaseList(List.of(running.getId())));
    master.until(answer -> !master.completed.isEmpty());
    assertThat(master.completed)
        .extracting(ContainerStatus::getContainerId)
        .containsExactly(running.getId());
    assertThat(yarn.getApplicationReport(id).getApplicationTimeouts().values())
        .extracting(ApplicationTimeout::getExpiryTime)
        .containsExactlyElementsOf(later.values());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void runningContainersPassToTheNextAttemptOnlyIfAsked(boolean keep) throws Exception {
    start();
    addNode("127.0.0.1", 8);
    ApplicationSubmissionContext context =
        managed(
            "cp $HADOOP_TOKEN_FILE_LOCATION t && mv t %s/$CONTAINER_ID; sleep 300"
                .formatted(folder));
    context.setKeepContainersAcrossApplicationAttempts(keep);
    ApplicationId id = yarn.submitApplication(context);
    Master first = launched(id, 1);
    first.register();
    List<Container> containers = first.ask(anywhere(3)).getAllocatedContainers();
    Container running = containers.get(0);
    Container ended = containers.get(1);
    first.launch(running);
    first.launch(ended);
    first.node(ended).stop(List.of(Records.heddle(ended.getId())));
    soon().until(() -> yarn.getContainers(first.attempt).size() == 3);

    yarn.failApplicationAttempt(first.attempt);
    assertThatThrownBy(first::ask).isInstanceOf(ApplicationAttemptNotFoundException.class);
    Master second = launched(id, 2);
    RegisterApplicationMasterResponse registered = second.register();
    second.ask();

    assertThat(registered.getContainersFromPreviousAttempts())
        .extracting(Container::getId)
        .isEqualTo(keep ? List.of(running.getId()) : List.of());
    assertThat(registered.getNMTokensFromPreviousAttempts()).hasSize(keep ? 1 : 0);
    soon().until(() -> yarn.getContainers(second.attempt).size() == (keep ? 2 : 1));
    second.call(AllocateRequest.newBuilder().releaseList(List.of(running.getId())));
    soon().until(() -> yarn.getContainers(second.attempt).size() == 1);
    second.ask();
    assertThat(second.completed)
        .extracting(ContainerStatus::getContainerId)
        .isEqualTo(keep ? List.of(ended.getId(), running.getId()) : List.of());
  }

  /** Takes the place of the attempt's master, with the token that its container was given. */
  private Master launched(ApplicationId id, int number) throws Exception {
    ApplicationAttemptId attempt = ApplicationAttemptId.newInstance(id, number);
    Path file = folder.resolve(ContainerId.newContainerId(attempt, 1).toString());
    soon().until(() -> Files.exists(file));
    Token<?> token = Credentials.readTokenStorageFile(file.toFile(), conf).getToken(new Text());
    return new Master(attempt, token);
  }

  private static UpdatedContainer updated(Master master, UpdateContainerRequest update)
      throws Exception {
    AllocateResponse answer =
        master.call(AllocateRequest.newBuilder().updateRequests(List.of(update)));
    assertThat(answer.getUpdateErrors()).isEmpty();
    return master
        .until(next -> !next.getUpdatedContainers().isEmpty())
        .getUpdatedContainers()
        .get(0);
  }

  private static UpdateContainerRequest update(
      Container container, int version, ContainerUpdateType type, int memory) {
    return UpdateContainerRequest.newInstance(
        version, container.getId(), type, Resource.newInstance(memory, 1), null);
  }

  private static List<String> hosts(AllocateResponse answer) {
    return answer.getAllocatedContainers().stream()
        .map(each -> each.getNodeId().getHost())
        .toList();
  }
}
