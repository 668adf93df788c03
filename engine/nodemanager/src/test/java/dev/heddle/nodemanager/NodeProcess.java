package dev.heddle.nodemanager;

import static org.awaitility.Awaitility.await;

import dev.heddle.config.Config;
import dev.heddle.protocol.NodeId;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;

/** A NodeManager in a process of its own, which ends with its standard input. */
public final class NodeProcess {
  private NodeProcess() {}

  public static void main(String[] args) throws IOException {
    try (NodeManager node =
        NodeManager.start(
            Config.load(Path.of(args[0]), Map.of()), NodeFixture.KEYS, Clock.systemUTC())) {
      System.out.println(node.id());
      System.in.transferTo(OutputStream.nullOutputStream());
    }
  }

  /** Starts the fixture's node, through a wrapper that ends by running its arguments. */
  static Process start(NodeFixture fixture, List<String> wrapper) throws IOException {
    Path conf = fixture.folder.resolve("conf");
    fixture.config().writeTo(conf);
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
            "--add-opens=java.base/java.util.zip=ALL-UNNAMED",
            "-Dsun.misc.unsafe.memory.access=allow",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            NodeProcess.class.getName(),
            conf.toString());
    builder.command().addAll(0, wrapper);
    builder.environment().put("LC_ALL", "C");
    int registrations = fixture.manager.registrations.size();
    Process daemon = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    fixture.nodeId = NodeId.parse(daemon.inputReader(StandardCharsets.UTF_8).readLine());
    await().until(() -> fixture.manager.registrations.size() > registrations);
    return daemon;
  }
}
