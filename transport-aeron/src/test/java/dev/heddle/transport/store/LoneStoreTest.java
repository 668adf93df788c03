package dev.heddle.transport.store;

import static dev.heddle.transport.store.TestMember.eventually;
import static dev.heddle.transport.store.TestMember.flipByte;
import static dev.heddle.transport.store.TestMember.noise;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoneStoreTest {
  @TempDir Path folder;

  @Test
  void keepsWritesInOrderAcrossRestarts() {
    List<Integer> order = new ArrayList<>();
    Term first;
    try (TestMember member = open()) {
      first = member.awaitTerm();
      assertThat(first.contents()).isEmpty();
      assertThat(first.isLeading()).isTrue();
      Semaphore ready = new Semaphore(0);
      first.onReady(ready::release);
      for (int i = 0; i < 1000; i++) {
        int number = i;
        first.write(Map.of("n", noise(i, 9), "gone", noise(i, 1)), () -> order.add(number));
      }
      member.commit(Collections.singletonMap("gone", null));
      member.put("é/empty", new byte[0]);
      assertThat(ready.availablePermits()).isPositive();
    }
    assertThat(order).hasSize(1000).isSorted();
    assertThat(first.isLeading()).isFalse();
    first.write(Map.of("late", noise(0, 1)), () -> {});
    assertThat(reopened()).containsOnlyKeys("n", "é/empty").containsEntry("n", noise(999, 9));
  }

  @Test
  void takesTheLargestValueAndRefusesALargerOne() {
    byte[] largest = noise(1, Term.MAX_VALUE_BYTES);
    try (TestMember member = open()) {
      member.put("large", largest);
      Map<String, byte[]> larger = Map.of("larger", new byte[largest.length + 1]);
      assertThatThrownBy(() -> member.commit(larger)).hasMessageContaining("over 32 MiB");
    }
    assertThat(Arrays.equals(reopened().get("large"), largest)).isTrue();
  }

  @Test
  void boundsItsFilesAndKeepsThemPrivate() throws IOException {
    byte[] secret = "a launch context's password".getBytes(UTF_8);
    try (TestMember member = open()) {
      member.put("early", secret);
      for (int i = 0; i < 12; i++) {
        member.put("churn", noise(i, 500_000));
      }
      eventually().until(() -> LogFiles.segments(folder.resolve("data")).size() <= 3);
      member.put("late", secret);
    }
    assertThat(reopened())
        .containsEntry("early", secret)
        .containsEntry("late", secret)
        .containsEntry("churn", noise(11, 500_000));
    try (Stream<Path> tree = Files.walk(folder)) {
      for (Path path : tree.toList()) {
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
            .as("%s", path)
            .isEqualTo(Files.isDirectory(path) ? "rwx------" : "rw-------");
      }
    }
    assertThat(files().values()).noneMatch(text -> text.contains("password"));
  }

  @Test
  void discardsAWriteThatWasTorn() throws IOException {
    try (TestMember member = open()) {
      member.put("kept", noise(1, 3000));
    }
    Path mark = folder.resolve("data/committed");
    byte[] markBefore = Files.readAllBytes(mark);
    try (TestMember member = open()) {
      member.put("torn", noise(2, 20_000));
    }
    // As if the power failed with the write's second page still unwritten.
    Files.write(mark, markBefore);
    try (RandomAccessFile log = new RandomAccessFile(path("log/0-0.rec").toFile(), "rw")) {
      log.seek(8192);
      log.write(new byte[4096]);
    }
    try (TestMember member = open()) {
      assertThat(member.awaitTerm().contents()).containsOnlyKeys("kept");
      member.put("after", noise(3, 10));
    }
    assertThat(reopened()).containsOnlyKeys("kept", "after");
  }

  @ParameterizedTest
  @CsvSource({
    "log/0-0.rec, 100000, its log is missing or unreadable",
    "log/0-0.rec, -1, its log is missing or unreadable",
    "snapshot, 5000, in its snapshot",
    "key, 20, data/key",
    "committed, 3, data/committed",
    "terms/recording.log, -1, list of terms",
    "log/archive.catalog, -1, catalog is missing",
    "log/archive.catalog, 2, Aeron cannot read it",
    "../format, -1, `format` is missing",
    "../format, 0, `format` cannot be read"
  })
  void refusesACorruptFolderAndLeavesItAlone(String file, long at, String cause)
      throws IOException {
    writeWithSnapshot();
    if (at < 0) {
      Files.delete(path(file));
    } else {
      flipByte(path(file), at);
    }
    Map<Path, String> before = files();
    assertThat(refusal(options())).contains("is corrupt", cause, "restore it from a backup");
    assertThat(files().equals(before)).as("the folder is unchanged").isTrue();
  }

  @Test
  void refusesWhatANewerReleaseWrote() throws IOException {
    writeWithSnapshot();
    byte[] snapshot = Files.readAllBytes(path("snapshot"));
    Files.write(path("snapshot"), ByteBuffer.wrap(snapshot).putInt(4, 2).array());
    assertThat(refusal(options())).contains("snapshot has format version 2", "newer release");
    Files.writeString(folder.resolve("format"), "heddle-store 7\nanything");
    assertThat(refusal(options())).contains("has format version 7", "newer release");
    assertThatThrownBy(() -> new Contents().apply(new Seal(TestMember.KEY, ""), 2, snapshot, 64))
        .hasMessageContaining("entry in the store's log has format version 2");
  }

  @Test
  void refusesAFolderThatIsNotItsOwn() throws IOException {
    try (TestMember member = open()) {
      member.awaitTerm();
      assertThat(refusal(options())).contains("in use by another ResourceManager");
    }
    assertThat(refusal(new StoreOptions(folder, () -> List.of(noise(1, 32)))))
        .contains("another cluster secret");
    assertThat(refusal(options().replicated(TestMember.freeAddresses(), 0)))
        .contains("a cluster with 1 ResourceManager");
    Path documents = Files.createDirectory(folder.resolve("documents"));
    Files.writeString(documents.resolve("thesis.txt"), "");
    assertThat(refusal(new StoreOptions(documents, () -> List.of(TestMember.KEY))))
        .contains("holds thesis.txt");
  }

  @Test
  void movesToANewKeyAsItOpensAndWhileItRuns() throws IOException {
    writeWithSnapshot();
    AtomicReference<List<byte[]>> keys =
        new AtomicReference<>(List.of(noise(1, 32), TestMember.KEY));
    try (TestMember member = new TestMember(new StoreOptions(folder, keys::get))) {
      member.awaitTerm();
      String format = Files.readString(folder.resolve("format"));
      keys.set(List.of(noise(2, 32)));
      eventually().until(() -> !Files.readString(folder.resolve("format")).equals(format));
    }
    try (TestMember member = new TestMember(new StoreOptions(folder, keys::get))) {
      assertThat(member.awaitTerm().contents()).containsOnlyKeys("first", "second");
    }
    assertThat(refusal(options())).contains("another cluster secret");
  }

  /** The archive is what the first release wrote, and must never be made again. */
  @Test
  void readsAFolderOfTheFirstFormat() throws IOException {
    try (ZipInputStream zip = new ZipInputStream(getClass().getResourceAsStream("/store-1.zip"))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Path file = folder.resolve(entry.getName());
        Files.createDirectories(file.getParent());
        Files.copy(zip, file);
      }
    }
    Path format = folder.resolve("format");
    String edited = Files.readString(format).replace("members=", "members = ");
    Files.writeString(format, "\uFEFF" + edited.replace("\n", "\r\n"));
    assertThat(reopened())
        .containsOnlyKeys("in the snapshot", "in the log")
        .containsEntry("in the snapshot", noise(1, 3000))
        .containsEntry("in the log", noise(2, 1500));
  }

  private void writeWithSnapshot() {
    try (TestMember member = open()) {
      member.put("first", noise(1, 80_000));
      eventually().until(() -> Files.exists(path("snapshot")));
      member.put("second", noise(2, 40_000));
    }
  }

  private Path path(String inData) {
    return folder.resolve("data").resolve(inData);
  }

  /** But for Aeron's links to its mark files, which hold no state. */
  private Map<Path, String> files() throws IOException {
    Map<Path, String> files = new HashMap<>();
    try (Stream<Path> tree = Files.walk(folder)) {
      for (Path file : tree.filter(Files::isRegularFile).toList()) {
        if (!file.toString().endsWith(".lnk")) {
          files.put(file, Files.readString(file, StandardCharsets.ISO_8859_1));
        }
      }
    }
    return files;
  }

  private static String refusal(StoreOptions options) {
    try (TestMember member = new TestMember(options)) {
      eventually().until(() -> member.failure != null || member.term != null);
      assertThat(member.term).isNull();
      return member.failure.getMessage();
    } catch (StoreException e) {
      return e.getMessage();
    }
  }

  private SortedMap<String, byte[]> reopened() {
    try (TestMember member = open()) {
      return member.awaitTerm().contents();
    }
  }

  private TestMember open() {
    return new TestMember(options());
  }

  private StoreOptions options() {
    return new StoreOptions(folder, () -> List.of(TestMember.KEY)).snapshotBytes(64 << 10);
  }
}
