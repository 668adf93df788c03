package dev.heddle.nodemanager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.config.ConfigException;
import dev.heddle.config.ContainerSettings;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.RetryPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PolicingTest extends NodeFixture {
  /** Forked twice, in a session of its own, with no environment, and deaf to SIGTERM. */
  private static final String FUGITIVE =
      "(env -i setsid /bin/sh -c 'trap \"\" TERM; (/bin/sh -c \"$0\" &)' '%s' &); ";

  /** Starts programs without pause, with a heap that fills most of its container. */
  public static final class Forker {
    public static void main(String[] args) throws IOException, InterruptedException {
      for (int i = 0; i < 80; i++) {
        new ProcessBuilder("true").start().waitFor();
      }
    }

    private Forker() {}
  }

  /** A shell command that fills so many MB, and stays: dd blocks on a pipe that nobody reads. */
  static String hog(int megabytes) {
    return "dd if=/dev/zero bs=" + megabytes + "M count=1 2>/dev/null | sleep 300";
  }

  @BeforeEach
  void measureOften() {
    settings.put(ContainerSettings.MONITOR_INTERVAL.key(), "50");
    manager.heartbeatMillis = 50;
  }

  @ParameterizedTest
  @ValueSource(strings = {"off", "v1", "v2"})
  void aFugitiveIsCountedAndKilled(String cgroups) throws InterruptedException {
    startWith(cgroups);
    settingsAreSaid(cgroups);
    size = List.of(64L, 1L);
    ContainerId id =
        start(shell(FUGITIVE.formatted("echo $$; sleep 0.2; " + hog(100)) + "sleep 300"));
    List<Long> pids = pids(id, 1);
    ContainerStatus end = end(id);

    assertThat(end.exitStatus()).isEqualTo(ExitStatus.KILLED_EXCEEDED_PMEM);
    assertThat(end.diagnostics())
        .matches(
            "Container\\[pid=\\d+,containerID="
                + id
                + "] is running beyond physical memory limits. Current usage: [0-9.]+ MB of 64 MB"
                + " physical memory used; [0-9.]+ MB of 134.4 MB virtual memory used. Killing"
                + " container.\n.* MB: --memory \\d+m for heddle run.*");
    assertThat(pids).noneMatch(NodeFixture::isAlive);
    assertThat(cgroupsOf(id)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"off", "v1", "v2"})
  void aFugitiveEndsWithItsCommand(String cgroups) throws InterruptedException {
    startWith(cgroups);
    ContainerId id =
        start(
            shell(
                FUGITIVE.formatted("echo $$; exec sleep 300")
                    + "until [ -s $LOG_DIRS/stdout ]; do sleep 0.01; done; exit 6"));
    assertThat(end(id).exitStatus()).isEqualTo(6);
    assertThat(pids(id, 1)).noneMatch(NodeFixture::isAlive);
  }

  @Test
  void aKillByTheKernelIsExplainedAndIsNotRetried() throws InterruptedException {
    settings.put(ContainerSettings.MONITOR_INTERVAL.key(), "600000");
    startNode();
    assumeTrue(manager.status.policing().contains("by the kernel"), "no memory cgroup to write");
    size = List.of(32L, 1L);
    ContainerId id =
        start(
            LaunchContext.builder()
                .command("dd", "if=/dev/zero", "of=/dev/null", "bs=100M", "count=1")
                .retryPolicy(RetryPolicy.always(-1, Duration.ZERO))
                .build());
    assertThat(end(id).exitStatus()).isEqualTo(ExitStatus.KILLED_EXCEEDED_PMEM);
    assertThat(end(id).diagnostics())
        .contains("beyond physical memory limits. Current usage: 32 MB of 32 MB", "--memory 64m");
    assertThat(end(start(shell("kill -9 $$"))).exitStatus()).isEqualTo(137);
  }

  @Test
  void withTheChecksOffNothingIsKilled() throws InterruptedException {
    settings.put(ContainerSettings.PMEM_CHECK.key(), "false");
    settings.put(ContainerSettings.VMEM_RATIO.key(), "1");
    settings.put(ContainerSettings.VMEM_CHECK.key(), "false");
    startNode();
    size = List.of(16L, 1L);
    ContainerId id = start(shell(hog(100) + " & while :; do :; done"));
    await().until(() -> manager.memoryInUseMb >= 100 && manager.millicoresInUse > 0);
    caller().stop(List.of(id));
    assertThat(end(id).exitStatus()).isEqualTo(ExitStatus.KILLED_BY_APPMASTER);
    await().until(() -> manager.memoryInUseMb == 0);
  }

  @Test
  void aJvmThatForksIsNotKilled() throws InterruptedException {
    settings.put(ContainerSettings.MONITOR_INTERVAL.key(), "10");
    startWith("off");
    size = List.of(330L, 1L);
    for (String mechanism : List.of("FORK", "POSIX_SPAWN")) {
      output(
          LaunchContext.builder()
              .launcher("{{HEDDLE_JAVA}}", "-cp", "{{HEDDLE_CLASSPATH}}")
              .command(
                  "-Xms200m",
                  "-Xmx200m",
                  "-XX:+AlwaysPreTouch",
                  "-XX:+UseSerialGC",
                  "-XX:TieredStopAtLevel=1",
                  "-Djdk.lang.Process.launchMechanism=" + mechanism,
                  Forker.class.getName())
              .build());
    }
  }

  @Test
  void pagesThatForkedWorkersShareCountOnce() throws InterruptedException {
    startWith("off");
    size = List.of(150L, 1L);
    output(
        LaunchContext.of(
            "perl", "-e", "vec($big, 80e6, 8) = 1; fork; fork; sleep 3; 1 while wait > 0"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"off", "v1", "v2"})
  void aResizeChangesTheLiveLimit(String cgroups) throws InterruptedException, IOException {
    startWith(cgroups);
    size = List.of(32L, 1L);
    ContainerId id = start(shell("echo $$; " + gate("grown") + hog(100)));
    pids(id, 1);
    manager.resize(id, 256, 3);
    await().until(() -> manager.resizes.get() == 1);
    for (Path cgroup : cgroupsOf(id)) {
      if (Files.exists(cgroup.resolve("cpu.shares"))) {
        assertThat(cgroup.resolve("cpu.shares")).hasContent("3072");
      }
    }
    Files.createFile(folder.resolve("grown"));
    await().until(() -> manager.memoryInUseMb >= 100);
    assertThat(manager.finished).isEmpty();

    manager.resize(id, 48, 1);
    assertThat(end(id).exitStatus()).isEqualTo(ExitStatus.KILLED_EXCEEDED_PMEM);
    assertThat(end(id).diagnostics()).contains(" of 48 MB physical");
  }

  @Test
  void strictUsageCapsTheCpu() throws InterruptedException {
    settings.put(ContainerSettings.STRICT_CPU.key(), "true");
    settings.put(
        "yarn.nodemanager.resource.cpu-vcores",
        Integer.toString(4 * Runtime.getRuntime().availableProcessors()));
    startWith("v1");
    assumeTrue(manager.status.policing().contains("shares out the CPU"), "no CPU cgroup to write");
    ContainerId id = start(shell("echo $$; exec sleep 300"));
    pids(id, 1);
    assertThat(cgroupsOf(id))
        .anyMatch(cgroup -> Cgroup.number(cgroup.resolve("cpu.cfs_quota_us"), "", 0) == 25_000);
  }

  @Test
  void gpusAreHandedOutByIndex() throws InterruptedException {
    settings.putAll(
        Map.of(
            "yarn.resource-types",
            "gpu",
            "yarn.nodemanager.resource-type.gpu",
            "3",
            ContainerSettings.GPU_DEVICES.key(),
            "1:1, 2:2, 5:7"));
    startNode();
    LaunchContext show =
        shell("echo \"<${CUDA_VISIBLE_DEVICES-unset}>\"").toBuilder()
            .environment("CUDA_VISIBLE_DEVICES", "0")
            .build();
    assertThat(output(show)).isEqualTo("<>\n");
    size = List.of(64L, 1L, 2L);
    ContainerId holder = start(LaunchContext.of("sleep", "300"));
    refused(Kind.UNAVAILABLE, "only 1 are free", () -> start(show));
    size = List.of(64L, 1L, 1L);
    assertThat(output(show)).isEqualTo("<5>\n");
    caller().stop(List.of(holder));
    end(holder);
    size = List.of(64L, 1L, 3L);
    assertThat(output(show)).isEqualTo("<1,2,5>\n");
  }

  @Test
  void sizesReadAsHadoopsDo() {
    assertThat(Stream.of(0L, 1L << 30, 3000L << 20, 6300L << 20, 329_882_000L, (1L << 30) - 1))
        .map(MemoryRule::size)
        .containsExactly("0B", "1 GB", "2.9 GB", "6.2 GB", "314.6 MB", "1.0 GB");
  }

  @Test
  void nothingIsLeftOfAFewContainers() throws InterruptedException {
    churn("auto", 30);
  }

  @ParameterizedTest
  @ValueSource(strings = {"off", "v1", "v2"})
  @Tag("slow")
  void nothingIsLeftOf500Containers(String cgroups) throws InterruptedException {
    churn(cgroups, 500);
  }

  private void churn(String cgroups, int count) throws InterruptedException {
    startWith(cgroups);
    output(LaunchContext.of("true"));
    List<String> before = descriptors();
    List<ContainerId> ids = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String daemon = i % 2 == 0 ? FUGITIVE.formatted("exec sleep 300") : "";
      ids.add(start(shell(daemon + (i % 3 == 0 ? "sleep 300" : "touch file"))));
      if (i % 3 == 0) {
        caller().stop(List.of(ids.get(i)));
      }
      end(ids.get(Math.max(0, i - 20)));
    }
    ids.forEach(id -> assertThat(end(id).exitStatus()).isIn(0, ExitStatus.KILLED_BY_APPMASTER));

    // Nothing changes its folder, so that is how a process shows whose it is.
    assertThat(FileTrees.names(Path.of("/proc")))
        .noneMatch(pid -> link(Path.of("/proc", pid, "cwd")).startsWith(folder.toString()));
    assertThat(ProcessHandle.current().children()).isEmpty();
    ids.forEach(id -> assertThat(cgroupsOf(id)).isEmpty());
    manager.finish(APP);
    await().until(() -> workingFiles().isEmpty());
    await().untilAsserted(() -> assertThat(descriptors()).hasSizeLessThanOrEqualTo(before.size()));
  }

  /** Besides the sockets of the test's own calls, and jars that are opened as classes load. */
  private static List<String> descriptors() {
    return FileTrees.names(Path.of("/proc/self/fd")).stream()
        .map(name -> link(Path.of("/proc/self/fd", name)))
        .filter(target -> !target.matches("|socket:.*|.*\\.jar"))
        .toList();
  }

  private static String link(Path path) {
    try {
      return Files.readSymbolicLink(path).toString();
    } catch (IOException e) {
      return "";
    }
  }

  private static List<Path> cgroupsOf(ContainerId id) {
    OwnCgroups own = OwnCgroups.read();
    return Stream.of("memory", "cpu", OwnCgroups.UNIFIED)
        .flatMap(controller -> Stream.ofNullable(own.folder(controller)))
        .flatMap(parent -> FileTrees.names(parent).stream().map(parent::resolve))
        .filter(path -> path.getFileName().toString().startsWith("heddle-" + id))
        .toList();
  }

  private void settingsAreSaid(String cgroups) {
    assertThat(manager.status.policing())
        .contains(cgroups.equals("off") ? "a subreaper holds" : "cgroup " + cgroups + " holds")
        .containsPattern(cgroups.equals("v1") ? "by the kernel" : "by the kernel|by polling /proc");
  }

  private void startWith(String cgroups) throws InterruptedException {
    settings.put(ContainerSettings.CGROUPS.key(), cgroups);
    try {
      startNode();
    } catch (ConfigException e) {
      Assumptions.abort(e.getMessage());
    }
    assumeTrue(!manager.status.policing().contains("escapes"), "needs perl, or a cgroup to write");
  }
}
