package dev.heddle.bench.jobs;

import dev.heddle.config.Config;
import dev.heddle.spi.PluginSettings;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/**
 * One node under real daemons on loopback, Hadoop's or Heddle's, on which stock clients run over
 * the local file system. Unless the settings say otherwise, the node has 8 GB and 8 vcores.
 */
public final class StockCluster implements AutoCloseable {
  private static final String MANAGER = "yarn.resourcemanager.";
  private static final String WEB = MANAGER + "webapp.address";
  private static final List<String> CLIENT_ADDRESSES =
      List.of(MANAGER + "address", MANAGER + "scheduler.address", WEB);
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private final Path folder = Files.createTempDirectory("heddle-bench-");
  private final Map<String, String> settings = new LinkedHashMap<>();
  private final List<Process> daemons = new CopyOnWriteArrayList<>();

  private StockCluster(Map<String, String> given) throws IOException {
    settings.put("yarn.nodemanager.resource.memory-mb", "8192");
    settings.put("yarn.nodemanager.resource.cpu-vcores", "8");
    settings.put("yarn.scheduler.minimum-allocation-mb", "1024");
    settings.put("yarn.nodemanager.disk-health-checker.enable", "false");
    settings.put("yarn.log-aggregation-enable", "false");
    settings.putAll(given);
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  /** Hadoop's ResourceManager and NodeManager, with its capacity scheduler and its shuffle. */
  public static StockCluster hadoop(Map<String, String> settings)
      throws IOException, InterruptedException {
    StockCluster cluster = new StockCluster(settings);
    cluster.startHadoop();
    return cluster.ready();
  }

  /** {@code heddle dev start --hadoop}. */
  public static StockCluster heddle(Map<String, String> settings)
      throws IOException, InterruptedException {
    StockCluster cluster = new StockCluster(settings);
    List<String> command = new ArrayList<>(List.of("dev", "start", "cluster", "--hadoop"));
    cluster.settings.forEach((key, value) -> command.addAll(List.of("-D", key + "=" + value)));
    cluster.launcher(command);
    return cluster.ready();
  }

  /** A place for input and output, which goes with the cluster. */
  public Path folder() {
    return folder;
  }

  /** The daemons' settings. */
  public Path conf() {
    return folder.resolve("cluster/conf");
  }

  /** Runs a program of Hadoop's examples jar, and returns what it printed. It must succeed. */
  public String example(String program, String... arguments)
      throws IOException, InterruptedException {
    return client(
        List.of(
            "org.apache.hadoop.util.RunJar",
            Programs.jar("hadoop-mapreduce-examples"),
            program,
            // This stops the client from dialling Hadoop's default address.
            "-Dmapreduce.jobhistory.address="),
        arguments);
  }

  /** Likewise for DistributedShell. */
  public String shell(String... arguments) throws IOException, InterruptedException {
    return client(
        List.of(
            "org.apache.hadoop.yarn.applications.distributedshell.Client",
            "--jar",
            Programs.jar("hadoop-yarn-applications-distributedshell")),
        arguments);
  }

  /** Likewise for {@code ./heddle}, which needs {@code --conf} among the arguments. */
  public String launcher(List<String> arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(Programs.ROOT.resolve("heddle").toString()));
    command.addAll(arguments);
    return Programs.run(command, folder.resolve("client.log"));
  }

  /** Waits until the node is there and empty. MapReduce's master outlasts its client. */
  public void awaitIdle() throws IOException, InterruptedException {
    URI metrics = URI.create("http://" + setting(WEB) + "/ws/v1/cluster/metrics?user.name=bench");
    String answer = "";
    for (long start = System.nanoTime(); System.nanoTime() - start < PATIENCE.toNanos(); ) {
      if (!daemons.stream().allMatch(Process::isAlive)) {
        throw new IOException(
            "a daemon has exited: "
                + Files.readString(folder.resolve("nm.log"))
                + Files.readString(folder.resolve("rm.log")));
      }
      try (InputStream in = metrics.toURL().openStream()) {
        answer = new String(in.readAllBytes(), StandardCharsets.UTF_8);
      } catch (IOException e) {
        answer = e.toString();
      }
      if (answer.matches("(?s)(?=.*\"activeNodes\":1\\b).*\"containersAllocated\":0\\b.*")) {
        return;
      }
      Thread.sleep(200);
    }
    throw new IOException("the cluster is not idle: " + answer);
  }

  /** How many containers have run, going by their log folders. */
  public long containersRun() throws IOException {
    try (Stream<Path> files = Files.walk(folder.resolve("cluster/state/userlogs"))) {
      return files.filter(file -> ("" + file.getFileName()).startsWith("container_")).count();
    }
  }

  @Override
  public synchronized void close() {
    if (!Files.exists(folder)) {
      return;
    }
    try {
      if (daemons.isEmpty() && Files.exists(conf())) {
        launcher(List.of("dev", "stop", "cluster"));
      }
      for (Process daemon : daemons) {
        List<ProcessHandle> containers = daemon.descendants().toList();
        daemon.destroyForcibly().waitFor();
        containers.forEach(ProcessHandle::destroyForcibly);
      }
      try (Stream<Path> files = Files.walk(folder)) {
        files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
      }
    } catch (IOException | InterruptedException e) {
      System.err.println("bench: cannot clear away " + folder + ": " + e);
    }
  }

  private void startHadoop() throws IOException {
    List<String> addresses = new ArrayList<>(CLIENT_ADDRESSES);
    addresses.addAll(
        List.of(
            MANAGER + "resource-tracker.address",
            MANAGER + "admin.address",
            "yarn.nodemanager.address",
            "yarn.nodemanager.localizer.address",
            "yarn.nodemanager.webapp.address"));
    List<ServerSocket> held = new ArrayList<>();
    for (String key : addresses) {
      ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
      held.add(socket);
      settings.put(key, "127.0.0.1:" + socket.getLocalPort());
    }
    for (ServerSocket socket : held) {
      socket.close();
    }
    settings.put(MANAGER + "hostname", "127.0.0.1");
    settings.put("yarn.nodemanager.hostname", "127.0.0.1");
    settings.put("hadoop.tmp.dir", folder.resolve("cluster/state").toString());
    settings.put("yarn.nodemanager.log-dirs", folder.resolve("cluster/state/userlogs").toString());
    settings.put("mapreduce.shuffle.port", "0");
    settings.putIfAbsent("yarn.nodemanager.aux-services", "mapreduce_shuffle");
    settings.putIfAbsent("yarn.scheduler.capacity.root.queues", "default");
    settings.putIfAbsent("yarn.scheduler.capacity.root.default.capacity", "100");
    Programs.writeConf(conf(), settings);
    startDaemon("rm", "resourcemanager.ResourceManager");
    startDaemon("nm", "nodemanager.NodeManager");
  }

  private void startDaemon(String name, String type) throws IOException {
    daemons.add(
        Programs.start(
            Programs.java(
                conf(), "-Djava.io.tmpdir=" + folder, "org.apache.hadoop.yarn.server." + type),
            folder.resolve(name + ".log")));
  }

  /** Gives clients the same settings on either cluster, but for the addresses. */
  private StockCluster ready() throws IOException, InterruptedException {
    Path conf = folder.resolve("client");
    Map<String, String> client = new LinkedHashMap<>();
    CLIENT_ADDRESSES.forEach(key -> client.put(key, setting(key)));
    String classPath = conf + "," + Programs.HADOOP.replace(':', ',');
    client.put("hadoop.tmp.dir", folder.resolve("tmp").toString());
    client.put("yarn.application.classpath", classPath);
    client.put("mapreduce.application.classpath", classPath);
    client.put("mapreduce.framework.name", "yarn");
    client.put("yarn.app.mapreduce.am.staging-dir", folder.resolve("staging").toString());
    Programs.writeConf(conf, client);
    Files.createDirectories(folder.resolve("cluster/state/userlogs"));
    awaitIdle();
    return this;
  }

  private String client(List<String> program, String... arguments)
      throws IOException, InterruptedException {
    List<String> command =
        Programs.java(
            folder.resolve("client"), "-Duser.home=" + folder, "-Djava.io.tmpdir=" + folder);
    command.addAll(program);
    command.addAll(List.of(arguments));
    return Programs.run(command, folder.resolve("client.log"));
  }

  private String setting(String key) {
    PluginSettings daemonSettings = Config.load(conf(), Map.of()).forPlugins();
    return daemonSettings.get(key).orElseThrow();
  }
}
