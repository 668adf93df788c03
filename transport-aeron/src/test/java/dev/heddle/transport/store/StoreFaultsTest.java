package dev.heddle.transport.store;

import static dev.heddle.transport.store.TestMember.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.transport.DriverFolder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreFaultsTest {
  private final List<MemberProcess> started = new ArrayList<>();
  @TempDir Path root;

  @AfterEach
  void killAll() {
    started.forEach(MemberProcess::close);
    DriverFolder.sweep();
  }

  @Test
  void restartsAtOnceAfterAKillAndStillObeysSigterm() throws Exception {
    MemberProcess killed = alone(List.of());
    killed.awaitMoreCommits();
    killed.close();
    MemberProcess next = alone(List.of());
    next.awaitMoreCommits();
    assertThat(next.last("found") - killed.last("committed")).isBetween(0L, 1L);
    next.signal("TERM");
    eventually().until(() -> next.last("hook") == 0 && !next.process.isAlive());
  }

  @Test
  @Tag("slow")
  void keepsItsTermThroughALongPause() throws Exception {
    MemberProcess member = alone(List.of());
    member.awaitMoreCommits();
    member.signal("STOP");
    // Longer than any of Aeron's own timeouts.
    Thread.sleep(16_000);
    member.signal("CONT");
    member.awaitMoreCommits();
    assertThat(member.last("leadingAfterPause")).isOne();
    assertThat(member.last("deposed")).isNegative();
  }

  @Test
  @Tag("slow")
  void standsDownOnAFullDiskAndResumesWithRoom() throws Exception {
    List<String> onSmallDisk =
        List.of(
            "unshare",
            "-rm",
            "sh",
            "-c",
            "mount -t tmpfs -o size=32m none \"$0\" && exec \"$@\"",
            root.toString());
    List<String> trial = new ArrayList<>(onSmallDisk);
    trial.add("true");
    assumeTrue(
        Files.exists(Path.of("/usr/bin/unshare"))
            && new ProcessBuilder(trial).start().waitFor() == 0,
        "needs a mount namespace");
    MemberProcess member = alone(onSmallDisk);
    member.awaitMoreCommits();
    Path filler = Path.of("/proc/" + member.process.pid() + "/root" + root, "filler");
    assertThatThrownBy(() -> Files.write(filler, new byte[32 << 20])).hasMessageContaining("space");
    eventually().until(() -> member.last("deposed") == 0);
    eventually().until(() -> member.lines().toString().contains("less than 16 MiB free"));
    long committed = member.last("committed");
    Files.delete(filler);
    member.awaitMoreCommits();
    assertThat(member.last("found") - committed).isBetween(0L, 1L);
  }

  @Test
  @Tag("slow")
  void aPausedLeaderIsReplacedKnowsItAndRejoins() throws Exception {
    List<InetSocketAddress> addresses = TestMember.freeAddresses();
    for (int i = 0; i < 3; i++) {
      started.add(new MemberProcess(List.of(), root.resolve("m" + i), addresses, i));
    }
    MemberProcess paused = leaderBeyond(20);
    paused.signal("STOP");
    MemberProcess second = leaderBeyond(paused.last("committed") + 5);
    paused.signal("CONT");
    eventually().until(() -> paused.last("leadingAfterPause") >= 0 && paused.last("deposed") == 0);
    assertThat(paused.last("leadingAfterPause")).isZero();
    // The two that are left make a majority only if the paused one has rejoined.
    second.close();
    leaderBeyond(second.last("committed") + 5);
    assertThat(
            started.stream()
                .flatMap(member -> member.lines().stream())
                .filter(line -> line.startsWith("committed ")))
        .as("a lost write would be counted twice")
        .doesNotHaveDuplicates();
  }

  private MemberProcess leaderBeyond(long count) {
    return eventually()
        .until(
            () -> started.stream().filter(member -> member.last("committed") > count).findAny(),
            Optional::isPresent)
        .orElseThrow();
  }

  private MemberProcess alone(List<String> prefix) throws IOException {
    started.add(new MemberProcess(prefix, root.resolve("state"), List.of(), 0));
    return started.get(started.size() - 1);
  }
}
