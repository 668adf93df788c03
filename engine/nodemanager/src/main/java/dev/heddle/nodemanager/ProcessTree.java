package dev.heddle.nodemanager;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The processes of one container, besides its supervisor. With a cgroup they are that group's.
 * Otherwise they are those in the supervisor's session, those that carry its tag, and whatever
 * descends from, or shares a session led by, any of them; a supervisor that is a subreaper keeps
 * every orphan as its descendant.
 */
final class ProcessTree {
  private static final Comparator<ProcessTable.Entry> OLDEST_FIRST =
      Comparator.comparingLong(ProcessTable.Entry::started)
          .thenComparingInt(ProcessTable.Entry::pid);

  private final String tag;
  private final int supervisorPid;
  private final @Nullable Process supervisor;
  private final long since;
  private final @Nullable Cgroup cgroup;
  private final CompletableFuture<Integer> gone = new CompletableFuture<>();

  /** Start times by pid, so that a process stays a member when the parent that tied it dies. */
  private final Map<Integer, Long> known = new HashMap<>();

  /**
   * @param supervisor null for one that is known only from its record, whose pid may by now be a
   *     stranger's
   * @param since a tick no later than the supervisor's start
   */
  ProcessTree(
      String tag,
      int supervisorPid,
      @Nullable Process supervisor,
      long since,
      @Nullable Cgroup cgroup) {
    this.tag = tag;
    this.supervisorPid = supervisorPid;
    this.supervisor = supervisor;
    this.since = since;
    this.cgroup = cgroup;
  }

  static ProcessTree recorded(SupervisorRecord record) {
    return new ProcessTree(record.tag(), record.pid(), null, record.since(), record.cgroup());
  }

  /** Completes when the {@link Reaper} is done, with how many processes it could not kill. */
  CompletableFuture<Integer> gone() {
    return gone;
  }

  /** How far back a scan must reach to find this tree; the greatest value if it needs none. */
  long since() {
    return cgroup == null ? since : Long.MAX_VALUE;
  }

  int supervisorPid() {
    return supervisorPid;
  }

  boolean supervisorRuns() {
    return supervisor != null ? supervisor.isAlive() : ProcessTable.hasTag(supervisorPid, tag);
  }

  /**
   * Oldest first: a parent that is signalled after its child may take the child's death for an
   * ordinary end, and move on.
   */
  List<ProcessTable.Entry> members(ProcessTable table, ProcessIndex scan) throws IOException {
    List<ProcessTable.Entry> members = cgroup != null ? table.find(cgroup.pids()) : traced(scan);
    members.removeIf(process -> process.pid() == supervisorPid);
    members.sort(OLDEST_FIRST);
    return members;
  }

  private synchronized List<ProcessTable.Entry> traced(ProcessIndex scan) {
    Deque<ProcessTable.Entry> found = new ArrayDeque<>(scan.tagged(tag));
    known.entrySet().removeIf(entry -> !isStillThere(entry.getKey(), entry.getValue(), scan));
    for (int pid : known.keySet()) {
      ProcessTable.Entry process = scan.get(pid);
      if (process != null) {
        found.add(process);
      }
    }
    Set<Integer> sessions = new HashSet<>();
    if (supervisor != null && sessions.add(supervisorPid)) {
      found.addAll(scan.inSession(supervisorPid));
    }
    Set<Integer> seen = new HashSet<>();
    List<ProcessTable.Entry> members = new ArrayList<>();
    while (!found.isEmpty()) {
      ProcessTable.Entry process = found.remove();
      if (seen.add(process.pid())) {
        members.add(process);
        known.put(process.pid(), process.started());
        found.addAll(scan.childrenOf(process.pid()));
        int session = process.session();
        if ((session == process.pid() || session == supervisorPid) && sessions.add(session)) {
          found.addAll(scan.inSession(session));
        }
      }
    }
    return members;
  }

  /** Another thread's scan may be later than this one, so absence from it is not enough. */
  private static boolean isStillThere(int pid, long started, ProcessIndex scan) {
    ProcessTable.Entry process = scan.get(pid);
    return process != null ? process.started() == started : ProcessHandle.of(pid).isPresent();
  }
}
