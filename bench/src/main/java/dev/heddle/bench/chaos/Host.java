package dev.heddle.bench.chaos;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A network namespace on the run's bridge, and the daemon in it. */
final class Host {
  private static final String BRIDGE = "switch";
  private static final String NETWORK = "10.77.0.";

  final String name;
  final String address;
  final Path folder;
  private final List<String> command = new ArrayList<>();
  private @Nullable Process daemon;

  Host(String name, int number, Path parent) {
    this.name = name;
    address = NETWORK + number;
    folder = parent.resolve(name);
  }

  static void makeBridge() throws IOException, InterruptedException {
    Shell.run(
        "sh",
        "-ec",
        "ip link set lo up; ip link add name $0 type bridge; ip address add $1/24 dev $0; ip link set $0 up",
        BRIDGE,
        NETWORK + 1);
  }

  void plugIn(List<String> heddle, String role) throws IOException, InterruptedException {
    Process holder =
        new ProcessBuilder("unshare", "--net", "sh", "-c", "echo; exec sleep infinity").start();
    if (holder.getInputStream().read() < 0) {
      throw new IOException("cannot make a network namespace");
    }
    Shell.run(
        "sh",
        "-ec",
        """
        ip link add name $0 type veth peer name eth0 netns $1
        ip link set $0 master $2 up
        tc qdisc add dev $0 clsact
        nsenter -t $1 -n sh -ec "ip link set lo up; ip address add $3/24 dev eth0; ip link set eth0 up"
        """,
        name,
        "" + holder.pid(),
        BRIDGE,
        address);
    command.addAll(List.of("nsenter", "-t", "" + holder.pid(), "-n"));
    command.addAll(heddle);
    command.addAll(List.of(role, "--conf", folder.resolve("conf").toString()));
  }

  boolean isAlive() {
    return daemon != null && daemon.isAlive();
  }

  void start() throws IOException {
    daemon =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()))
            .start();
  }

  ProcessHandle process() {
    return Objects.requireNonNull(daemon).toHandle();
  }

  void kill() throws InterruptedException {
    Objects.requireNonNull(daemon).destroyForcibly().waitFor();
  }

  void stop() throws InterruptedException {
    if (daemon != null) {
      daemon.destroy();
      daemon.waitFor(30, TimeUnit.SECONDS);
    }
  }

  /** Drops this share of its packets, each way and without a word. Not every kernel has netem. */
  void dropPackets(double share) throws IOException, InterruptedException {
    // Classic BPF: load a random word; if it is above the threshold pass, or else drop.
    String program =
        "4,32 0 0 4294963256,37 1 0 " + (long) (share * 0xffff_ffffL) + ",6 0 0 2,6 0 0 0";
    for (String way : List.of("ingress", "egress")) {
      Shell.run(
          "tc", "filter", "add", "dev", name, way, "bpf", "direct-action", "bytecode", program);
    }
  }

  void passPackets() throws IOException, InterruptedException {
    for (String way : List.of("ingress", "egress")) {
      Shell.run("tc", "filter", "del", "dev", name, way);
    }
  }
}
