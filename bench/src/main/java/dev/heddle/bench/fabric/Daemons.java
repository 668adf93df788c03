package dev.heddle.bench.fabric;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.HaSettings;
import dev.heddle.config.PlacementSettings;
import dev.heddle.config.RelaySettings;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A real ResourceManager and a real relay, as processes on loopback ports. */
public final class Daemons implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  /** The launcher may have to build. */
  private static final long START_SECONDS = 600;

  private final List<String> heddle;
  private final Path folder;
  private final List<Process> processes = new CopyOnWriteArrayList<>();
  private final Thread cleaner = new Thread(this::stop);

  /**
   * Starts nothing yet.
   *
   * @param heddle the command that runs Heddle
   * @param folder an empty one, for settings, state and logs
   */
  public Daemons(List<String> heddle, Path folder) {
    this.heddle = heddle;
    this.folder = folder.toAbsolutePath();
    Runtime.getRuntime().addShutdownHook(cleaner);
  }

  /**
   * Writes the settings of a cluster with a secret, racks and equal queues. All else is as shipped.
   *
   * @return their folder
   */
  public Path configure(Fleet fleet) throws IOException {
    return configure(fleet, Map.of());
  }

  /** The same, with more settings. */
  public Path configure(Fleet fleet, Map<String, String> more) throws IOException {
    Path conf = Files.createDirectories(folder.resolve("conf"));
    Path secret = Files.writeString(conf.resolve("secret"), UUID.randomUUID().toString());
    Files.setPosixFilePermissions(secret, PosixFilePermissions.fromString("rw-------"));
    Path racks =
        Files.write(
            conf.resolve("racks"),
            IntStream.range(0, fleet.nodes())
                .mapToObj(node -> Fleet.host(node) + " /rack" + node / Fleet.NODES_PER_RACK)
                .toList());
    Map<String, String> site =
        new TreeMap<>(
            Map.of(
                "hadoop.tmp.dir",
                folder.resolve("tmp").toString(),
                HaSettings.STATE_DIR.key(),
                folder.resolve("state").toString(),
                ClusterSettings.SECRET_FILE.key(),
                secret.toString(),
                PlacementSettings.TOPOLOGY_TABLE.key(),
                racks.toString(),
                ClusterSettings.RM_HTTP_ADDRESS.key(),
                freeAddress(),
                ClusterSettings.RM_AERON_ADDRESS.key(),
                freeAddress(),
                ClusterSettings.RM_RELAY_ADDRESS.key(),
                freeAddress()));
    site.putAll(more);
    writeXml(conf.resolve("yarn-site.xml"), site);

    String root = "yarn.scheduler.capacity.root.";
    Map<String, String> queues = new TreeMap<>();
    queues.put(root + "queues", String.join(",", fleet.queues()));
    queues.put("yarn.scheduler.capacity.maximum-applications", "1000000");
    for (String queue : fleet.queues()) {
      queues.put(root + queue + ".capacity", "1w");
      queues.put(root + queue + ".user-limit-factor", "-1");
    }
    writeXml(conf.resolve("capacity-scheduler.xml"), queues);
    return conf;
  }

  /** Returns once it serves. */
  public Process startManager(Path conf) throws IOException, InterruptedException {
    Process manager = start("rm", conf);
    Target target = new Target(conf);
    await(manager, "rm", target::httpAddress);
    return manager;
  }

  /** Returns the address at which it takes nodes. */
  public InetSocketAddress startRelay(Path conf) throws IOException, InterruptedException {
    String address = freeAddress();
    Process relay =
        start(
            "relay",
            conf,
            "-D" + RelaySettings.ADDRESS.key() + "=" + address,
            "-D" + RelaySettings.HTTP_ADDRESS.key() + "=" + freeAddress());
    InetSocketAddress bound =
        Config.defaults()
            .with(Map.of(RelaySettings.ADDRESS.key(), address))
            .get(RelaySettings.ADDRESS)
            .resolve();
    await(relay, "relay", () -> new Socket(LOOPBACK, bound.getPort()).close());
    return bound;
  }

  @Override
  public void close() {
    stop();
    Runtime.getRuntime().removeShutdownHook(cleaner);
  }

  Process start(String daemon, Path conf, String... options) throws IOException {
    List<String> command = new ArrayList<>(heddle);
    command.addAll(List.of(daemon, "--conf", conf.toAbsolutePath().toString()));
    command.addAll(List.of(options));
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(log(daemon).toFile()))
            .start();
    processes.add(process);
    return process;
  }

  private interface Probe {
    void run() throws IOException;
  }

  private void await(Process process, String daemon, Probe probe) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(START_SECONDS);
    while (true) {
      try {
        probe.run();
        return;
      } catch (IOException | IllegalStateException notYet) {
        if (process.waitFor(100, TimeUnit.MILLISECONDS) || System.nanoTime() - deadline > 0) {
          throw new IllegalStateException(
              "heddle " + daemon + " did not start; see " + log(daemon));
        }
      }
    }
  }

  private Path log(String daemon) {
    return folder.resolve(daemon + ".log");
  }

  private void stop() {
    processes.forEach(Process::destroy);
    for (Process process : processes) {
      process.onExit().completeOnTimeout(process, 20, TimeUnit.SECONDS).join().destroyForcibly();
    }
  }

  private static String freeAddress() throws IOException {
    try (ServerSocket tcp = new ServerSocket(0, 1, LOOPBACK);
        DatagramSocket udp = new DatagramSocket(tcp.getLocalPort(), LOOPBACK)) {
      return "127.0.0.1:" + udp.getLocalPort();
    }
  }

  private static void writeXml(Path file, Map<String, String> settings) throws IOException {
    Files.writeString(
        file,
        settings.entrySet().stream()
            .map(
                setting ->
                    "<property><name>%s</name><value><![CDATA[%s]]></value></property>\n"
                        .formatted(setting.getKey(), setting.getValue()))
            .collect(Collectors.joining("", "<configuration>\n", "</configuration>\n")));
  }
}
