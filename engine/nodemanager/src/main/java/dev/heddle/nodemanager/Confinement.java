package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.ContainerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * How this node keeps hold of containers' processes: the best that the machine allows. Cgroups are
 * made only below the one that the NodeManager was given, whose limits and other members it leaves
 * alone.
 */
final class Confinement {
  /** Where groups can be made, and what such a group controls. */
  private record Hierarchy(String version, List<Path> parents, boolean memory, boolean cpu) {}

  private final @Nullable Hierarchy hierarchy;
  private final Supervisor supervisor;

  /** What keeps version 2's controllers from it, if an operator could change that. */
  private final String obstacle;

  private Confinement(@Nullable Hierarchy hierarchy, Supervisor supervisor, String obstacle) {
    this.obstacle = obstacle;
    this.hierarchy = hierarchy;
    this.supervisor = supervisor;
  }

  static Confinement choose(Config config, OwnCgroups own) {
    Supervisor plain = Supervisor.plain();
    String wanted = config.get(ContainerSettings.CGROUPS);
    boolean any = wanted.equals("auto");
    Path unified = any || wanted.equals("v2") ? own.folder(OwnCgroups.UNIFIED) : null;
    Hierarchy two = null;
    String obstacle = "";
    if (unified != null) {
      Delegation delegation = Delegation.around(unified);
      obstacle = delegation.claim(ProcessHandle.current().pid());
      two = probe("v2", delegation.tree());
    }
    if (two != null && (two.memory() || !any)) {
      return new Confinement(two, plain, obstacle);
    }
    Hierarchy one =
        any || wanted.equals("v1") ? probe("v1", own.folder("memory"), own.folder("cpu")) : null;
    if (one != null) {
      return new Confinement(one, plain, "");
    }
    if (!any && !wanted.equals("off")) {
      throw config.invalid(
          ContainerSettings.CGROUPS.key(),
          "is " + wanted + ", but the NodeManager cannot make such a cgroup below its own");
    }
    // A group that limits nothing holds no better than a subreaper, and is slower to join.
    Supervisor subreaper = plain.asSubreaper();
    return subreaper != null
        ? new Confinement(null, subreaper, obstacle)
        : new Confinement(two, plain, obstacle);
  }

  Supervisor supervisor() {
    return supervisor;
  }

  /** Names a group, without making it. Null if this node uses none. */
  @Nullable Cgroup cgroup(String name) {
    return hierarchy == null ? null : below(hierarchy.parents(), name);
  }

  String describe(MemoryRule rule) {
    String holder;
    if (hierarchy != null) {
      holder = "cgroup " + hierarchy.version() + " holds each container's processes";
    } else if (supervisor.isSubreaper()) {
      holder = "a subreaper holds each container's processes";
    } else {
      holder =
          "with no cgroup to write and no perl for a subreaper, a process escapes if it is"
              + " orphaned, leaves its session and clears its environment";
    }
    return holder
        + "; "
        + rule.describe(hierarchy != null && hierarchy.memory())
        + (hierarchy != null && hierarchy.cpu()
            ? "; the kernel shares out the CPU by vcores"
            : "; the CPU is not limited")
        + (obstacle.isEmpty() ? "" : "; cgroup v2 could set limits, but " + obstacle);
  }

  private static @Nullable Hierarchy probe(String version, @Nullable Path... candidates) {
    List<Path> parents = new ArrayList<>();
    for (Path parent : candidates) {
      if (parent != null
          && Files.isWritable(parent)
          && Files.isWritable(parent.resolve(Cgroup.PROCESSES))) {
        if (!parents.contains(parent)) {
          parents.add(parent);
        }
      } else if (parents.isEmpty()) {
        return null;
      }
    }
    Cgroup probe =
        below(parents, "probe-" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
    try {
      probe.create();
      return new Hierarchy(version, parents, probe.controlsMemory(), probe.controlsCpu());
    } catch (IOException e) {
      return null;
    } finally {
      probe.remove();
    }
  }

  private static Cgroup below(List<Path> parents, String name) {
    return new Cgroup(parents.stream().map(parent -> parent.resolve("heddle-" + name)).toList());
  }
}
