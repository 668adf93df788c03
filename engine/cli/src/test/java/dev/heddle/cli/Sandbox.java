package dev.heddle.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.JsonObject;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** Runs the packaged jar as a user would, inside one folder, and finds what it leaves behind. */
final class Sandbox implements AutoCloseable {
  static final Path ROOT = Path.of(System.getProperty("heddle.root"));
  static final Path JAR = ROOT.resolve("engine/cli/target/heddle.jar");
  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();

  final Path folder;
  final Path cluster;
  final String conf;
  private final Path temporary;
  private final Set<Long> pids = ConcurrentHashMap.newKeySet();

  /** A command that has been started. */
  record Command(Process process, Path stdout, Path stderr) {
    Command end() {
      try {
        assertThat(process.waitFor(180, TimeUnit.SECONDS))
            .as("it ends; stderr: %s", err())
            .isTrue();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
      return this;
    }

    Command exits(int status) {
      assertThat(end().process.exitValue()).as("status; stderr: %s", err()).isEqualTo(status);
      assertThat(err()).doesNotContain("\tat ", "WARNING");
      return this;
    }

    /** It ends with that status, nothing on stdout, and one line that has all these words. */
    void isRefused(int status, String... words) {
      exits(status);
      assertThat(out()).isEmpty();
      assertThat(err().lines().filter(line -> !line.contains("no cluster is configured")))
          .singleElement()
          .asString()
          .startsWith("heddle: ")
          .contains(words);
    }

    String out() {
      return new String(read(stdout), UTF_8);
    }

    String err() {
      return new String(read(stderr), UTF_8);
    }

    List<String> lines() {
      return out().lines().toList();
    }

    JsonObject json() {
      return Json.parse(read(stdout));
    }
  }

  Sandbox(Path parent) throws IOException {
    folder = Files.createDirectories(parent.toRealPath().resolve("sand box"));
    temporary = Files.createDirectory(folder.resolve("tmp"));
    cluster = folder.resolve("cluster");
    conf = cluster.resolve("conf").toString();
  }

  static ConditionFactory soon() {
    return await().atMost(Duration.ofSeconds(90)).pollInterval(Duration.ofMillis(25));
  }

  static String freeAddress() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return "127.0.0.1:" + socket.getLocalPort();
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  Command heddle(String... arguments) {
    return start(heddleLine(arguments));
  }

  List<String> heddleLine(String... arguments) {
    List<String> line =
        new ArrayList<>(
            List.of(
                JAVA,
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dsun.misc.unsafe.memory.access=allow",
                "-Djava.io.tmpdir=" + temporary,
                "-jar",
                JAR.toString()));
    line.addAll(List.of(arguments));
    return line;
  }

  /** Runs a command against the development cluster. */
  Command onCluster(String... arguments) {
    List<String> line = new ArrayList<>(List.of("env", "YARN_CONF_DIR=" + conf));
    line.addAll(heddleLine(arguments));
    return start(line);
  }

  Command start(List<String> line) {
    try {
      // A build that runs in the background would otherwise pass on its deafness to Ctrl-C.
      List<String> command = new ArrayList<>(List.of("env", "--default-signal=INT,PIPE"));
      command.addAll(line);
      Path stdout = Files.createTempFile(folder, "stdout", null);
      Path stderr = Files.createTempFile(folder, "stderr", null);
      ProcessBuilder builder =
          new ProcessBuilder(command)
              .directory(folder.toFile())
              .redirectInput(new File("/dev/null"))
              .redirectOutput(stdout.toFile())
              .redirectError(stderr.toFile());
      builder.environment().keySet().removeAll(Set.of("YARN_CONF_DIR", "HADOOP_CONF_DIR"));
      builder.environment().put("TMPDIR", temporary.toString());
      builder.environment().put("LC_ALL", "C.UTF-8");
      Process process = builder.start();
      pids.add(process.pid());
      return new Command(process, stdout, stderr);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void startCluster(String... options) {
    List<String> arguments = new ArrayList<>(List.of("dev", "start", cluster.toString()));
    arguments.addAll(List.of(options));
    heddle(arguments.toArray(String[]::new)).exits(0);
    for (String name : names(cluster)) {
      if (name.endsWith(".pid")) {
        pids.add(pid(name.replace(".pid", "")));
      }
    }
  }

  void stopCluster() {
    heddle("dev", "stop", cluster.toString()).exits(0);
  }

  long pid(String daemon) {
    return Long.parseLong(new String(read(cluster.resolve(daemon + ".pid")), UTF_8).strip());
  }

  void signal(String signal, long pid) {
    start(List.of("sh", "-c", "kill -" + signal + " " + pid)).exits(0);
  }

  void killDaemon(String daemon) {
    long pid = pid(daemon);
    signal("KILL", pid);
    soon().until(() -> processes().stream().noneMatch(process -> process.pid() == pid));
  }

  void assertNothingIsLeft() {
    assertThat(processes()).extracting(process -> process.info().toString()).isEmpty();
    assertThat(names(temporary)).isEmpty();
    assertThat(names(Path.of("/dev/shm")))
        .noneMatch(
            name -> pids.stream().anyMatch(pid -> name.startsWith("heddle-aeron-" + pid + "-")));
  }

  /**
   * Those that were started from here: daemons inherit a variable, and containers are given one.
   */
  List<ProcessHandle> processes() {
    return ProcessHandle.allProcesses().filter(this::isOurs).toList();
  }

  static List<String> names(Path folder) {
    String[] names = folder.toFile().list();
    return names == null ? List.of() : Arrays.asList(names);
  }

  static byte[] read(Path file) {
    try {
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Tidies up after a test that failed. */
  @Override
  public void close() {
    if (names(cluster).stream().anyMatch(name -> name.endsWith(".pid"))) {
      heddle("dev", "stop", cluster.toString()).end();
    }
    processes().forEach(ProcessHandle::destroyForcibly);
  }

  private boolean isOurs(ProcessHandle process) {
    try {
      String variables =
          "\0" + Files.readString(Path.of("/proc/" + process.pid(), "environ"), ISO_8859_1);
      String commandLine =
          Files.readString(Path.of("/proc/" + process.pid(), "cmdline"), ISO_8859_1);
      return commandLine.contains(folder + "/")
          || Stream.of("TMPDIR", "LOG_DIRS")
              .anyMatch(name -> variables.contains("\0" + name + "=" + folder + "/"));
    } catch (IOException e) {
      return false;
    }
  }
}
