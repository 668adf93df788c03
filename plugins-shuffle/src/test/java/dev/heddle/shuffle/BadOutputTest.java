package dev.heddle.shuffle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.spi.contract.ShuffleContract;
import dev.heddle.spi.contract.TestJob;
import dev.heddle.spi.contract.TestJob.Loss;
import dev.heddle.spi.contract.TestJob.Pair;
import dev.heddle.spi.contract.TestJob.Reducer;
import dev.heddle.spi.contract.TestNode;
import dev.heddle.spi.shuffle.MapOutput;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A file that is spoilt, or that is not what it seems, costs just that one map. */
class BadOutputTest extends ShuffleTestBase {
  private static final List<Pair> RECORDS = List.of(new Pair(0, "key", "value"));

  private TestNode node;
  private TestJob job;
  private MapOutput output;
  private Path file;

  @BeforeEach
  void runAMap() throws Exception {
    node = node();
    job = job(2, 1).withMemory(32 << 20).runningOn(node);
    write(RECORDS);
  }

  @Test
  void anyFlippedByteOrCutIsNoticed() throws Exception {
    byte[] whole = Files.readAllBytes(file);
    List<Reducer> reducers = new ArrayList<>();
    for (int at = 0; at < whole.length; at++) {
      byte[] flipped = whole.clone();
      flipped[at] ^= (byte) (1 << (at % 8));
      for (byte[] spoilt : List.of(flipped, Arrays.copyOf(whole, at))) {
        write(RECORDS);
        Files.write(file, spoilt);
        reducers.add(reduce(job, output));
      }
    }
    for (Reducer reducer : reducers) {
      assertThat(reducer.nextLoss().serviceFailed()).isFalse();
    }
  }

  /** Sent from a buffer, sent by the kernel, checked on another thread, and fetched to disk. */
  @ParameterizedTest
  @ValueSource(ints = {100, 100_000, 5_000_000, 33_000_000})
  void corruptionIsReportedAndTheNextAttemptUsed(int bytes) throws Exception {
    write(List.of(new Pair(0, "key", "v".repeat(bytes))));
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.write(ByteBuffer.allocate(1), bytes / 2);
    }
    assertLost("checksum does not match");
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 100_000})
  void aFileThatIsCutAfterItsIndexWasRead(int bytes) throws Exception {
    write(List.of(new Pair(0, "key", "v".repeat(bytes))));
    assertThat(reduce(job, output, job.map(1, node, List.of())).records()).hasSize(1);
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.truncate(bytes / 2);
    }
    assertLost("cut short");
  }

  @Test
  void aMissingFile() throws Exception {
    Files.delete(file);
    assertLost("there is no heddle-shuffle/" + file.getFileName());
  }

  @Test
  void aNewerFormat() throws Exception {
    Files.write(file, ByteBuffer.wrap(Files.readAllBytes(file)).putInt(4, 2).array());
    assertLost("format version 2, and this node reads only 1");
  }

  @Test
  void aLinkToAnotherFile() throws Exception {
    Files.createSymbolicLink(file, Files.move(file, folder.resolve("private")));
    assertLost("is not a plain file");
  }

  @Test
  void aFifo() throws Exception {
    Files.delete(file);
    assertThat(new ProcessBuilder("mkfifo", file.toString()).start().waitFor()).isZero();
    assertLost("is not a plain file");
  }

  @Test
  void aHardLinkToAnotherUsersFile() throws Exception {
    assumeTrue(System.getProperty("user.name").equals("root"), "only root can give a file away");
    Path others = Files.move(file, folder.resolve("private"));
    Files.createLink(file, Files.setAttribute(others, "unix:uid", 12345));
    assertLost("belongs to another user");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLinkInPlaceOfAFolder(boolean applications) throws Exception {
    Path replaced = applications ? node.folderOf(APPLICATION) : file.getParent();
    Files.createSymbolicLink(replaced, Files.move(replaced, folder.resolve("private")));
    assertThat(reduce(job, output).nextLoss().cause()).contains("is not a plain folder");
  }

  @Test
  void anAttemptThatFailsLeavesNothing() throws Exception {
    job.abandonMap(1, node, RECORDS);
    assertThat(file.getParent().toFile().list()).containsExactly(file.getFileName().toString());
  }

  @Test
  void theCacheHoldsFewFilesAndNoneOfAnEndedJob() throws Exception {
    node = node("heddle.shuffle.cache.files=3");
    job = job(10, 1).runningOn(node);
    MapOutput[] outputs = new MapOutput[10];
    for (int map = 0; map < outputs.length; map++) {
      outputs[map] = job.map(map, node, List.of(new Pair(0, "key", "v".repeat(map * 10_000))));
    }
    assertThat(reduce(job, outputs).records()).hasSize(10);
    await().until(() -> openFiles() == 3);
    node.service().applicationStopped(APPLICATION);
    await().until(() -> openFiles() == 0);
  }

  private long openFiles() throws IOException {
    String root = node.folderOf(APPLICATION).toRealPath().toString();
    long count = 0;
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      count += descriptor.getCanonicalPath().startsWith(root) ? 1 : 0;
    }
    return count;
  }

  private void write(List<Pair> records) throws IOException {
    output = job.map(0, node, records);
    file = fileOf(node, output);
  }

  /** The map that comes after it in the same request is not harmed. */
  private void assertLost(String cause) throws Exception {
    Reducer reducer = reduce(job, output, job.map(1, node, RECORDS));
    Loss loss = reducer.nextLoss();
    assertThat(loss.output()).isSameAs(output);
    assertThat(loss.serviceFailed()).isFalse();
    assertThat(loss.cause()).contains("map 0", addressOf(node), cause);
    reducer.offer(job.map(0, node, RECORDS));
    ShuffleContract.assertGives(List.of(RECORDS, RECORDS), reducer);
  }
}
