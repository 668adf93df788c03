package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.HadoopJars;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.runtime.HttpService;
import dev.heddle.spi.service.AuxiliaryService;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import org.jspecify.annotations.Nullable;

/** The node's dealings with the Hadoop gateway. While that is off, it does nothing. */
final class GatewayHost implements AutoCloseable {
  private static final byte[] RPC_OPENING = "hrpc".getBytes(StandardCharsets.US_ASCII);

  private final @Nullable NodeGateway gateway;
  private final @Nullable LogArchiver archiver;

  GatewayHost(
      Config config,
      ClusterKeys keys,
      NodeId node,
      NodeFolders folders,
      LogReader logs,
      Clock clock) {
    gateway = HadoopJars.load(config, NodeGateway.class).orElse(null);
    NodeGateway.LogArchive archive = null;
    if (gateway != null) {
      gateway.open(config, keys, node);
      archive = gateway.logArchive();
    }
    archiver = archive == null ? null : new LogArchiver(archive, config, folders, logs, clock);
  }

  boolean isOn() {
    return gateway != null;
  }

  /** Hadoop's clients dial a node's id, so its port speaks their RPC as well as HTTP. */
  void serve(NodeAccess node, HttpService http) {
    if (gateway != null) {
      http.divert(RPC_OPENING, gateway.serve(node));
    }
  }

  @Nullable Scheme scheme(String name) {
    return gateway == null ? null : gateway.scheme(name);
  }

  @Nullable AuxiliaryService service(String name) throws IOException {
    return gateway == null ? null : gateway.service(name);
  }

  void containerStarted(Launch launch) {
    if (gateway != null) {
      gateway.containerStarted(launch.token());
    }
    if (archiver != null) {
      archiver.started(launch.id().applicationId(), launch.token().user());
    }
  }

  void containerEnded(Launch launch) {
    if (gateway != null) {
      gateway.containerEnded(launch.token());
    }
  }

  void applicationEnded(ApplicationId id) {
    if (gateway != null) {
      gateway.applicationEnded(id);
    }
    if (archiver != null) {
      archiver.ended(id);
    }
  }

  boolean needsLogsOf(ApplicationId id) {
    return archiver != null && archiver.isPending(id);
  }

  @Override
  public void close() {
    if (archiver != null) {
      archiver.close();
    }
    if (gateway != null) {
      gateway.close();
    }
  }
}
