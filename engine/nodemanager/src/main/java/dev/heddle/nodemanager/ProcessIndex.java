package dev.heddle.nodemanager;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One scan of the processes, arranged so that finding a tree costs only as much as its size. */
final class ProcessIndex {
  private final Map<Integer, ProcessTable.Entry> byPid = new HashMap<>();
  private final Map<Integer, List<ProcessTable.Entry>> byParent = new HashMap<>();
  private final Map<Integer, List<ProcessTable.Entry>> bySession = new HashMap<>();
  private final Map<String, List<ProcessTable.Entry>> byTag = new HashMap<>();
  private long latestUnknownOrphan = -1;

  ProcessIndex(List<ProcessTable.Entry> processes) {
    for (ProcessTable.Entry process : processes) {
      byPid.put(process.pid(), process);
      byParent.computeIfAbsent(process.parent(), unused -> new ArrayList<>()).add(process);
      bySession.computeIfAbsent(process.session(), unused -> new ArrayList<>()).add(process);
      byTag.computeIfAbsent(process.tag(), unused -> new ArrayList<>()).add(process);
    }
    long self = ProcessHandle.current().pid();
    for (ProcessTable.Entry process : processes) {
      ProcessTable.Entry parent = byPid.get(process.parent());
      if (process.starting()
          && process.parent() != self
          && (parent == null || parent.tag().isEmpty())) {
        latestUnknownOrphan = Math.max(latestUnknownOrphan, process.started());
      }
    }
  }

  ProcessTable.@Nullable Entry get(int pid) {
    return byPid.get(pid);
  }

  List<ProcessTable.Entry> childrenOf(int pid) {
    return byParent.getOrDefault(pid, List.of());
  }

  List<ProcessTable.Entry> inSession(int session) {
    return bySession.getOrDefault(session, List.of());
  }

  List<ProcessTable.Entry> tagged(String tag) {
    return byTag.getOrDefault(tag, List.of());
  }

  /** Whether an orphan that started since then is within {@code exec}, and may be anyone's. */
  boolean hasUnknownOrphan(long since) {
    return latestUnknownOrphan >= since;
  }
}
