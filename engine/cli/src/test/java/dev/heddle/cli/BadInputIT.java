package dev.heddle.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Mistakes that need no running cluster. Each gets one line, and leaves nothing behind. */
class BadInputIT extends SandboxTestBase {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @Test
  void wrongCommandLines() {
    box.heddle().isRefused(2, "run, mr, app", "--help");
    box.heddle("app", "how").isRefused(2, "'how'", "list, status");
    box.heddle("run", "--quickly", "--", "true").isRefused(2, "--quickly", "heddle run --help");
    box.heddle("run").isRefused(2, "no command");
    box.heddle("run", "-n", "0", "true").isRefused(2, "-n", "100000");
    box.heddle("run", "--memory", "lots", "true").isRefused(2, "lots", "512m");
    List<String> notText = new ArrayList<>(List.of("sh", "-c", "\"$@\" $(printf '\\351')", "sh"));
    notText.addAll(box.heddleLine("run", "echo"));
    box.start(notText).isRefused(2, "not text");
    box.heddle("run", "--detach", "true").isRefused(2, "dev start");
    box.heddle("run", "--conf", "nowhere", "true").isRefused(2, "nowhere", "does not exist");
    box.heddle("app", "status", "\u001b[2J").isRefused(2, "application id", "\\u001b");
    box.heddle("dev", "stop", "nowhere").isRefused(2, "nowhere", "dev start");
  }

  @Test
  void aMissingCommandOrFile() {
    box.heddle("run", "--file", "absent.txt", "true").isRefused(2, "absent.txt", "no such file");
    assertThat(box.heddle("run", "no-such-program").exits(1).err())
        .contains("no-such-program", "not found", "127");
  }

  @Test
  void aJobThatTheOneOffClusterCannotRun() {
    box.heddle("run", "--memory", "1000t", "true").isRefused(2, "1048576000 MB", "the largest has");
    box.heddle("run", "--queue", "nowhere", "true").isRefused(2, "nowhere", "default");
  }

  @Test
  void anUnreachableResourceManager() throws IOException {
    // Bound but not listening: the port is this test's own, and refuses connections.
    try (Socket closed = new Socket()) {
      closed.bind(new InetSocketAddress(LOOPBACK, 0));
      String address = "127.0.0.1:" + closed.getLocalPort();
      Path conf = Files.createDirectory(box.folder.resolve("conf"));
      Files.writeString(
          conf.resolve("yarn-site.xml"),
          "<configuration><property><name>yarn.resourcemanager.webapp.address</name><value>"
              + address
              + "</value></property></configuration>");

      box.heddle("run", "--conf", "conf", "true").isRefused(1, "cannot reach", address);
      box.heddle("--conf", "conf", "app", "list").isRefused(1, "cannot reach", address);
    }
  }

  @Test
  void aBusyPort() throws IOException {
    try (ServerSocket tcp = new ServerSocket(0, 1, LOOPBACK);
        DatagramSocket udp = new DatagramSocket(0, LOOPBACK)) {
      String busy = "127.0.0.1:" + tcp.getLocalPort();
      String busyUdp = "127.0.0.1:" + udp.getLocalPort();
      String http = "-Dyarn.resourcemanager.webapp.address=";
      String aeron = "-Dyarn.resourcemanager.resource-tracker.address=";
      String relay = "-Dheddle.resourcemanager.relay.address=127.0.0.1:0";
      String state = "-Dhadoop.tmp.dir=" + box.folder.resolve("state");

      box.heddle("rm", http + busy, aeron + "127.0.0.1:0", relay, state)
          .isRefused(1, busy, "in use");
      box.heddle("rm", http + "127.0.0.1:0", aeron + busyUdp, relay, state)
          .isRefused(1, "port " + udp.getLocalPort(), "in use");
      box.heddle("nm", "-Dyarn.nodemanager.webapp.address=" + busy, aeron + busyUdp, state)
          .isRefused(1, busy, "in use");
      box.heddle("dev", "start", "cluster", http + busy).isRefused(1, "rm did not start", busy);
    }
  }

  @Test
  void devStartSparesAFolderThatIsNotItsOwn() throws IOException {
    Path file = Files.createDirectories(box.cluster.resolve("conf")).resolve("yarn-site.xml");
    Files.writeString(file, "mine");

    box.heddle("dev", "start", "cluster").isRefused(2, "would be overwritten");

    assertThat(file).hasContent("mine");
  }

  @Test
  void everyCommandHasHelpWithAnExample() {
    for (String command :
        List.of(
            "run",
            "mr",
            "mr wordcount",
            "mr stream",
            "mr teravalidate",
            "dev",
            "dev start",
            "dev stop",
            "rm",
            "nm",
            "app",
            "app list",
            "app status",
            "app wait",
            "app kill",
            "app logs",
            "node",
            "node list",
            "replay")) {
      assertThat(box.heddle((command + " --help").split(" ")).exits(0).out())
          .contains("Example:\n  heddle " + command);
    }
  }
}
