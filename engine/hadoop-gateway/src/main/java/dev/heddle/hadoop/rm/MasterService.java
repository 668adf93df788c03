package dev.heddle.hadoop.rm;

import dev.heddle.hadoop.Records;
import dev.heddle.hadoop.Refusals;
import dev.heddle.hadoop.RpcServer;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.resourcemanager.GatewayAccess;
import dev.heddle.resourcemanager.MasterCalls;
import dev.heddle.resourcemanager.MasterCalls.Grant;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;
import org.apache.hadoop.yarn.exceptions.InvalidApplicationMasterRequestException;
import org.apache.hadoop.yarn.exceptions.InvalidContainerReleaseException;
import org.apache.hadoop.yarn.exceptions.InvalidResourceBlacklistRequestException;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SchedulerResourceTypes;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.jspecify.annotations.Nullable;

/** {@link ApplicationMasterProtocol}. */
final class MasterService implements ApplicationMasterProtocol {
  private static final String INSTEAD = "ask with ResourceRequests, which can name hosts and racks";

  private final GatewayAccess manager;
  private final ClusterKeys keys;

  MasterService(GatewayAccess manager, ClusterKeys keys) {
    this.manager = manager;
    this.keys = keys;
  }

  @Override
  public RegisterApplicationMasterResponse registerApplicationMaster(
      RegisterApplicationMasterRequest request) throws YarnException, IOException {
    AttemptId attempt = caller();
    if (!request.getPlacementConstraints().isEmpty()) {
      throw Refusals.unsupported("placement constraints", INSTEAD);
    }
    MasterCalls.Registration registration =
        refusing(
            InvalidApplicationMasterRequestException::new,
            () ->
                manager.register(
                    attempt,
                    Calls.text(request.getHost()),
                    request.getRpcPort(),
                    trackingUrl(request.getTrackingUrl())));
    Answers answers = new Answers(manager, keys, attempt, registration.user());
    List<Grant> inherited = registration.inherited();
    RegisterApplicationMasterResponse response =
        RegisterApplicationMasterResponse.newInstance(
            null,
            Records.hadoop(registration.largest()),
            Map.of(
                ApplicationAccessType.VIEW_APP, registration.viewAcl(),
                ApplicationAccessType.MODIFY_APP, registration.modifyAcl()),
            null,
            answers.containers(inherited),
            registration.queue(),
            answers.nodeTokens(inherited.stream().map(grant -> grant.token().nodeId())));
    response.setSchedulerResourceTypes(
        registration.vcoresCount()
            ? EnumSet.of(SchedulerResourceTypes.MEMORY, SchedulerResourceTypes.CPU)
            : EnumSet.of(SchedulerResourceTypes.MEMORY));
    response.setResourceTypes(ResourceUtils.getResourcesTypeInfo());
    return response;
  }

  @Override
  public AllocateResponse allocate(AllocateRequest request) throws YarnException, IOException {
    AttemptId attempt = caller();
    if (!request.getSchedulingRequests().isEmpty()) {
      throw Refusals.unsupported("SchedulingRequests", INSTEAD);
    }
    MasterCalls.Call call = call(request);
    MasterCalls.Answer answer =
        refusing(ApplicationAttemptNotFoundException::new, () -> manager.allocate(attempt, call));
    AllocateResponse response =
        new Answers(manager, keys, attempt, answer.user())
            .response(answer, request.getUpdateRequests());
    if (RpcServer.caller(AMRMTokenIdentifier.class).getKeyId() != keys.signingId()) {
      response.setAMRMToken(MasterTokens.record(attempt, keys));
    }
    return response;
  }

  @Override
  public FinishApplicationMasterResponse finishApplicationMaster(
      FinishApplicationMasterRequest request) throws YarnException, IOException {
    AttemptId attempt = caller();
    FinalStatus status =
        switch (Objects.requireNonNullElse(
            request.getFinalApplicationStatus(), FinalApplicationStatus.UNDEFINED)) {
          case SUCCEEDED -> FinalStatus.SUCCEEDED;
          case FAILED -> FinalStatus.FAILED;
          case KILLED -> FinalStatus.KILLED;
          case UNDEFINED, ENDED -> FinalStatus.UNDEFINED;
        };
    return refusing(
        InvalidApplicationMasterRequestException::new,
        () -> {
          manager.finish(
              attempt,
              status,
              Calls.text(request.getDiagnostics()),
              trackingUrl(request.getTrackingUrl()));
          return FinishApplicationMasterResponse.newInstance(true);
        });
  }

  private static MasterCalls.Call call(AllocateRequest request) throws YarnException {
    ResourceBlacklistRequest blacklist = request.getResourceBlacklistRequest();
    if (blacklist != null && blacklist.getBlacklistAdditions().contains(ResourceRequest.ANY)) {
      throw Refusals.terse(
          new InvalidResourceBlacklistRequestException("the blacklist cannot hold *"));
    }
    try {
      return new MasterCalls.Call(
          request.getResponseId(),
          request.getProgress(),
          trackingUrl(request.getTrackingUrl()),
          request.getAskList().stream().map(MasterService::row).toList(),
          request.getReleaseList().stream().map(Records::heddle).toList(),
          blacklist == null ? List.of() : blacklist.getBlacklistAdditions(),
          blacklist == null ? List.of() : blacklist.getBlacklistRemovals(),
          request.getUpdateRequests().stream()
              .filter(Answers::isResize)
              .map(Answers::resize)
              .toList());
    } catch (IllegalArgumentException e) {
      throw Refusals.terse(new InvalidResourceRequestException(e.getMessage()));
    }
  }

  /** An opportunistic request gets a guaranteed container, as it does by default in Hadoop. */
  private static MasterCalls.Row row(ResourceRequest ask) {
    boolean sizeless = ask.getNumContainers() == 0 && ask.getCapability() == null;
    return new MasterCalls.Row(
        Records.required(ask.getPriority(), "a priority").getPriority(),
        ask.getAllocationRequestId(),
        Records.required(ask.getResourceName(), "a resource name"),
        sizeless ? dev.heddle.protocol.Resource.NONE : Records.heddle(ask.getCapability()),
        ask.getNumContainers(),
        ask.getRelaxLocality(),
        Calls.text(ask.getNodeLabelExpression()).strip());
  }

  private static String trackingUrl(@Nullable String given) {
    String url = Calls.text(given).strip();
    return url.equals(Reports.NOT_AVAILABLE) ? "" : url;
  }

  private static AttemptId caller() throws IOException {
    return Records.heddle(RpcServer.caller(AMRMTokenIdentifier.class).getApplicationAttemptId());
  }

  private static <T> T refusing(Function<String, YarnException> attemptIsOver, Supplier<T> call)
      throws YarnException {
    try {
      return call.get();
    } catch (HeddleException e) {
      String why = e.getMessage();
      throw Refusals.terse(
          switch (e.kind()) {
            case NOT_FOUND -> attemptIsOver.apply(why);
            case UNAUTHORIZED -> new ApplicationMasterNotRegisteredException(why);
            case CONFLICT -> new InvalidApplicationMasterRequestException(why);
            case INVALID -> new InvalidResourceRequestException(why);
            case FORBIDDEN -> new InvalidContainerReleaseException(why);
            default -> throw e;
          });
    }
  }
}
