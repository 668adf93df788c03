package dev.heddle.bench.chaos;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;

/** The faults. Each leaves the network and the disks as they were, but may leave a daemon dead. */
final class Faults {
  enum Kind {
    KILL_LEADER,
    KILL_NODE,
    CUT_OFF_LEADER,
    KILL_MASTER,
    PAUSE_LEADER,
    TEAR_STATE,
    LOSE_PACKETS,
    FILL_DISK,
    CORRUPT_STATE,
    KILL_STANDBY,
    KILL_EVERY_MANAGER,
    PAUSE_STANDBY,
    PAUSE_NODE,
    PAUSE_MASTER,
    CUT_OFF_STANDBY,
    CUT_OFF_NODE,
    LOSE_NODE,
    TEAR_NODE_STATE
  }

  private static final int LONGEST_MILLIS = 3000;

  private final ChaosCluster cluster;
  private final Random random;

  Faults(ChaosCluster cluster, Random random) {
    this.cluster = cluster;
    this.random = random;
  }

  /** Every kind in each round. The leader dies thrice, for the median of its failovers. */
  List<Kind> plan(int count) {
    List<Kind> plan = new ArrayList<>(List.of(Kind.KILL_LEADER));
    while (plan.size() < count) {
      List<Kind> round = new ArrayList<>(List.of(Kind.values()));
      round.addAll(List.of(Kind.KILL_LEADER, Kind.KILL_LEADER));
      Collections.shuffle(round, random);
      plan.addAll(round);
    }
    return plan.subList(0, count);
  }

  /** Returns false if there was nothing to do it to. */
  boolean inflict(Kind kind, Host leader) throws IOException, InterruptedException {
    Host standby = any(cluster.managers.stream().filter(host -> host != leader).toList());
    Host manager = any(cluster.managers);
    Host node = any(cluster.nodes);
    long millis = 200L + random.nextInt(LONGEST_MILLIS - 200);
    Random detail = new Random(random.nextLong());
    switch (kind) {
      case KILL_LEADER -> leader.kill();
      case KILL_STANDBY -> standby.kill();
      case KILL_NODE -> node.kill();
      case KILL_EVERY_MANAGER -> {
        for (Host each : cluster.managers) {
          each.kill();
        }
      }
      case KILL_MASTER, PAUSE_MASTER -> {
        return strikeMaster(kind, millis);
      }
      case PAUSE_LEADER -> pause(leader.process(), millis);
      case PAUSE_STANDBY -> pause(standby.process(), millis);
      case PAUSE_NODE -> pause(node.process(), millis);
      case CUT_OFF_LEADER -> drop(leader, 1, millis);
      case CUT_OFF_STANDBY -> drop(standby, 1, millis);
      case CUT_OFF_NODE -> drop(node, 1, millis);
      case LOSE_NODE -> drop(node, 1, ChaosCluster.NODE_EXPIRY.toMillis() + 1000);
      case LOSE_PACKETS ->
          drop(
              detail.nextBoolean() ? leader : node,
              0.05 + 0.25 * detail.nextDouble(),
              LONGEST_MILLIS);
      case FILL_DISK -> fill(ChaosCluster.disk(manager));
      case TEAR_STATE, CORRUPT_STATE -> {
        manager.kill();
        return damage(ChaosCluster.disk(manager), kind == Kind.TEAR_STATE, detail);
      }
      case TEAR_NODE_STATE -> {
        node.kill();
        return tearJournal(node);
      }
    }
    return true;
  }

  private boolean strikeMaster(Kind kind, long millis) throws InterruptedException, IOException {
    List<ProcessHandle> masters = new ArrayList<>();
    Shell.await(
        Duration.ofSeconds(20),
        () ->
            masters.addAll(
                History.containerProcesses().stream()
                    .filter(process -> process.info().command().orElse("").endsWith("/java"))
                    .toList()));
    if (masters.isEmpty()) {
      return false;
    }
    if (kind == Kind.KILL_MASTER) {
      return masters.get(0).destroyForcibly();
    }
    pause(masters.get(0), millis);
    return true;
  }

  private static void pause(ProcessHandle process, long millis)
      throws IOException, InterruptedException {
    // A master may be ended meanwhile.
    Shell.run("sh", "-c", "kill -STOP $0 || :", "" + process.pid());
    Thread.sleep(millis);
    Shell.run("sh", "-c", "kill -CONT $0 || :", "" + process.pid());
  }

  private static void drop(Host host, double share, long millis)
      throws IOException, InterruptedException {
    host.dropPackets(share);
    Thread.sleep(millis);
    host.passPackets();
  }

  private static void fill(Path disk) throws IOException, InterruptedException {
    Path ballast = disk.resolve("ballast");
    Shell.run(
        "sh",
        "-c",
        "fallocate -l $1 \"$0\"; cat /dev/zero >>\"$0\" || :",
        ballast.toString(),
        "" + Math.max(1, Files.getFileStore(disk).getUsableSpace() - (1 << 20)));
    Thread.sleep(LONGEST_MILLIS);
    Files.delete(ballast);
  }

  /** Zeroes the end of what a file holds, as a write that was cut short would; or alters a byte. */
  private static boolean damage(Path disk, boolean tear, Random random) throws IOException {
    List<Path> files;
    try (Stream<Path> all = Files.walk(disk)) {
      files =
          all.filter(file -> file.toString().contains("/data/") && Files.isRegularFile(file))
              .filter(file -> !tear || file.toString().endsWith(".rec"))
              .sorted()
              .toList();
    }
    if (files.isEmpty()) {
      return false;
    }
    Path file = files.get(tear ? files.size() - 1 : random.nextInt(files.size()));
    byte[] bytes = Files.readAllBytes(file);
    int end = bytes.length;
    while (end > 0 && bytes[end - 1] == 0) {
      end--;
    }
    if (end == 0) {
      return false;
    }
    if (tear) {
      Arrays.fill(bytes, Math.max(0, end - 1 - random.nextInt(40)), end, (byte) 0);
    } else {
      bytes[random.nextInt(end)] ^= (byte) 0x55;
    }
    Files.write(file, bytes);
    return true;
  }

  private static boolean tearJournal(Host node) throws IOException {
    try (Stream<Path> all =
        Files.find(
            node.folder,
            3,
            (file, attributes) -> file.getFileName().toString().startsWith("spent"))) {
      Optional<Path> journal = all.findFirst();
      if (journal.isPresent()) {
        Files.writeString(journal.get(), "\ncontainer_17", StandardOpenOption.APPEND);
      }
      return journal.isPresent();
    }
  }

  private Host any(List<Host> hosts) {
    return hosts.get(random.nextInt(hosts.size()));
  }
}
