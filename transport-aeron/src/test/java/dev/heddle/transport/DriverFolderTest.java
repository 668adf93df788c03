package dev.heddle.transport;

import static dev.heddle.transport.Samples.KEYS;
import static dev.heddle.transport.Samples.NODE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.transport.Rig.Manager;
import dev.heddle.transport.Rig.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DriverFolderTest {
  @RegisterExtension final Rig rig = new Rig();

  /** A process with a hub, which lasts until its input is closed. */
  static final class Daemon {
    public static void main(String[] args) throws IOException {
      try (Hub hub = Hub.listen(Rig.ANY_PORT, KEYS)) {
        System.out.println(hub.address().getPort());
        System.in.read();
      }
    }

    private Daemon() {}
  }

  static List<Path> foldersOf(long pid) throws IOException {
    List<Path> found = new ArrayList<>();
    for (String parent : List.of("/dev/shm", System.getProperty("java.io.tmpdir"))) {
      if (Files.isDirectory(Path.of(parent))) {
        try (Stream<Path> files = Files.list(Path.of(parent))) {
          files
              .filter(file -> file.toString().contains("heddle-aeron-" + pid + "-"))
              .forEach(found::add);
        }
      }
    }
    return found;
  }

  @Test
  void closingLeavesNoFile() throws Exception {
    long pid = ProcessHandle.current().pid();
    Manager manager = rig.manager(new Recorder());
    Node node = rig.node(manager, NODE);
    Rig.until(() -> node.uplink().status().isConnected());
    DriverFolder.sweep();
    assertThat(foldersOf(pid)).hasSize(2);
    manager.loop().close();
    node.loop().close();
    assertThat(foldersOf(pid)).isEmpty();
    assertThatThrownBy(() -> manager.hub().poll(new Recorder())).hasMessage("it is closed");
  }

  @Test
  void aSweepTakesAKilledProcessFolderButNotALiveOne() throws Exception {
    Process daemon =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Daemon.class.getName())
            .start();
    rig.own(daemon::destroyForcibly);
    assertThat(daemon.inputReader().readLine()).containsOnlyDigits();
    DriverFolder.sweep();
    assertThat(foldersOf(daemon.pid())).hasSize(1);

    daemon.destroyForcibly().waitFor();
    Hub.inProcess(KEYS).close();
    assertThat(foldersOf(daemon.pid())).isEmpty();
  }

  @Test
  void aFolderWithNoLockIsLeftUntouchedUntilItIsOld() throws Exception {
    Path folder = Files.createTempDirectory("heddle-aeron-0-");
    DriverFolder.sweep();
    assertThat(folder).isEmptyDirectory();
    Files.setLastModifiedTime(folder, FileTime.fromMillis(0));
    DriverFolder.sweep();
    assertThat(folder).doesNotExist();
  }
}
