package dev.heddle.nodemanager;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against plain files, since one machine has only one version of each controller. */
class CgroupTest {
  @TempDir Path mount;

  @Test
  void versionTwosLimitIsTheTightestAboveTheNode() throws IOException {
    Path own = group("a b/slice/nm", "memory.max", "max");
    group("a b/slice", "memory.max", "1073741824");
    group("a b", "memory.max", "2147483648");
    OwnCgroups cgroups =
        new OwnCgroups(
            List.of("0::/slice/nm"),
            List.of("30 23 0:26 / " + mount + "/a\\040b rw shared:4 - cgroup2 cgroup2 rw"));
    assertThat(cgroups.folder(OwnCgroups.UNIFIED)).isEqualTo(own);
    assertThat(cgroups.memoryLimit()).isEqualTo(1 << 30);
    group("a b/slice/nm", "cpu.max", "max 100000\n");
    group("a b/slice", "cpu.max", "50000 100000\n");
    assertThat(NodeCapacity.hardware(cgroups).vcores()).isEqualTo(1);
  }

  @Test
  void aDelegatedGroupGetsItsControllersOnlyIfTheNodeIsAloneInIt() throws IOException {
    Path leaf = group("unit/" + Delegation.LEAF, Cgroup.PROCESSES, "");
    Path unit = group("unit", "cgroup.type", "domain\n");
    Path enabled = Files.createFile(unit.resolve("cgroup.subtree_control"));
    Files.writeString(unit.resolve("cgroup.controllers"), "cpu io memory pids\n");
    Files.writeString(unit.resolve(Cgroup.PROCESSES), "1\n42\n");
    assertThat(Delegation.around(unit).claim(42)).contains("shares the cgroup " + unit);
    assertThat(leaf.resolve(Cgroup.PROCESSES)).isEmptyFile();
    assertThat(enabled).isEmptyFile();

    Files.writeString(unit.resolve(Cgroup.PROCESSES), "42\n");
    assertThat(Delegation.around(unit).claim(42)).isEmpty();
    assertThat(leaf.resolve(Cgroup.PROCESSES)).hasContent("42");
    assertThat(enabled).hasContent("+memory +cpu");

    // As after a start in the leaf itself.
    Files.writeString(unit.resolve(Cgroup.PROCESSES), "");
    Files.writeString(enabled, "cpu\n");
    assertThat(Delegation.around(leaf).claim(43)).isEmpty();
    assertThat(leaf.resolve(Cgroup.PROCESSES)).hasContent("42");
    assertThat(enabled).hasContent("+memory");
  }

  @Test
  void versionOneIsFoundInAContainersMounts() throws IOException {
    group("memory", "memory.stat", "cache 1\nhierarchical_memory_limit 268435456\n");
    OwnCgroups cgroups =
        new OwnCgroups(
            List.of("4:memory:/docker/x", "3:cpu,cpuacct:/docker/x/y", "2:pids:/elsewhere"),
            List.of(
                "1 0 0:1 /docker/x " + mount + "/memory ro - cgroup cgroup rw,memory",
                "2 0 0:2 /docker/x " + mount + "/cpu ro - cgroup cgroup rw,cpu,cpuacct",
                "3 0 0:3 /docker/x " + mount + "/pids ro - cgroup cgroup rw,pids"));
    assertThat(cgroups.folder("cpu")).isEqualTo(mount.resolve("cpu/y"));
    assertThat(cgroups.folder("pids")).isNull();
    assertThat(NodeCapacity.hardware(cgroups).memoryMb()).isEqualTo(256);
  }

  @Test
  void versionTwosControlsAreWrittenAndItsKillsRead() throws IOException {
    for (String control : List.of("memory.max", "memory.swap.max", "cpu.weight", "cpu.max")) {
      group("c", control, "max 100000 and more");
    }
    Path folder = group("c", "memory.events", "max 0\noom 0\noom_kill 1\n");
    Cgroup cgroup = new Cgroup(List.of(folder));
    cgroup.limitMemory(1 << 20);
    cgroup.weighCpu(3);
    cgroup.capCpu(1.5);
    assertThat(folder.resolve("memory.max")).hasContent("1048576");
    assertThat(folder.resolve("memory.swap.max")).hasContent("0");
    assertThat(folder.resolve("cpu.weight")).hasContent("300");
    assertThat(folder.resolve("cpu.max")).hasContent("150000 100000");
    assertThat(cgroup.wasOutOfMemory(1 << 20)).as("the machine's own shortage").isFalse();
    group("c", "memory.events", "max 9\noom 1\noom_kill 1\n");
    assertThat(cgroup.wasOutOfMemory(1 << 20)).isTrue();
  }

  private Path group(String name, String control, String content) throws IOException {
    Path folder = Files.createDirectories(mount.resolve(name));
    Files.writeString(folder.resolve(Cgroup.PROCESSES), "");
    Files.writeString(folder.resolve(control), content);
    return folder;
  }
}
