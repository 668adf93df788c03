package dev.heddle.transport.store;

import static dev.heddle.transport.store.TestMember.eventually;
import static dev.heddle.transport.store.TestMember.noise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ThreeMembersTest {
  private final List<InetSocketAddress> addresses = TestMember.freeAddresses();
  private final TestMember[] members = new TestMember[3];
  private final Map<String, byte[]> written = new HashMap<>();
  private volatile List<byte[]> keys = List.of(TestMember.KEY);
  @TempDir Path root;

  @AfterEach
  void stopAll() {
    IntStream.range(0, 3).forEach(this::stop);
  }

  @Test
  void aMemberThatIsEmptyOrCorruptRejoinsByItself() throws IOException {
    startAll();
    put("first", 5000);
    int leader = leader();
    int emptied = (leader + 1) % 3;
    int corrupted = (leader + 2) % 3;
    stop(emptied);
    StoreFiles.deleteTree(folder(emptied));
    put("second", 10);
    startFollowing(emptied);
    stop(corrupted);
    TestMember.flipByte(folder(corrupted).resolve("data/log/0-0.rec"), 2000);
    startFollowing(corrupted);
    assertThat(folder(corrupted).resolve("damaged/log/0-0.rec")).exists();
    stop(leader);
    assertNothingLost();
  }

  @Test
  void aMemberBehindThePurgePointRejoinsByItself() throws IOException {
    startAll();
    put("first", 10);
    int behind = (leader() + 1) % 3;
    stop(behind);
    churnPastThePurgePoint();
    startFollowing(behind);
    stop(leader());
    assertNothingLost();
  }

  @Test
  @Tag("slow")
  void aMemberBehindThePurgePointMakesAMajorityWithOneThatDoesNotLead() throws IOException {
    startAll();
    int behind = (leader() + 1) % 3;
    stop(behind);
    churnPastThePurgePoint();
    stop(leader());
    start(behind);
    assertNothingLost();
  }

  @Test
  @Tag("slow")
  void allThreeRestartFromTheirSnapshots() throws IOException {
    startAll();
    churnPastThePurgePoint();
    stopAll();
    start(0);
    start(1);
    assertNothingLost();
    startFollowing(2);
    stop(leader());
    assertNothingLost();
  }

  @Test
  @Tag("slow")
  void aLeaderWithoutAMajorityIsDeposedAndItsWritesAreLost() {
    startAll();
    put("first", 10);
    int lone = leader();
    Term term = members[lone].term;
    stop((lone + 1) % 3);
    stop((lone + 2) % 3);
    assertThat(members[lone].commit(Map.of("alone", noise(0, 10)))).isFalse();
    assertThat(term.isLeading()).isFalse();
    stop(lone);
    start((lone + 1) % 3);
    start((lone + 2) % 3);
    put("second", 10);
    startFollowing(lone);
    term.write(Map.of("late", noise(0, 10)), () -> {});
    stop(leader());
    assertNothingLost();
  }

  @Test
  @Tag("slow")
  void twoEmptyMembersDoNotOutvoteTheThird() throws IOException {
    startAll();
    put("first", 10);
    int survivor = leader();
    stopAll();
    for (int i = 0; i < 3; i++) {
      if (i != survivor) {
        StoreFiles.deleteTree(folder(i));
      }
    }
    IntStream.range(0, 3).forEach(this::start);
    eventually().during(Duration.ofSeconds(5)).until(() -> leaderOrNobody() < 0);
  }

  @Test
  @Tag("slow")
  void aMemberWithAnotherKeyHasNoVote() throws IOException {
    startAll();
    put("first", 10);
    stopAll();
    // A folder that suits the other key, so that only the signatures keep this member out.
    StoreOptions stranger = new StoreOptions(root.resolve("other"), () -> List.of(noise(9, 32)));
    try (StoreFolder folder = StoreFolder.lock(stranger.replicated(addresses, 1))) {
      folder.create();
    }
    start(0);
    members[1] = new TestMember(stranger);
    Path log = root.resolve("other/data");
    eventually()
        .during(Duration.ofSeconds(5))
        .until(() -> leaderOrNobody() < 0 && LogFiles.segments(log).isEmpty());
    start(2);
    assertNothingLost();
    assertThat(LogFiles.segments(log)).isEmpty();
  }

  @Test
  @Tag("slow")
  void membersMoveToANewKeyWhileTheyRun() throws IOException {
    keys = List.of(TestMember.KEY, noise(1, 32));
    startAll();
    put("first", 10);
    String format = Files.readString(folder(0).resolve("format"));
    keys = List.of(noise(1, 32), TestMember.KEY);
    for (int i = 0; i < 3; i++) {
      Path file = folder(i).resolve("format");
      eventually().until(() -> !Files.readString(file).equals(format));
    }
    keys = List.of(noise(1, 32));
    int first = leader();
    stop(first);
    StoreFiles.deleteTree(folder(first));
    startFollowing(first);
    stop(leader());
    assertNothingLost();
  }

  @Test
  void hangsUpOnACallerThatDripsItsRequestForACopy() throws IOException {
    start(0);
    try (Socket caller = new Socket(addresses.get(0).getAddress(), addresses.get(0).getPort())) {
      caller.getOutputStream().write(ByteBuffer.allocate(4).putInt(16_000).array());
      eventually()
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> caller.getOutputStream().write(0))
                      .isInstanceOf(IOException.class));
    }
  }

  @Test
  void namesAPortThatIsTaken() throws IOException {
    InetSocketAddress own = addresses.get(0);
    try (DatagramSocket taken = new DatagramSocket(own.getPort() + 2, own.getAddress())) {
      assertThatThrownBy(() -> start(0))
          .hasMessageContaining("ports " + own.getPort() + " to " + taken.getLocalPort());
    }
  }

  private void churnPastThePurgePoint() {
    for (int i = 0; i < 6; i++) {
      put("churn", 400_000 + i);
    }
    for (int i = 0; i < 3; i++) {
      Path first = folder(i).resolve("data/log/0-0.rec");
      if (members[i] != null) {
        eventually().until(() -> Files.notExists(first));
      }
    }
  }

  private void assertNothingLost() {
    assertThat(members[leader()].awaitTerm().contents())
        .containsExactlyInAnyOrderEntriesOf(written);
    put("proof " + written.size(), 10);
  }

  /** A busy machine may depose a leader at any time. */
  private void put(String key, int length) {
    written.put(key, noise(length, length));
    eventually().until(() -> members[leader()].commit(Map.of(key, written.get(key))));
  }

  private int leader() {
    return eventually().until(this::leaderOrNobody, leader -> leader >= 0);
  }

  private int leaderOrNobody() {
    for (int i = 0; i < 3; i++) {
      Term term = members[i] == null ? null : members[i].term;
      if (term != null && term.isLeading()) {
        return i;
      }
    }
    return -1;
  }

  private void startAll() {
    IntStream.range(0, 3).forEach(this::start);
    IntStream.range(0, 3).forEach(this::awaitSettled);
  }

  private void startFollowing(int member) {
    start(member);
    awaitSettled(member);
  }

  private void awaitSettled(int member) {
    eventually().until(() -> members[member].leader >= 0 || members[member].term != null);
  }

  private void start(int member) {
    members[member] =
        new TestMember(
            new StoreOptions(folder(member), () -> keys)
                .replicated(addresses, member)
                .snapshotBytes(64 << 10));
  }

  private void stop(int member) {
    if (members[member] != null) {
      members[member].close();
      assertThat(members[member].failure).isNull();
      members[member] = null;
    }
  }

  private Path folder(int member) {
    return root.resolve("member-" + member);
  }
}
