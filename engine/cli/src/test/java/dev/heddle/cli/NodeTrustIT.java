package dev.heddle.cli;

import static dev.heddle.cli.Sandbox.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.cli.Sandbox.Command;
import dev.heddle.client.ClusterClient;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.NodeState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a node does about greedy tasks, full disks and its own death, as users see it. */
class NodeTrustIT extends SandboxTestBase {
  private static final String MEASURE_OFTEN =
      "-Dyarn.nodemanager.container-monitor.interval-ms=100";
  private static final String RATIO = "yarn.nodemanager.vmem-pmem-ratio";
  private static final String DISKS = "yarn.nodemanager.disk-health-checker.";

  /** A child of the shell maps so many MB and touches none: dd waits for input that never comes. */
  private static String mapper(int megabytes, int seconds) {
    return "sleep " + seconds + " | dd of=/dev/null count=1 bs=" + megabytes + "M 2>/dev/null";
  }

  @Test
  @Tag("slow")
  void aTaskOverItsVirtualMemoryIsKilledInHadoopsWords() {
    box.startCluster(
        MEASURE_OFTEN,
        "-Dyarn.nodemanager.vmem-check-enabled=true",
        "-Dyarn.nodemanager.resource.memory-mb=100000",
        "-Dyarn.scheduler.maximum-allocation-mb=10000",
        "-Dyarn.scheduler.minimum-allocation-mb=3000");

    // In three parts, since the kernel refuses one mapping that is larger than the machine.
    String script = String.join(" & ", mapper(2960, 60), mapper(2960, 60), mapper(2960, 60));
    Command run = box.onCluster("run", "--memory", "2000m", "sh", "-c", script).exits(1);

    assertThat(run.err())
        .contains("status -103")
        .containsPattern(
            "Container\\[pid=\\d+,containerID=container_[e0-9_]+] is running beyond virtual memory"
                + " limits. Current usage: [0-9.]+ MB of 2.9 GB physical memory used; 8.7 GB of 6.2"
                + " GB virtual memory used. Killing container.\n.*"
                + RATIO);
    box.stopCluster();
  }

  @Test
  @Tag("slow")
  void theSuggestedRatioSuffices() {
    box.startCluster(MEASURE_OFTEN, "-D" + RATIO + "=2.1");
    String[] job = {"run", "--memory", "1024m", "sh", "-c", mapper(2867, 2)};
    String said = box.onCluster(job).exits(1).err();
    assertThat(said).contains("2.8 GB of 2.1 GB virtual memory used. Killing container.\n");
    Matcher hint = Pattern.compile("set " + RATIO + " to ([0-9.]+),").matcher(said);
    assertThat(hint.find()).isTrue();
    box.stopCluster();

    box.startCluster("-D" + RATIO + "=" + hint.group(1));
    box.onCluster(job).exits(0);
    box.stopCluster();
  }

  @Test
  void aTaskOverTheDefaultSizeIsToldWhatToAskFor() {
    Command run =
        box.heddle("run", "sh", "-c", "dd if=/dev/zero bs=600M count=1 | sleep 60").exits(1);
    assertThat(run.err())
        .contains("status -104", "beyond physical memory limits", "MB of 512 MB physical")
        .containsPattern("--memory \\d+m");
  }

  @Test
  void aJobOutlivesItsOnlyNodeManagerAndNoTaskRunsTwice() throws IOException {
    box.startCluster(
        "-Dyarn.nodemanager.resource.cpu-vcores=4",
        "-Dyarn.nm.liveness-monitor.expiry-interval-ms=600000");
    Path runs = Files.createFile(box.folder.resolve("runs"));
    String script =
        "echo $HEDDLE_TASK_INDEX >>\"$0/runs\"; gate=$((HEDDLE_TASK_INDEX % 2));"
            + " until [ -e \"$0/gate$gate\" ]; do sleep 0.1; done; echo $HEDDLE_TASK_INDEX";
    Command run = box.onCluster("run", "-n", "6", "sh", "-c", script, box.folder.toString());
    soon().until(() -> Files.readAllLines(runs).size() == 4);

    box.killDaemon("nm-1");
    Files.createFile(box.folder.resolve("gate0"));
    box.startCluster();
    Files.createFile(box.folder.resolve("gate1"));

    assertThat(run.exits(0).lines()).containsExactlyInAnyOrder("0", "1", "2", "3", "4", "5");
    assertThat(Files.readAllLines(runs)).hasSize(6).doesNotHaveDuplicates();
    assertThat(run.err()).doesNotContain("attempt 2");
    box.stopCluster();
  }

  @Test
  @Tag("slow")
  void aFullOrReadOnlyDiskIsNamedAndTheNodeReturnsByItself() throws IOException {
    Path disk = Files.createDirectory(box.folder.resolve("disk"));
    List<String> onSmallDisk =
        new ArrayList<>(
            List.of(
                "unshare",
                "--mount",
                "sh",
                "-c",
                "mount -t tmpfs -o size=10m small \"$0\" && head -c 9900K /dev/zero >\"$0/junk\""
                    + " && exec \"$@\"",
                disk.toString()));
    List<String> trial = new ArrayList<>(onSmallDisk);
    trial.add("true");
    assumeTrue(box.start(trial).end().process().exitValue() == 0, "needs root, to mount a disk");
    onSmallDisk.addAll(
        box.heddleLine(
            "dev",
            "start",
            box.cluster.toString(),
            "-Dyarn.nodemanager.local-dirs=" + box.folder + "/state," + disk,
            "-D" + DISKS + "min-healthy-disks=1",
            "-D" + DISKS + "interval-ms=100",
            "-D" + DISKS + "max-disk-utilization-percentage=100"));
    String key = DISKS + "max-disk-utilization-per-disk-percentage";
    String[] reason = {disk + "/nm-1 is 96.7% full", "bytes free", "threshold of 90%", key};
    assertThat(box.start(onSmallDisk).exits(0).err()).contains(reason);

    Command check = box.heddle("config", "check", box.conf);
    String id = box.onCluster("run", "--detach", "true").exits(0).out().strip();
    Command status = box.onCluster("node", "status", node().id().toString());
    assertThat(box.onCluster("app", "why", id).exits(0).out()).contains(reason);
    assertThat(status.exits(0).out()).contains("UNHEALTHY", "Clock skew").contains(reason);
    assertThat(check.end().out() + check.err()).contains(key);

    String inside = Long.toString(box.pid("nm-1"));
    Files.delete(Path.of("/proc", inside, "root" + disk, "junk"));
    box.onCluster("app", "wait", id).exits(0);

    for (String mode : List.of("ro", "rw")) {
      box.start(List.of("nsenter", "-m", "-t", inside, "mount", "-o", "remount," + mode, "" + disk))
          .exits(0);
      soon().until(() -> node().healthReport().contains("cannot be written") == mode.equals("ro"));
    }
    soon().until(() -> node().state() == NodeState.RUNNING);
    box.stopCluster();
  }

  private NodeReport node() {
    return ClusterClient.of(Path.of(box.conf)).nodes().get(0);
  }
}
