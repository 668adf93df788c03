package dev.heddle.transport.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** A member in a JVM of its own, which counts upwards in the store for as long as it leads. */
final class MemberProcess implements AutoCloseable {
  final Process process;
  private final List<String> lines = Collections.synchronizedList(new ArrayList<>());

  /**
   * @param prefix a command to run the JVM under
   */
  MemberProcess(List<String> prefix, Path folder, List<InetSocketAddress> members, int self)
      throws IOException {
    List<String> command = new ArrayList<>(prefix);
    Collections.addAll(
        command,
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
        "--add-opens=java.base/java.util.zip=ALL-UNNAMED",
        "-cp",
        System.getProperty("java.class.path"),
        MemberProcess.class.getName(),
        folder.toString(),
        "" + self);
    members.forEach(member -> command.add("" + member.getPort()));
    process = new ProcessBuilder(command).redirectErrorStream(true).start();
    new Thread(this::collect).start();
  }

  public static void main(String[] arguments) throws Exception {
    StoreOptions options = new StoreOptions(Path.of(arguments[0]), () -> List.of(TestMember.KEY));
    if (arguments.length > 2) {
      options.replicated(
          Arrays.stream(arguments, 2, 5)
              .map(Integer::parseInt)
              .map(port -> new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
              .toList(),
          Integer.parseInt(arguments[1]));
    }
    TestMember member = new TestMember(options.snapshotBytes(64 << 10));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook 0")));
    new Thread(() -> watchForPauses(member)).start();
    while (member.failure == null) {
      Term term = member.term;
      if (term != null) {
        count(member, term);
      }
      Thread.sleep(5);
    }
    System.out.println(member.failure.getMessage());
  }

  /** The number on the last line that begins with the word, or -1. */
  long last(String word) {
    List<String> all = lines();
    for (int i = all.size() - 1; i >= 0; i--) {
      if (all.get(i).startsWith(word + " ")) {
        return Long.parseLong(all.get(i).substring(word.length() + 1));
      }
    }
    return -1;
  }

  List<String> lines() {
    return List.copyOf(lines);
  }

  void awaitMoreCommits() {
    long before = last("committed");
    TestMember.eventually().until(() -> last("committed") > Math.max(before, last("found")) + 10);
  }

  void signal(String name) throws IOException, InterruptedException {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor())
        .isZero();
  }

  /** Like {@code kill -9}. */
  @Override
  public void close() {
    process.toHandle().destroyForcibly();
    TestMember.eventually().until(() -> !process.isAlive() && last("end") == 0);
  }

  private void collect() {
    try (BufferedReader output = process.inputReader()) {
      output.lines().forEach(lines::add);
    } catch (IOException | UncheckedIOException e) {
      lines.add(e.toString());
    }
    lines.add("end 0");
  }

  private static void count(TestMember member, Term term) {
    long count = ByteBuffer.wrap(term.contents().getOrDefault("count", new byte[8])).getLong();
    System.out.println("found " + count);
    while (member.term == term
        && member.commit(Map.of("count", ByteBuffer.allocate(5000).putLong(++count).array()))) {
      System.out.println("committed " + count);
    }
    System.out.println("deposed 0");
  }

  private static void watchForPauses(TestMember member) {
    Term latest = null;
    for (long before = System.nanoTime(); ; LockSupport.parkNanos(20_000_000)) {
      long now = System.nanoTime();
      if (latest != null && now - before > 1_000_000_000) {
        System.out.println("leadingAfterPause " + (latest.isLeading() ? 1 : 0));
      }
      before = now;
      Term term = member.term;
      latest = term == null ? latest : term;
    }
  }
}
