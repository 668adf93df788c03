package dev.heddle.hadoop.rm;

import dev.heddle.config.Printable;
import dev.heddle.hadoop.LaunchContexts;
import dev.heddle.hadoop.Records;
import dev.heddle.hadoop.Refusals;
import dev.heddle.hadoop.RpcServer;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.NewApplication;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.resourcemanager.GatewayAccess;
import java.text.ParseException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.yarn.api.protocolrecords.FailApplicationAttemptRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FailApplicationAttemptResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationResponse;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationResponse;
import org.apache.hadoop.yarn.api.protocolrecords.MoveApplicationAcrossQueuesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.MoveApplicationAcrossQueuesResponse;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerResponse;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationResponse;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationPriorityRequest;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationPriorityResponse;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationTimeoutsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationTimeoutsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.impl.pb.SignalContainerResponsePBImpl;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.Times;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The calls of {@link ApplicationClientProtocol} that start, change and end applications. */
final class Submissions {
  private static final Logger log = LoggerFactory.getLogger(Submissions.class);

  private final GatewayAccess manager;
  private final ClusterKeys keys;

  Submissions(GatewayAccess manager, ClusterKeys keys) {
    this.keys = keys;
    this.manager = manager;
  }

  GetNewApplicationResponse getNewApplication(GetNewApplicationRequest request) {
    NewApplication application = manager.newApplication();
    return GetNewApplicationResponse.newInstance(
        Records.hadoop(application.id()), null, Records.hadoop(application.maximumResource()));
  }

  SubmitApplicationResponse submitApplication(SubmitApplicationRequest request)
      throws YarnException {
    ApplicationSubmissionContext context =
        Records.required(request.getApplicationSubmissionContext(), "a submission context");
    ApplicationId id = Records.heddle(context.getApplicationId());
    String failed = "Failed to submit " + id + " to YARN : ";
    try {
      manager.submit(submission(id, context), RpcServer.callerName());
    } catch (IllegalArgumentException e) {
      throw Refusals.terse(new YarnException(failed + e.getMessage()));
    } catch (HeddleException e) {
      if (e.kind() == Kind.UNAVAILABLE) {
        throw e;
      }
      boolean ofSize = e.getMessage().startsWith("the ApplicationMaster's container is refused");
      throw Refusals.terse(
          ofSize
              ? new InvalidResourceRequestException(failed + e.getMessage())
              : new YarnException(failed + e.getMessage()));
    }
    return SubmitApplicationResponse.newInstance();
  }

  KillApplicationResponse forceKillApplication(KillApplicationRequest request)
      throws YarnException {
    ApplicationId id = Records.heddle(request.getApplicationId());
    String user = RpcServer.callerName();
    String given = Calls.text(request.getDiagnostics());
    String why =
        "Application " + id + " was killed by user " + user + (given.isEmpty() ? "" : ": " + given);
    change(() -> manager.kill(id, why, user));
    return KillApplicationResponse.newInstance(true);
  }

  FailApplicationAttemptResponse failApplicationAttempt(FailApplicationAttemptRequest request)
      throws YarnException {
    AttemptId id = Records.heddle(request.getApplicationAttemptId());
    Listings.attempt(manager, id);
    if (!manager.application(id.applicationId()).state().isFinal()) {
      change(() -> manager.fail(id, RpcServer.callerName()));
    }
    return FailApplicationAttemptResponse.newInstance();
  }

  MoveApplicationAcrossQueuesResponse moveApplicationAcrossQueues(
      MoveApplicationAcrossQueuesRequest request) throws YarnException {
    ApplicationId id = Records.heddle(request.getApplicationId());
    String queue = Records.required(request.getTargetQueue(), "a queue");
    change(() -> manager.move(id, queue, RpcServer.callerName()));
    return MoveApplicationAcrossQueuesResponse.newInstance();
  }

  UpdateApplicationPriorityResponse updateApplicationPriority(
      UpdateApplicationPriorityRequest request) throws YarnException {
    ApplicationId id = Records.heddle(request.getApplicationId());
    int asked = Records.required(request.getApplicationPriority(), "a priority").getPriority();
    int given = Calls.ifFound(() -> manager.prioritise(id, asked, RpcServer.callerName()));
    return UpdateApplicationPriorityResponse.newInstance(Priority.newInstance(given));
  }

  UpdateApplicationTimeoutsResponse updateApplicationTimeouts(
      UpdateApplicationTimeoutsRequest request) throws YarnException {
    ApplicationId id = Records.heddle(request.getApplicationId());
    String time =
        Records.required(
            request.getApplicationTimeouts().get(ApplicationTimeoutType.LIFETIME), "a lifetime");
    long deadline;
    try {
      deadline = Times.parseISO8601ToLocalTimeInMillis(time);
    } catch (ParseException e) {
      throw new IllegalArgumentException(
          Printable.quote(time) + " is not a time such as 2030-01-31T12:00:00.000+0000", e);
    }
    if (deadline < System.currentTimeMillis()) {
      throw new IllegalArgumentException("the lifetime would end in the past, at " + time);
    }
    change(() -> manager.setDeadline(id, deadline, RpcServer.callerName()));
    UpdateApplicationTimeoutsResponse response = UpdateApplicationTimeoutsResponse.newInstance();
    response.setApplicationTimeouts(
        Map.of(ApplicationTimeoutType.LIFETIME, Times.formatISO8601(deadline)));
    return response;
  }

  SignalContainerResponse signalToContainer(SignalContainerRequest request) throws YarnException {
    var container = Listings.container(manager, Records.heddle(request.getContainerId()));
    manager.requireModifier(container.id().applicationId(), RpcServer.callerName());
    String signal =
        switch (Records.required(request.getCommand(), "a command")) {
          case OUTPUT_THREAD_DUMP -> "QUIT";
          case GRACEFUL_SHUTDOWN -> "TERM";
          case FORCEFUL_SHUTDOWN -> "KILL";
        };
    new HttpCaller("NodeManager", container.nodeId().toString(), keys.clusterCredential())
        .withTimeout(Duration.ofSeconds(10))
        .post(
            "/ws/v1/node/containers/" + container.id() + "/signal",
            JsonObject.of("signal", signal),
            answer -> answer);
    return new SignalContainerResponsePBImpl();
  }

  /** The id of what a request would change, if it is one of these calls'. */
  static @Nullable Object subjectOf(Object request) {
    if (request instanceof SubmitApplicationRequest submit) {
      ApplicationSubmissionContext context = submit.getApplicationSubmissionContext();
      return context == null ? null : context.getApplicationId();
    } else if (request instanceof KillApplicationRequest kill) {
      return kill.getApplicationId();
    } else if (request instanceof FailApplicationAttemptRequest fail) {
      return fail.getApplicationAttemptId();
    } else if (request instanceof SignalContainerRequest signal) {
      return signal.getContainerId();
    } else if (request instanceof MoveApplicationAcrossQueuesRequest move) {
      return move.getApplicationId();
    } else if (request instanceof UpdateApplicationPriorityRequest priority) {
      return priority.getApplicationId();
    }
    return request instanceof UpdateApplicationTimeoutsRequest timeouts
        ? timeouts.getApplicationId()
        : null;
  }

  private static void change(Runnable change) throws YarnException {
    Calls.ifFound(
        () -> {
          change.run();
          return true;
        });
  }

  private static Submission submission(ApplicationId id, ApplicationSubmissionContext context)
      throws YarnException {
    if (context.getReservationID() != null) {
      throw Refusals.unsupported("reservations", "submit without a reservation id");
    }
    if (context.getLogAggregationContext() != null) {
      log.warn("{} has a LogAggregationContext, which is ignored: all its logs are gathered", id);
    }
    if (!context.getApplicationSchedulingPropertiesMap().isEmpty()) {
      log.warn("{} has scheduling properties, which are ignored", id);
    }
    Priority priority = context.getPriority();
    long lifetime =
        context.getApplicationTimeouts().getOrDefault(ApplicationTimeoutType.LIFETIME, 0L);
    Submission.Builder submission =
        Submission.builder(id)
            .name(Objects.requireNonNullElse(context.getApplicationName(), Reports.NOT_AVAILABLE))
            .applicationType(Objects.requireNonNullElse(context.getApplicationType(), "YARN"))
            .queue(Calls.text(context.getQueue()))
            .label(Calls.text(context.getNodeLabelExpression()))
            .priority(priority == null ? 0 : priority.getPriority())
            .maxAttempts(Math.max(0, context.getMaxAppAttempts()))
            .unmanaged(context.getUnmanagedAM())
            .tags(context.getApplicationTags())
            .keepContainers(context.getKeepContainersAcrossApplicationAttempts())
            .failureValidityMillis(Math.max(0, context.getAttemptFailuresValidityInterval()))
            .lifetimeSeconds(Math.max(0, lifetime));
    ContainerLaunchContext spec = context.getAMContainerSpec();
    if (spec != null) {
      submission
          .viewAcl(Calls.text(spec.getApplicationACLs().get(ApplicationAccessType.VIEW_APP)))
          .modifyAcl(Calls.text(spec.getApplicationACLs().get(ApplicationAccessType.MODIFY_APP)));
    }
    if (!context.getUnmanagedAM()) {
      LaunchContext launch = LaunchContexts.heddle(spec);
      MasterTokens.read(launch);
      submission.masterLaunch(launch).masterResource(Records.heddle(masterSize(context)));
    }
    return submission.build();
  }

  private static @Nullable Resource masterSize(ApplicationSubmissionContext context)
      throws YarnException {
    List<ResourceRequest> asks =
        Objects.requireNonNullElse(context.getAMContainerResourceRequests(), List.of());
    Resource size = context.getResource();
    for (ResourceRequest ask : asks) {
      String label = Calls.text(ask.getNodeLabelExpression()).strip();
      if (!label.isEmpty() && !label.equals(Calls.text(context.getNodeLabelExpression()).strip())) {
        throw Refusals.unsupported(
            "a node label for the ApplicationMaster alone", "give the application that label");
      }
      if (!ask.getRelaxLocality()) {
        throw Refusals.unsupported(
            "strict locality for the ApplicationMaster", "let it run on any node");
      }
      if (ResourceRequest.ANY.equals(ask.getResourceName())) {
        size = ask.getCapability();
      }
    }
    return size;
  }
}
