package dev.heddle.resourcemanager;

import static dev.heddle.resourcemanager.TestCluster.assertRefused;
import static dev.heddle.resourcemanager.TestCluster.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.config.FileSettings;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.GatheredLogs;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.LogChunk;
import dev.heddle.protocol.internal.LogChunk.State;
import dev.heddle.protocol.internal.LogCursor;
import dev.heddle.protocol.internal.StagedFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileRoutesTest {
  @TempDir Path folder;

  @Test
  void stagedFilesAreBoundedAndLastAsLongAsTheirApplication() throws IOException {
    try (TestCluster cluster = start(FileSettings.STAGING_MB.key(), "1")) {
      ApplicationId id = cluster.newId();
      StagedFile file = new StagedFile(id, "a");
      byte[] half = new byte[300_000];
      new Random(1).nextBytes(half);
      file.write(cluster.http, 600_000, 0, half);
      assertRefused(() -> file.read(cluster.http, 0), Kind.NOT_FOUND, "no such file");
      assertRefused(() -> file.write(cluster.http, 600_000, 300_001, half), Kind.INVALID, "within");
      file.write(cluster.http, 600_000, 300_000, half);
      // Again, as when its answer is lost.
      file.write(cluster.http, 600_000, 300_000, half);
      assertRefused(() -> file.write(cluster.http, 600_000, 0, new byte[9]), Kind.CONFLICT, "once");
      assertThat(file.read(cluster.http, 300_000)).isEqualTo(half);
      assertRefused(() -> file.write(cluster.http, 300_000, 0, half), Kind.CONFLICT, "once");
      HttpCaller attempt = cluster.caller(cluster.keys.attemptCredential(1, new AttemptId(id, 1)));
      assertRefused(() -> file.read(attempt, 0), Kind.FORBIDDEN, "credential");
      StagedFile other = new StagedFile(cluster.newId(), "b");
      assertRefused(
          () -> other.write(cluster.http, 600_000, 0, half), Kind.TOO_LARGE, "staging.max-mb");

      cluster.kill(cluster.submit(Submission.builder(id).unmanaged(true)));
      eventually(
          () -> assertRefused(() -> file.read(cluster.http, 0), Kind.NOT_FOUND, "no such file"));
      assertRefused(() -> file.write(cluster.http, 600_000, 0, half), Kind.CONFLICT, "has ended");
      other.write(cluster.http, 600_000, 0, half);
      Path unclaimed = folder.resolve("staged-1/" + other.application());
      Files.setLastModifiedTime(unclaimed, FileTime.from(Instant.now().minusSeconds(3601)));
      eventually(() -> assertThat(folder.resolve("staged-1")).isEmptyDirectory());
    }
  }

  @Test
  void gatheredLogsKeepTheirCutsOutliveARestartAndExpire() {
    ContainerId id = container(1);
    LogChunk head = chunk(id, 0, 0, "head".getBytes(UTF_8), State.OPEN);
    LogChunk tail = chunk(id, 4, 1L << 30, "tail".getBytes(UTF_8), State.ENDED);
    try (TestCluster cluster = start(FileSettings.GATHERED_MB.key(), "1")) {
      logs(cluster, id).write(List.of(head));
      assertThat(first(cluster, id).state()).isEqualTo(State.ABSENT);
      logs(cluster, id).write(List.of(head, tail));
      logs(cluster, id).write(List.of(head, tail));
      assertRefused(
          () -> logs(cluster, container(2)).write(List.of(head)),
          Kind.INVALID,
          "is not a container of");
    }
    try (TestCluster cluster = start(FileSettings.GATHERED_MB.key(), "1")) {
      logs(cluster, container(2)).write(List.of(whole(container(2), 10)));
      assertThat(logs(cluster, id).containers()).containsExactly(id);
      assertThat(first(cluster, id)).usingRecursiveComparison().isEqualTo(head);
      assertThat(logs(cluster, id).read(List.of(head.next())).get(0))
          .usingRecursiveComparison()
          .isEqualTo(tail);
    }
    try (TestCluster cluster = start(FileSettings.GATHERED_RETAIN_SECONDS.key(), "1")) {
      eventually(() -> assertThat(logs(cluster, id).containers()).isEmpty());
    }
  }

  @Test
  void theOldestLogsMakeRoomAndNoApplicationTakesItAll() throws IOException {
    try (TestCluster cluster = start(FileSettings.GATHERED_MB.key(), "1")) {
      for (int i = 1; i <= 5; i++) {
        logs(cluster, container(i)).write(List.of(whole(container(i), 250_000)));
        Files.setLastModifiedTime(
            folder.resolve("logs-1/" + container(i).applicationId()),
            FileTime.from(Instant.now().minusSeconds(100 - i)));
      }
      assertThat(first(cluster, container(1)).state()).isEqualTo(State.ABSENT);
      assertThat(first(cluster, container(2)).data()).hasSize(250_000);
      assertRefused(
          () -> logs(cluster, container(6)).write(List.of(whole(container(6), 300_000))),
          Kind.TOO_LARGE,
          "gathered-logs.max-mb");
    }
  }

  @Test
  void aNewerLayoutIsRefused() throws IOException {
    Files.createDirectory(folder.resolve("logs-2"));
    assertThatThrownBy(() -> start(FileSettings.GATHERED_MB.key(), "1"))
        .hasMessageContaining("newer release");
  }

  private TestCluster start(String key, String value) {
    return new TestCluster(FileSettings.RM_FILES_DIR.key(), folder.toString(), key, value);
  }

  private static ContainerId container(int application) {
    return ContainerId.of(new AttemptId(new ApplicationId(1405950053048L, application), 1), 0, 1);
  }

  private static GatheredLogs logs(TestCluster cluster, ContainerId id) {
    return new GatheredLogs(cluster.http, id.applicationId());
  }

  private static LogChunk first(TestCluster cluster, ContainerId id) {
    return logs(cluster, id).read(List.of(new LogCursor(id, "stdout", 0))).get(0);
  }

  private static LogChunk whole(ContainerId id, int size) {
    return chunk(id, 0, 0, new byte[size], State.ENDED);
  }

  private static LogChunk chunk(ContainerId id, long from, long cut, byte[] data, State state) {
    return new LogChunk(new LogCursor(id, "stdout", from + cut + data.length), cut, data, state);
  }
}
