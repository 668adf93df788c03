package dev.heddle.bench.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

class ChaosTest {
  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  @Test
  void nothingIsLostUnderAFewFaults() throws Exception {
    assertNothingIsLost(1, 3);
  }

  @Test
  @Tag("slow")
  void nothingIsLostUnderEveryKindOfFault() throws Exception {
    assertNothingIsLost(2, 21);
  }

  @Test
  void theHistoryShowsADoubleStartAnOvercommitAndALeak() throws Exception {
    Path file = Files.createFile(folder.resolve("history"));
    Process first = task(file, "a", "600");
    try {
      await()
          .until(
              () ->
                  first
                      .children()
                      .anyMatch(child -> child.info().command().orElse("").endsWith("sleep")));
      assertThat(History.read(file)).isEqualTo(new History(1, 0, 0));
      task(file, "a", "0").waitFor();
      assertThat(History.read(file)).isEqualTo(new History(2, 1, 1));
      assertThat(History.containerProcesses()).contains(first.toHandle());
    } finally {
      first.descendants().forEach(ProcessHandle::destroy);
      first.waitFor();
    }
  }

  private static Process task(Path file, String id, String seconds) throws IOException {
    ProcessBuilder task =
        new ProcessBuilder("sh", "-c", History.TASK, file.toString(), "1", seconds);
    task.environment().putAll(Map.of("CONTAINER_ID", id, "NM_HOST", "host"));
    return task.start();
  }

  private void assertNothingIsLost(long seed, int faults) throws Exception {
    Path jar = Path.of(System.getProperty("heddle.root"), "engine/cli/target/heddle.jar");
    assumeTrue(Files.exists(jar), "the heddle command has not been packaged");
    String check =
        "ip link add name one type veth peer name two && tc qdisc add dev one clsact && tc filter add dev one ingress bpf direct-action bytecode '1,6 0 0 2'";
    assumeTrue(
        new ProcessBuilder(ChaosSuite.isolated("sh", "-c", check)).start().waitFor() == 0,
        "namespaces with packet filters cannot be made here; that takes iproute2, and root or user namespaces");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();

    Map<String, Double> figures =
        ChaosSuite.run(
            List.of(java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", jar.toString()),
            folder,
            seed,
            faults);

    assertThat(figures)
        .containsAllEntriesOf(
            Map.of(
                "faults",
                (double) faults,
                "lostApplications",
                0.0,
                "doubleStarts",
                0.0,
                "overcommits",
                0.0,
                "leakedProcesses",
                0.0));
    assertThat(figures.get("containerStarts")).isGreaterThan(24);
  }
}
