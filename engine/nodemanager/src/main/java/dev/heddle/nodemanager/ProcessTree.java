package dev.heddle.nodemanager;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The processes of one container: those in its supervisor's session, those that carry its tag, and
 * whatever descends from, or shares a session led by, any of them. Only a process that leaves the
 * session, clears its environment and is orphaned, all three, is lost.
 */
final class ProcessTree {
  private final String tag;
  private final int supervisorPid;
  private final @Nullable Process supervisor;
  private final long since;
  private final CompletableFuture<Integer> gone = new CompletableFuture<>();

  /** Start times by pid, so that a process stays a member when the parent that tied it dies. */
  private final Map<Integer, Long> known = new HashMap<>();

  private ProcessTree(String tag, int supervisorPid, @Nullable Process supervisor, long since) {
    this.tag = tag;
    this.supervisorPid = supervisorPid;
    this.supervisor = supervisor;
    this.since = since;
  }

  /** The tree of a supervisor that this process started, no sooner than the tick {@code since}. */
  static ProcessTree of(Process supervisor, String tag, long since) {
    return new ProcessTree(tag, (int) supervisor.pid(), supervisor, since);
  }

  /** A tree known only from its record, whose pid may by now be a stranger's. */
  static ProcessTree leftOver(String tag, int supervisorPid) {
    return new ProcessTree(tag, supervisorPid, null, 0);
  }

  /** Completes when the {@link Reaper} is done, with how many processes it could not kill. */
  CompletableFuture<Integer> gone() {
    return gone;
  }

  long since() {
    return since;
  }

  int supervisorPid() {
    return supervisorPid;
  }

  boolean supervisorRuns() {
    return supervisor != null && supervisor.isAlive();
  }

  /**
   * The pids that belong to the container, oldest first: a parent that is signalled after its child
   * may take the child's death for an ordinary end, and move on. Only the reaper's thread calls
   * this.
   */
  List<Integer> members(List<ProcessTable.Entry> processes) {
    Set<Integer> members = new HashSet<>();
    boolean ownsSession = supervisor != null;
    for (boolean grew = true; grew; ) {
      grew = false;
      for (ProcessTable.Entry process : processes) {
        boolean inSession = process.session() == supervisorPid;
        boolean belongs =
            (ownsSession && inSession)
                || process.tag().equals(tag)
                || members.contains(process.parent())
                || members.contains(process.session())
                || known.getOrDefault(process.pid(), -1L) == process.started();
        if (belongs && members.add(process.pid())) {
          known.put(process.pid(), process.started());
          ownsSession |= inSession;
          grew = true;
        }
      }
    }
    List<Integer> ordered = new ArrayList<>(members);
    ordered.sort(
        Comparator.<Integer>comparingLong(pid -> known.getOrDefault(pid, 0L))
            .thenComparingInt(pid -> pid));
    return ordered;
  }
}
