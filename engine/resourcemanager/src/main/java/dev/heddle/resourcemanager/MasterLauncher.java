package dev.heddle.resourcemanager;

import dev.heddle.protocol.Container;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.internal.ContainerEnvironment;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.HadoopLaunch;
import dev.heddle.protocol.internal.NodeCaller;
import dev.heddle.protocol.internal.TokenSigner;
import dev.heddle.runtime.Pools;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/** Has nodes start ApplicationMasters, on threads of its own, since that waits for HTTP. */
final class MasterLauncher implements AutoCloseable {
  private static final int THREADS = 50;
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  /** Hears the result on the scheduler's thread. */
  interface Listener {
    void answered(@Nullable HeddleException failure);
  }

  private final Cluster cluster;
  private final Commands commands;
  private final @Nullable Gateway gateway;

  /** Its queue holds one launch for each master that has been granted a container. */
  private final ThreadPoolExecutor threads = Pools.unbounded("rm-launcher", THREADS);

  MasterLauncher(Cluster cluster, Commands commands, @Nullable Gateway gateway) {
    this.gateway = gateway;
    this.cluster = cluster;
    this.commands = commands;
  }

  /** Refuses, at submission, a launch context that leaves no place for the credential. */
  static void check(LaunchContext launch) {
    String name = ContainerEnvironment.CREDENTIAL_FILE_NAME;
    List<String> paths = new ArrayList<>(launch.localResources().keySet());
    paths.addAll(launch.secretFiles().keySet());
    if (paths.stream().anyMatch(path -> path.equals(name) || path.startsWith(name + "/"))) {
      throw new HeddleException(
          Kind.INVALID, "the name " + name + " is kept for the ApplicationMaster's credential");
    }
  }

  void launch(
      ContainerToken token,
      LaunchContext submitted,
      Map<String, String> environment,
      Listener listener) {
    threads.execute(
        () -> {
          try {
            HeddleException failure = start(token, submitted, environment);
            commands.put(() -> listener.answered(failure));
          } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
          }
        });
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private @Nullable HeddleException start(
      ContainerToken token, LaunchContext submitted, Map<String, String> environment) {
    LaunchContext.Builder launch = submitted.toBuilder().environment(environment);
    Credential credential = cluster.credential(token.containerId().attemptId());
    launch.secretFile(
        ContainerEnvironment.CREDENTIAL_FILE_NAME,
        credential.text().getBytes(StandardCharsets.UTF_8));
    long[] amounts = token.amounts().stream().mapToLong(Long::longValue).toArray();
    Container container =
        Container.builder(token.containerId(), token.nodeId(), cluster.types.resource(amounts))
            .token(new TokenSigner(cluster.keys).sign(token))
            .build();
    NodeCaller node = new NodeCaller(token.nodeId(), credential).withTimeout(TIMEOUT);
    try {
      if (gateway != null && HadoopLaunch.is(submitted)) {
        gateway.equipMaster(token.containerId().attemptId(), submitted, launch, cluster.keys);
      }
      node.start(container, launch.build());
      return null;
    } catch (HeddleException e) {
      return e;
    } catch (IndexOutOfBoundsException e) {
      return new HeddleException(Kind.INTERNAL, token.nodeId() + " answered with no status", e);
    }
  }
}
