package dev.heddle.hadoop.node;

import dev.heddle.hadoop.LaunchContexts;
import dev.heddle.hadoop.NodeTokens;
import dev.heddle.hadoop.Records;
import dev.heddle.hadoop.Refusals;
import dev.heddle.hadoop.RpcServer;
import dev.heddle.nodemanager.NodeAccess;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.protocol.internal.NodeCaller.Outcome;
import dev.heddle.protocol.internal.NodeJson;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.CommitResponse;
import org.apache.hadoop.yarn.api.protocolrecords.ContainerUpdateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.ContainerUpdateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerStatusesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerStatusesResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetLocalizationStatusesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetLocalizationStatusesResponse;
import org.apache.hadoop.yarn.api.protocolrecords.IncreaseContainersResourceRequest;
import org.apache.hadoop.yarn.api.protocolrecords.IncreaseContainersResourceResponse;
import org.apache.hadoop.yarn.api.protocolrecords.ReInitializeContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.ReInitializeContainerResponse;
import org.apache.hadoop.yarn.api.protocolrecords.ResourceLocalizationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.ResourceLocalizationResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RestartContainerResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RollbackResponse;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerResponse;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersResponse;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersResponse;
import org.apache.hadoop.yarn.api.protocolrecords.impl.pb.SignalContainerResponsePBImpl;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.SerializedException;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.exceptions.InvalidAuxServiceException;
import org.apache.hadoop.yarn.exceptions.NMNotYetReadyException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.security.NMTokenIdentifier;

/**
 * Hadoop's protocol for starting and stopping containers. The caller's NM token opens the
 * containers of its whole application, since those of an earlier attempt may have been kept.
 */
final class ContainerService implements ContainerManagementProtocol {
  private static final String FILES = "a container gets its files before it starts";
  private static final String ONCE = "a container keeps its first launch; ask for another one";

  private final NodeAccess node;
  private final NodeId nodeId;
  private final NodeTokens tokens;

  /** A container token whose signature holds. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Grant(ContainerId id, byte[] bytes) {}

  /** One call: whose it is, and the containers for which it has failed. */
  private final class Batch {
    final NMTokenIdentifier caller = RpcServer.caller(NMTokenIdentifier.class);
    final Map<ContainerId, SerializedException> failed = new HashMap<>();
    private final String verb;

    Batch(String verb, int size) throws InvalidToken, YarnException {
      this.verb = verb;
      if (!nodeId.equals(caller.getNodeId())) {
        throw Refusals.terse(
            new InvalidToken("the NM token is for " + caller.getNodeId() + ", not for " + nodeId));
      }
      if (size > NodeJson.MAX_BATCH) {
        throw Refusals.terse(
            new YarnException(
                "a call takes at most " + NodeJson.MAX_BATCH + " containers, not " + size));
      }
    }

    /** Runs the step if the container is the caller's, and notes a refusal. */
    void with(ContainerId id, Runnable step) {
      try {
        if (!Records.heddle(id)
            .applicationId()
            .equals(Records.heddle(caller.getApplicationAttemptId()).applicationId())) {
          throw new HeddleException(
              Kind.FORBIDDEN,
              "the NM token of " + caller.getApplicationAttemptId() + " does not open " + id);
        }
        step.run();
      } catch (HeddleException e) {
        fail(id, e);
      } catch (IllegalArgumentException e) {
        fail(id, new YarnException(e.getMessage()));
      }
    }

    List<dev.heddle.protocol.ContainerId> own(List<ContainerId> ids) {
      List<dev.heddle.protocol.ContainerId> own = new ArrayList<>();
      ids.forEach(id -> with(id, () -> own.add(Records.heddle(id))));
      return own;
    }

    /** Notes the node's refusals, and returns the containers for which it did as asked. */
    List<ContainerId> settle(Outcome outcome) {
      outcome.refused().forEach((id, refusal) -> fail(Records.hadoop(id), refusal));
      return outcome.statuses().stream()
          .map(status -> Records.hadoop(status.containerId()))
          .toList();
    }

    void fail(ContainerId id, HeddleException refusal) {
      fail(
          id,
          new YarnException(
              switch (refusal.kind()) {
                case FORBIDDEN, CONFLICT ->
                    "Unauthorized request to " + verb + " container: " + refusal.getMessage();
                case NOT_FOUND -> "Container " + id + " is not handled by this NodeManager";
                default -> refusal.getMessage();
              }));
    }

    void fail(ContainerId id, YarnException refusal) {
      failed.put(id, SerializedException.newInstance(Refusals.terse(refusal)));
    }
  }

  ContainerService(NodeAccess node, NodeId nodeId, NodeTokens tokens) {
    this.node = node;
    this.nodeId = nodeId;
    this.tokens = tokens;
  }

  /** A forged token fails the whole call, as the id that it claims cannot carry the refusal. */
  @Override
  public StartContainersResponse startContainers(StartContainersRequest request)
      throws YarnException, IOException {
    Batch batch = new Batch("start", request.getStartContainerRequests().size());
    List<NodeAccess.Admitted> launches = new ArrayList<>();
    for (StartContainerRequest start : request.getStartContainerRequests()) {
      Grant grant = grant(start.getContainerToken());
      batch.with(
          grant.id(),
          () -> {
            node.verify(Records.heddle(grant.id()), grant.bytes());
            LaunchContext context = LaunchContexts.heddle(start.getContainerLaunchContext());
            try {
              launches.add(node.admit(Records.heddle(grant.id()), grant.bytes(), context));
            } catch (HeddleException e) {
              // The token has passed, so only a service can be wanting.
              batch.fail(grant.id(), new InvalidAuxServiceException(e.getMessage()));
            }
          });
    }
    Outcome outcome = await(() -> node.start(launches));
    Map<String, ByteBuffer> metadata = new HashMap<>();
    outcome.services().forEach((name, data) -> metadata.put(name, ByteBuffer.wrap(data)));
    return StartContainersResponse.newInstance(metadata, batch.settle(outcome), batch.failed);
  }

  @Override
  public StopContainersResponse stopContainers(StopContainersRequest request)
      throws YarnException, IOException {
    Batch batch = new Batch("stop", request.getContainerIds().size());
    List<ContainerId> stopped =
        batch.settle(await(() -> node.stop(batch.own(request.getContainerIds()))));
    return StopContainersResponse.newInstance(stopped, batch.failed);
  }

  @Override
  public GetContainerStatusesResponse getContainerStatuses(GetContainerStatusesRequest request)
      throws YarnException, IOException {
    Batch batch = new Batch("query", request.getContainerIds().size());
    var ids = batch.own(request.getContainerIds());
    var sizes = await(() -> node.sizes(ids));
    Outcome outcome = await(() -> node.statuses(ids));
    batch.settle(outcome);
    List<ContainerStatus> statuses = new ArrayList<>();
    for (var status : outcome.statuses()) {
      ContainerStatus converted =
          ContainerStatus.newInstance(
              Records.hadoop(status.containerId()),
              status.state() == dev.heddle.protocol.ContainerState.COMPLETE
                  ? ContainerState.COMPLETE
                  : ContainerState.RUNNING,
              status.diagnostics(),
              status.exitStatus());
      converted.setCapability(
          Records.hadoop(sizes.getOrDefault(status.containerId(), Resource.of(0, 0))));
      converted.setHost(nodeId.getHost());
      statuses.add(converted);
    }
    return GetContainerStatusesResponse.newInstance(statuses, batch.failed);
  }

  /**
   * The ResourceManager resizes a container before it tells the master, so this only confirms that
   * the token is for the present size. An older token thus changes nothing.
   */
  @Override
  public ContainerUpdateResponse updateContainer(ContainerUpdateRequest request)
      throws YarnException, IOException {
    Batch batch = new Batch("update", request.getContainersToUpdate().size());
    List<ContainerToken> genuine = new ArrayList<>();
    for (Token token : request.getContainersToUpdate()) {
      Grant grant = grant(token);
      batch.with(
          grant.id(), () -> genuine.add(node.verify(Records.heddle(grant.id()), grant.bytes())));
    }
    var sizes = await(() -> node.sizes(genuine.stream().map(ContainerToken::containerId).toList()));
    List<ContainerId> updated = new ArrayList<>();
    for (ContainerToken token : genuine) {
      ContainerId id = Records.hadoop(token.containerId());
      Resource size = sizes.get(token.containerId());
      if (size == null) {
        batch.fail(id, new YarnException(id + " is not running on this node"));
      } else if (size.equals(Resource.of(token.amount(0), token.amount(1)))) {
        updated.add(id);
      } else {
        batch.fail(id, new YarnException("the token is out of date: " + id + " now has " + size));
      }
    }
    return ContainerUpdateResponse.newInstance(updated, batch.failed);
  }

  @Deprecated
  @Override
  public IncreaseContainersResourceResponse increaseContainersResource(
      IncreaseContainersResourceRequest request) throws YarnException, IOException {
    ContainerUpdateResponse response =
        updateContainer(ContainerUpdateRequest.newInstance(request.getContainersToIncrease()));
    return IncreaseContainersResourceResponse.newInstance(
        response.getSuccessfullyUpdatedContainers(), response.getFailedRequests());
  }

  @Override
  public SignalContainerResponse signalToContainer(SignalContainerRequest request)
      throws YarnException, IOException {
    Batch batch = new Batch("signal", 1);
    batch.with(
        request.getContainerId(),
        () ->
            node.signal(
                Records.heddle(request.getContainerId()),
                switch (Records.required(request.getCommand(), "a signal")) {
                  case OUTPUT_THREAD_DUMP -> NodeAccess.Signal.QUIT;
                  case GRACEFUL_SHUTDOWN -> NodeAccess.Signal.TERM;
                  case FORCEFUL_SHUTDOWN -> NodeAccess.Signal.KILL;
                }));
    for (SerializedException refusal : batch.failed.values()) {
      throw Refusals.terse(new YarnException(refusal.getMessage()));
    }
    return new SignalContainerResponsePBImpl();
  }

  @Override
  public ResourceLocalizationResponse localize(ResourceLocalizationRequest request)
      throws YarnException {
    throw Refusals.unsupported("localize", FILES);
  }

  @Override
  public GetLocalizationStatusesResponse getLocalizationStatuses(
      GetLocalizationStatusesRequest request) throws YarnException {
    throw Refusals.unsupported("getLocalizationStatuses", FILES);
  }

  @Override
  public ReInitializeContainerResponse reInitializeContainer(ReInitializeContainerRequest request)
      throws YarnException {
    throw Refusals.unsupported("reInitializeContainer", ONCE);
  }

  @Override
  public RestartContainerResponse restartContainer(ContainerId id) throws YarnException {
    throw Refusals.unsupported("restartContainer", ONCE);
  }

  @Override
  public RollbackResponse rollbackLastReInitialization(ContainerId id) throws YarnException {
    throw Refusals.unsupported("rollbackLastReInitialization", ONCE);
  }

  @Override
  public CommitResponse commitLastReInitialization(ContainerId id) throws YarnException {
    throw Refusals.unsupported("commitLastReInitialization", ONCE);
  }

  private Grant grant(Token token) throws IOException {
    byte[] bytes = tokens.grantOf(token);
    ContainerTokenIdentifier identifier = new ContainerTokenIdentifier();
    byte[] signed = Records.bytes(token.getIdentifier());
    identifier.readFields(new DataInputStream(new ByteArrayInputStream(signed)));
    return new Grant(identifier.getContainerID(), bytes);
  }

  /** The node answers within seconds, if only to say that it cannot yet. */
  private static <T> T await(Supplier<CompletableFuture<T>> call) throws YarnException {
    try {
      return call.get().join();
    } catch (HeddleException | CompletionException e) {
      if ((e instanceof CompletionException ? e.getCause() : e)
          instanceof HeddleException refusal) {
        throw refusal.kind() == Kind.UNAVAILABLE
            ? Refusals.terse(new NMNotYetReadyException(refusal.getMessage()))
            : Refusals.of(refusal);
      }
      throw e;
    }
  }
}
