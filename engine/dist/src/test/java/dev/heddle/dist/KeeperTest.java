package dev.heddle.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The main process of heddle-nm.service, with a script for its daemon. */
class KeeperTest {
  private static final String KEEP =
      "exec env --default-signal "
          + Terminal.quote(Release.ROOT.resolve("engine/dist/systemd/keep-nodemanager"))
          + " ./daemon";

  @TempDir Path folder;
  private Terminal terminal;
  private Process keeper;

  @BeforeEach
  void writeDaemon() throws IOException {
    terminal = new Terminal(folder);
    Terminal.writeProgram(
        folder.resolve("daemon"),
        """
        [[ -e broken ]] && { echo >>refusals; exit 2; }
        trap 'echo stopped in order >stopped; exit 143' TERM
        trap -p INT QUIT >ignored
        echo $$ >>starts
        while :; do sleep 0.05; done
        """);
  }

  @AfterEach
  void endKeeper() {
    if (keeper != null) {
      List<ProcessHandle> daemons = keeper.descendants().toList();
      keeper.destroyForcibly();
      daemons.forEach(ProcessHandle::destroyForcibly);
    }
  }

  @Test
  void replacesTheDaemonWithoutAskingItToStopAndOutlastsBadSettings() throws Exception {
    keeper = terminal.builder(KEEP).start();
    awaitLines("starts", 1);
    assertThat(folder.resolve("ignored")).isEmptyFile();

    terminal.run("kill -HUP " + keeper.pid()).succeeded();
    List<String> daemons = awaitLines("starts", 2);
    assertThat(ProcessHandle.of(Long.parseLong(daemons.get(0)))).isEmpty();

    terminal.run("touch broken; kill -KILL " + daemons.get(1)).succeeded();
    awaitLines("refusals", 1);
    Files.delete(folder.resolve("broken"));
    awaitLines("starts", 3);
    assertThat(folder.resolve("stopped")).doesNotExist();

    stop();
    assertThat(folder.resolve("stopped")).hasContent("stopped in order");
  }

  @Test
  void failsIfTheFirstDaemonRefusesToStart() {
    assertThat(terminal.run("touch broken; " + KEEP).status()).isEqualTo(2);
  }

  @Test
  void leavesTheCgroupThatItWasGivenFreeToBeDivided() throws Exception {
    Terminal.Result made =
        terminal.run(
            """
            mount=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/self/mounts)
            unit=${mount:?}$(sed -n 's/^0:://p' /proc/self/cgroup)/heddle-keeper-$$
            mkdir "$unit"
            echo "$unit"
            """);
    assumeTrue(made.status() == 0, "cannot make a version 2 cgroup: " + made.err());
    Path unit = Path.of(made.out().strip());
    Path leaf = unit.resolve("heddle-nodemanager");
    try {
      keeper = terminal.builder("echo $$ >" + unit + "/cgroup.procs; " + KEEP).start();
      String daemon = awaitLines("starts", 1).get(0);
      assertThat(Files.readAllLines(unit.resolve("cgroup.procs"))).isEmpty();
      assertThat(Files.readAllLines(leaf.resolve("cgroup.procs")))
          .contains(daemon, Long.toString(keeper.pid()));
      stop();
    } finally {
      endKeeper();
      await()
          .ignoreExceptions()
          .until(() -> !Files.deleteIfExists(leaf) && Files.deleteIfExists(unit));
    }
  }

  private void stop() throws InterruptedException {
    terminal.run("kill -TERM " + keeper.pid()).succeeded();
    assertThat(keeper.waitFor(1, TimeUnit.MINUTES)).isTrue();
    assertThat(keeper.exitValue()).isZero();
  }

  private List<String> awaitLines(String file, int count) {
    return await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(() -> Files.readAllLines(folder.resolve(file)), lines -> lines.size() >= count);
  }
}
