package dev.heddle.nodemanager;

import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.internal.ContainerToken;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One container from its acceptance to its end, as the agent and the launcher share it. */
final class Launch {
  private final ContainerToken token;
  private final byte[] tokenBytes;
  private final LaunchContext context;
  private final CompletableFuture<ContainerStatus> stop = new CompletableFuture<>();

  private volatile List<Long> amounts;

  Launch(ContainerToken token, byte[] tokenBytes, LaunchContext context) {
    this.token = token;
    this.tokenBytes = tokenBytes;
    this.context = context;
    amounts = token.amounts();
  }

  ContainerId id() {
    return token.containerId();
  }

  ContainerToken token() {
    return token;
  }

  byte[] tokenBytes() {
    return tokenBytes;
  }

  LaunchContext context() {
    return context;
  }

  /** Its present size: the token's, until it is resized. */
  List<Long> amounts() {
    return amounts;
  }

  void resize(List<Long> size) {
    amounts = List.copyOf(size);
  }

  /** Asks for the container to be ended, and reported so. The first reason stands. */
  void stop(int exitStatus, String reason) {
    stop.complete(ContainerStatus.completed(id(), exitStatus, Diagnostics.shorten(reason)));
  }

  boolean isStopped() {
    return stop.isDone();
  }

  /** Completes, with the status to report, if the container is asked to stop. */
  CompletableFuture<ContainerStatus> stopOrder() {
    return stop;
  }
}
