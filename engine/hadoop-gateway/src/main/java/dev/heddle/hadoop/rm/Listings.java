package dev.heddle.hadoop.rm;

import dev.heddle.hadoop.Records;
import dev.heddle.hadoop.Refusals;
import dev.heddle.hadoop.RpcServer;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.internal.AttemptReport;
import dev.heddle.protocol.internal.ContainerReport;
import dev.heddle.resourcemanager.GatewayAccess;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.lang3.Range;
import org.apache.hadoop.yarn.api.protocolrecords.ApplicationsRequestScope;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptReportResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerReportResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainersResponse;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException;
import org.apache.hadoop.yarn.exceptions.ContainerNotFoundException;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** The calls of {@link ApplicationClientProtocol} that report on applications. */
final class Listings {
  private final GatewayAccess manager;
  private final Reports reports;

  Listings(GatewayAccess manager, Reports reports) {
    this.manager = manager;
    this.reports = reports;
  }

  GetApplicationReportResponse getApplicationReport(GetApplicationReportRequest request)
      throws YarnException {
    ApplicationId id = Records.heddle(request.getApplicationId());
    ApplicationReport application = Calls.ifFound(() -> manager.application(id));
    return GetApplicationReportResponse.newInstance(
        reports.applications(List.of(application)).get(0));
  }

  GetApplicationsResponse getApplications(GetApplicationsRequest request) {
    Set<ApplicationState> states = EnumSet.allOf(ApplicationState.class);
    if (!request.getApplicationStates().isEmpty()) {
      states.removeIf(
          state ->
              !request.getApplicationStates().contains(YarnApplicationState.valueOf(state.name())));
    }
    List<ApplicationReport> found =
        manager.applications(states).stream().filter(filter(request)).toList();
    if (request.getScope() == ApplicationsRequestScope.VIEWABLE) {
      found = manager.viewable(found, RpcServer.callerName());
    }
    return GetApplicationsResponse.newInstance(
        reports.applications(found.stream().limit(Math.max(0, request.getLimit())).toList()));
  }

  GetApplicationAttemptReportResponse getApplicationAttemptReport(
      GetApplicationAttemptReportRequest request) throws YarnException {
    AttemptId id = Records.heddle(request.getApplicationAttemptId());
    AttemptReport attempt = attempt(manager, id);
    return GetApplicationAttemptReportResponse.newInstance(
        reports.attempt(attempt, manager.application(id.applicationId())));
  }

  GetApplicationAttemptsResponse getApplicationAttempts(GetApplicationAttemptsRequest request)
      throws YarnException {
    ApplicationId id = Records.heddle(request.getApplicationId());
    List<AttemptReport> attempts = attempts(manager, id);
    ApplicationReport application = manager.application(id);
    return GetApplicationAttemptsResponse.newInstance(
        attempts.stream().map(each -> reports.attempt(each, application)).toList());
  }

  GetContainerReportResponse getContainerReport(GetContainerReportRequest request)
      throws YarnException {
    return GetContainerReportResponse.newInstance(
        reports.container(container(manager, Records.heddle(request.getContainerId()))));
  }

  /** Those that the attempt holds now, which may have been granted to an earlier one. */
  GetContainersResponse getContainers(GetContainersRequest request) throws YarnException {
    AttemptId id = Records.heddle(request.getApplicationAttemptId());
    attempt(manager, id);
    List<AttemptReport> attempts = manager.attempts(id.applicationId());
    return GetContainersResponse.newInstance(
        attempts.stream()
            .filter(unused -> id.attempt() == attempts.size())
            .flatMap(attempt -> manager.containers(attempt.id()).stream())
            .filter(container -> container.state() != ContainerState.COMPLETE)
            .map(reports::container)
            .toList());
  }

  static ContainerReport container(GatewayAccess manager, ContainerId id) throws YarnException {
    attempt(manager, id.attemptId());
    return manager.containers(id.attemptId()).stream()
        .filter(container -> container.id().equals(id))
        .findAny()
        .orElseThrow(() -> Refusals.terse(new ContainerNotFoundException(id + " is not found")));
  }

  static AttemptReport attempt(GatewayAccess manager, AttemptId id) throws YarnException {
    return attempts(manager, id.applicationId()).stream()
        .filter(attempt -> attempt.id().equals(id))
        .findAny()
        .orElseThrow(
            () -> Refusals.terse(new ApplicationAttemptNotFoundException(id + " is not found")));
  }

  private static List<AttemptReport> attempts(GatewayAccess manager, ApplicationId id)
      throws YarnException {
    return Calls.ifFound(
        () -> {
          manager.requireViewer(id, RpcServer.callerName());
          return manager.attempts(id);
        });
  }

  private static Predicate<ApplicationReport> filter(GetApplicationsRequest request) {
    Set<String> types = lowered(request.getApplicationTypes());
    Set<String> tags = lowered(request.getApplicationTags());
    Set<String> users = request.getUsers();
    Set<String> queues = request.getQueues();
    Range<Long> started = request.getStartRange();
    Range<Long> finished = request.getFinishRange();
    String name = request.getName();
    String owner =
        request.getScope() == ApplicationsRequestScope.OWN ? RpcServer.callerName() : null;
    return application ->
        (types.isEmpty() || types.contains(application.applicationType().toLowerCase(Locale.ROOT)))
            && (tags.isEmpty() || !Collections.disjoint(tags, lowered(application.tags())))
            && (users.isEmpty() || users.contains(application.user()))
            && (queues.isEmpty() || queues.stream().anyMatch(queue -> isIn(application, queue)))
            && (started == null || started.contains(application.startTime()))
            && (finished == null || finished.contains(application.finishTime()))
            && (name == null || name.equals(application.name()))
            && (owner == null || owner.equals(application.user()));
  }

  /** The queue is its own or one above, by path or by name. */
  private static boolean isIn(ApplicationReport application, String queue) {
    return ("." + application.queue() + ".").contains("." + queue + ".");
  }

  private static Set<String> lowered(Set<String> words) {
    return words.stream().map(word -> word.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
  }
}
