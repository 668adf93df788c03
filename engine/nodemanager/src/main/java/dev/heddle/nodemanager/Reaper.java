package dev.heddle.nodemanager;

import dev.heddle.runtime.AgentThread;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ends process trees: SIGTERM, a delay, then SIGKILL. One scan serves all that are ending. */
final class Reaper implements AgentThread.Agent {
  private static final Logger log = LoggerFactory.getLogger(Reaper.class);
  private static final long SHORTEST_PAUSE_MILLIS = 1;
  private static final long LONGEST_PAUSE_MILLIS = 25;

  /** After the command is killed, how long its supervisor has to record that. */
  private static final long SUPERVISOR_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** How long to wait for a process that SIGKILL does not end, as on a hung mount. */
  private static final long GIVE_UP_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** How long to wait for some process to finish its {@code exec} and show whose it is. */
  private static final long DOUBT_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final class Ending {
    final long began = System.nanoTime();
    long terminatedAt;
    boolean terminated;
  }

  private final long killDelayNanos;
  private final ProcessTable table = new ProcessTable();
  private final Queue<ProcessTree> requests = new ConcurrentLinkedQueue<>();
  private final Semaphore wakeups = new Semaphore(0);
  private final Map<ProcessTree, Ending> endings = new LinkedHashMap<>();
  private long pauseMillis;
  private boolean blind;

  Reaper(Duration killDelay) {
    killDelayNanos = killDelay.toNanos();
  }

  /** Begins to end the tree, unless that has begun. Any thread may call this. */
  void end(ProcessTree tree) {
    requests.add(tree);
    wakeup();
  }

  @Override
  public int doWork() {
    for (ProcessTree tree = requests.poll(); tree != null; tree = requests.poll()) {
      if (!tree.gone().isDone()) {
        endings.putIfAbsent(tree, new Ending());
        pauseMillis = SHORTEST_PAUSE_MILLIS;
      }
    }
    if (!endings.isEmpty()) {
      sweep();
    }
    return 0;
  }

  private void sweep() {
    // Noted before the scan: a supervisor that dies during it may leave children that it missed.
    Set<ProcessTree> supervised = new HashSet<>();
    for (ProcessTree tree : endings.keySet()) {
      if (tree.supervisorRuns()) {
        supervised.add(tree);
      }
    }
    try {
      ProcessIndex scan = table.scanFor(endings.keySet());
      for (var each = endings.entrySet().iterator(); each.hasNext(); ) {
        Map.Entry<ProcessTree, Ending> entry = each.next();
        if (advance(entry.getKey(), entry.getValue(), supervised.contains(entry.getKey()), scan)) {
          each.remove();
        }
      }
      blind = false;
    } catch (IOException e) {
      if (!blind) {
        log.warn("Cannot see which processes run, and will keep trying: {}", e.getMessage());
      }
      blind = true;
    }
  }

  /** Sends the signals that are due. Returns whether the tree is finished with. */
  private boolean advance(ProcessTree tree, Ending ending, boolean supervised, ProcessIndex scan)
      throws IOException {
    long now = System.nanoTime();
    List<Integer> members = new ArrayList<>();
    tree.members(table, scan).forEach(process -> members.add(process.pid()));
    if (members.isEmpty() && !supervised) {
      boolean inDoubt = now - ending.began < DOUBT_NANOS && scan.hasUnknownOrphan(tree.since());
      return !inDoubt && tree.gone().complete(0);
    }
    long overdue = now - (ending.terminated ? ending.terminatedAt : ending.began) - killDelayNanos;
    if (overdue > GIVE_UP_NANOS) {
      log.warn("The processes {} of a container outlive SIGKILL", members);
      return tree.gone().complete(members.size());
    }
    if (supervised && overdue >= SUPERVISOR_NANOS && members.isEmpty()) {
      // It goes last, since it may be what holds the others.
      ProcessHandle.of(tree.supervisorPid()).ifPresent(ProcessHandle::destroyForcibly);
    }
    // Only once, or it would also hit what a handler of the signal runs to clean up.
    if (!ending.terminated && !members.isEmpty()) {
      ending.terminated = true;
      ending.terminatedAt = now;
      members.forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroy));
    } else if (overdue >= 0) {
      members.forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly));
    }
    return false;
  }

  @Override
  public void idle() {
    try {
      if (endings.isEmpty()) {
        wakeups.acquire();
      } else if (!wakeups.tryAcquire(pauseMillis, TimeUnit.MILLISECONDS)) {
        pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
      }
      wakeups.drainPermits();
    } catch (InterruptedException e) {
      throw new IllegalStateException("nothing interrupts the reaper", e);
    }
  }

  @Override
  public void wakeup() {
    wakeups.release();
  }
}
