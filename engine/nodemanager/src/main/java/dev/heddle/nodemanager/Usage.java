package dev.heddle.nodemanager;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** What a container's processes use: memory in bytes, and processor time so far in clock ticks. */
record Usage(long physical, long virtual, long cpuTicks) {
  static final Usage NONE = new Usage(0, 0, 0);

  /** How long a process may take from {@code fork} to {@code exec}, on a busy machine. */
  private static final long FORK_TICKS = 2 * ProcessTable.TICKS_PER_SECOND;

  /**
   * A child that has just been forked shows its parent's memory as its own, so it counts only for
   * what it has more.
   */
  static Usage of(
      List<ProcessTable.Entry> processes, long now, ToLongFunction<ProcessTable.Entry> resident) {
    Map<Integer, ProcessTable.Entry> byPid = new HashMap<>();
    processes.forEach(process -> byPid.put(process.pid(), process));
    long physical = 0;
    long virtual = 0;
    long cpuTicks = 0;
    for (ProcessTable.Entry process : processes) {
      Usage own = process.usage();
      ProcessTable.Entry parent = byPid.get(process.parent());
      if (parent != null && process.forked() && now - process.started() < FORK_TICKS) {
        physical += Math.max(0, own.physical - parent.usage().physical);
        virtual += Math.max(0, own.virtual - parent.usage().virtual);
      } else {
        physical += resident.applyAsLong(process);
        virtual += own.virtual;
      }
      cpuTicks += own.cpuTicks;
    }
    return new Usage(physical, virtual, cpuTicks);
  }
}
