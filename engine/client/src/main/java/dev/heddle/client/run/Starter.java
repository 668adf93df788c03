package dev.heddle.client.run;

import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Starts containers, and keeps those whose start may or may not have happened. A node starts an id
 * at most once, even across a restart, so asking again both finds out and runs nothing twice. It is
 * thread-safe.
 */
final class Starter {
  private final Function<Map<Container, LaunchContext>, Map<ContainerId, HeddleException>> nodes;
  private final Set<ContainerId> inDoubt = new HashSet<>();
  private final List<Container> due = new ArrayList<>();

  Starter(Function<Map<Container, LaunchContext>, Map<ContainerId, HeddleException>> nodes) {
    this.nodes = nodes;
  }

  /** Returns those that were refused. Each other one is in doubt, or its completion will come. */
  Map<ContainerId, HeddleException> start(Map<Container, LaunchContext> launches) {
    Map<ContainerId, HeddleException> failed = nodes.apply(launches);
    Map<ContainerId, HeddleException> refused = new LinkedHashMap<>();
    synchronized (this) {
      for (Container container : launches.keySet()) {
        boolean doubted = inDoubt.remove(container.id());
        HeddleException why = failed.get(container.id());
        if (why == null || why.kind() == Kind.CONFLICT) {
          // It runs, has run or was taken back.
          continue;
        }
        if (doubted ? !isHopeless(why) : mayHaveActed(why)) {
          inDoubt.add(container.id());
          due.add(container);
        } else {
          refused.put(container.id(), why);
        }
      }
    }
    return refused;
  }

  /** Hands over those in doubt that are still held, for the caller to start again. */
  synchronized List<Container> takeDoubtful(Set<ContainerId> held) {
    List<Container> again = new ArrayList<>();
    for (Container container : due) {
      if (held.contains(container.id())) {
        again.add(container);
      } else {
        inDoubt.remove(container.id());
      }
    }
    due.clear();
    return again;
  }

  /** Whether any node would refuse it, at any time. */
  static boolean isHopeless(HeddleException why) {
    return why.kind() == Kind.INVALID || why.kind() == Kind.TOO_LARGE;
  }

  private static boolean mayHaveActed(HeddleException why) {
    Throwable cause = why.getCause();
    boolean neverConnected =
        cause instanceof ConnectException
            || cause instanceof NoRouteToHostException
            || cause instanceof UnknownHostException;
    return why.kind() == Kind.INTERNAL || (why.kind() == Kind.UNREACHABLE && !neverConnected);
  }
}
