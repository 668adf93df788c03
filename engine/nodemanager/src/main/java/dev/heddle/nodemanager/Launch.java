package dev.heddle.nodemanager;

import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.internal.ContainerToken;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** One container from its acceptance to its end, as the agent and the launcher share it. */
final class Launch {
  record Size(long memoryMb, long vcores) {
    long bytes() {
      return Math.min(memoryMb, Long.MAX_VALUE >> 20) << 20;
    }
  }

  private final ContainerToken token;
  private final byte[] tokenBytes;
  private final LaunchContext context;
  private final CompletableFuture<ContainerStatus> stop = new CompletableFuture<>();
  private volatile @Nullable Supplies supplies;

  private final String tag;
  private final boolean adopted;
  private volatile Size size;
  private volatile List<String> gpus = List.of();
  private volatile boolean onGpuNode;

  Launch(ContainerToken token, byte[] tokenBytes, LaunchContext context) {
    this(token, tokenBytes, context, null);
  }

  /** With a tag, it is a container that an earlier NodeManager accepted. */
  Launch(ContainerToken token, byte[] tokenBytes, LaunchContext context, @Nullable String tag) {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    this.tag = tag != null ? tag : new UUID(random.nextLong(), random.nextLong()).toString();
    adopted = tag != null;
    this.token = token;
    this.tokenBytes = tokenBytes;
    this.context = context;
    size = new Size(token.amount(0), token.amount(1));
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
  Size size() {
    return size;
  }

  void resize(Size size) {
    this.size = size;
  }

  boolean isResized() {
    return !size.equals(new Size(token.amount(0), token.amount(1)));
  }

  /** What marks its processes and its cgroup. */
  String tag() {
    return tag;
  }

  boolean isAdopted() {
    return adopted;
  }

  List<String> gpus() {
    return gpus;
  }

  /** Whether the node shares out GPUs, so that a container with none must see none. */
  boolean isOnGpuNode() {
    return onGpuNode;
  }

  void assignGpus(List<String> indexes) {
    gpus = List.copyOf(indexes);
    onGpuNode = true;
  }

  /** What {@link Provisions} made ready. */
  Supplies supplies() {
    return Objects.requireNonNullElse(supplies, Supplies.NONE);
  }

  /** False for a container that an earlier NodeManager started. */
  boolean wasSupplied() {
    return supplies != null;
  }

  void supply(Supplies ready) {
    supplies = ready;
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
