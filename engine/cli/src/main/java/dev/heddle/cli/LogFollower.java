package dev.heddle.cli;

import dev.heddle.client.internal.ApplicationFeed;
import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.ContainerReport;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Follows an application to its end, and all its containers' output to theirs. */
final class LogFollower {
  static final String EXPIRED = "they have expired, or were never gathered";

  private static final Duration FEED_WAIT = Duration.ofMillis(500);
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  /** One container's calls come from one thread; different containers' may overlap. */
  interface Listener {
    /** Takes news from the ResourceManager, at least twice a second. */
    default void changed(ApplicationFeed.Changes changes) {}

    default boolean wants(ContainerReport container) {
      return true;
    }

    void output(ContainerId container, String file, byte[] data);

    /** That many bytes are missing between the last output of the file and the next. */
    void cut(ContainerId container, String file, long bytes);

    /** No more output will come. With a problem, some may be missing. */
    void drained(ContainerId container, @Nullable String problem);

    /** A node has stopped answering, and is being tried again. */
    void unreachable(String why);
  }

  private final ClusterAccess access;
  private final Listener listener;
  private final Map<NodeId, NodeTail> nodes = new HashMap<>();
  private final Set<ContainerId> followed = new HashSet<>();
  private final AtomicReference<RuntimeException> failure = new AtomicReference<>();

  LogFollower(ClusterAccess access, Listener listener) {
    this.access = access;
    this.listener = listener;
  }

  /** Returns the final report, once every container is drained. */
  ApplicationReport follow(ApplicationFeed feed) throws InterruptedException {
    ApplicationFeed.Changes changes = feed.next(Duration.ZERO);
    while (true) {
      listener.changed(changes);
      changes.containers().forEach(this::track);
      throwIfFailed();
      if (changes.application().state().isFinal() && changes.containers().isEmpty()) {
        break;
      }
      changes = next(feed);
    }
    nodes.values().forEach(NodeTail::applicationEnded);
    for (NodeTail node : nodes.values()) {
      node.awaitDrained();
      throwIfFailed();
    }
    return changes.application();
  }

  private void track(ContainerReport container) {
    if (container.state() == ContainerState.NEW || !listener.wants(container)) {
      return;
    }
    NodeTail node =
        nodes.computeIfAbsent(
            container.nodeId(), id -> new NodeTail(new LogSource(access, id), listener, failure));
    if (followed.add(container.id())) {
      node.add(container);
    } else {
      node.update(container);
    }
  }

  private static ApplicationFeed.Changes next(ApplicationFeed feed) throws InterruptedException {
    long start = System.nanoTime();
    while (true) {
      try {
        return feed.next(FEED_WAIT);
      } catch (HeddleException e) {
        if (e.kind() == HeddleException.Kind.NOT_FOUND) {
          throw Failure.of("the ResourceManager has forgotten the application: " + e.getMessage());
        }
        boolean passing =
            e.kind() == HeddleException.Kind.UNREACHABLE
                || e.kind() == HeddleException.Kind.UNAVAILABLE;
        if (!passing || System.nanoTime() - start > PATIENCE.toNanos()) {
          throw e;
        }
        Thread.sleep(FEED_WAIT.toMillis());
      }
    }
  }

  private void throwIfFailed() {
    RuntimeException thrown = failure.get();
    if (thrown != null) {
      throw thrown;
    }
  }
}
