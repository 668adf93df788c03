package dev.heddle.nodemanager;

import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.protocol.internal.NodeCaller.Outcome;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * What callers may ask of a node, by HTTP or through the gateway. Who may ask about which container
 * is for them to check. A refusal is a {@link HeddleException}.
 */
public final class NodeAccess {
  /** What may be sent to a container's processes. */
  public enum Signal {
    QUIT,
    TERM,
    KILL
  }

  /** A launch that has passed the checks that need none of the node's state. */
  public static final class Admitted {
    private final Launch launch;

    private Admitted(Launch launch) {
      this.launch = launch;
    }
  }

  private final NodeId node;
  private final ClusterKeys keys;
  private final NodeAgent agent;
  private final Mailbox mailbox;
  private final Containers containers;
  private final Monitor monitor;
  private final AuxServices services;

  NodeAccess(
      NodeId node,
      ClusterKeys keys,
      NodeAgent agent,
      Mailbox mailbox,
      Containers containers,
      Monitor monitor,
      AuxServices services) {
    this.node = node;
    this.keys = keys;
    this.agent = agent;
    this.mailbox = mailbox;
    this.containers = containers;
    this.monitor = monitor;
    this.services = services;
  }

  /** Checks that a token is genuine, and is for that container on this node. */
  public ContainerToken verify(ContainerId id, byte[] tokenBytes) {
    ContainerToken token = ContainerToken.verify(tokenBytes, keys);
    if (!token.containerId().equals(id)) {
      throw new HeddleException(
          Kind.FORBIDDEN, "the token is for " + token.containerId() + ", not " + id);
    }
    if (!token.nodeId().equals(node)) {
      throw new HeddleException(
          Kind.FORBIDDEN, id + " was granted on " + token.nodeId() + ", not on " + node);
    }
    return token;
  }

  public Admitted admit(ContainerId id, byte[] tokenBytes, LaunchContext context) {
    ContainerToken token = verify(id, tokenBytes);
    services.require(context);
    return new Admitted(new Launch(token, tokenBytes, context));
  }

  public CompletableFuture<Outcome> start(List<Admitted> launches) {
    return agent
        .start(launches.stream().map(admitted -> admitted.launch).toList())
        .thenApply(taken -> new Outcome(taken.statuses(), taken.refused(), services.metadata()));
  }

  public CompletableFuture<Outcome> statuses(List<ContainerId> ids) {
    return agent.statuses(ids);
  }

  public CompletableFuture<Outcome> stop(List<ContainerId> ids) {
    return agent.stop(ids);
  }

  /** The present memory and vcores of those of the containers that run. */
  public CompletableFuture<Map<ContainerId, Resource>> sizes(List<ContainerId> ids) {
    return mailbox.call(
        answer -> {
          Map<ContainerId, Resource> sizes = new HashMap<>();
          for (ContainerId id : ids) {
            Launch launch = containers.find(id);
            if (launch != null) {
              sizes.put(id, Resource.of(launch.size().memoryMb(), launch.size().vcores()));
            }
          }
          answer.complete(sizes);
        });
  }

  /** Signals the container's process group, and returns whether it had one. */
  public boolean signal(ContainerId id, Signal signal) {
    ProcessTree tree = monitor.tree(id);
    if (tree == null || !tree.supervisorRuns()) {
      return false;
    }
    try {
      return new ProcessBuilder(
                  "/bin/sh", "-c", "kill -s " + signal + " -- -" + tree.supervisorPid())
              .redirectError(Redirect.DISCARD)
              .start()
              .waitFor()
          == 0;
    } catch (IOException e) {
      throw new HeddleException(
          Kind.INTERNAL, "cannot signal " + id + ": " + Diagnostics.describe(e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new HeddleException(Kind.UNAVAILABLE, "the node is shutting down");
    }
  }
}
