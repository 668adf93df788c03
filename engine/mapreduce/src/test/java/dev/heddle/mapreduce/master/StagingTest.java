package dev.heddle.mapreduce.master;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.fs.Location;
import dev.heddle.mapreduce.io.Split;
import dev.heddle.mapreduce.job.Counters;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StagingTest {
  private static final List<Split> SPLITS = splits(100);

  @TempDir Path folder;

  @Test
  void theOutputAppearsWholeAndOnlyWhenPublished() throws IOException {
    Staging staging = takeOver(1);
    staging.resume(SPLITS);
    Files.writeString(Path.of(staging.workFile(0, 1)), "abandoned");
    commit(staging, 0, 2, "kept");
    assertThat(folder.resolve("out")).doesNotExist();

    staging.publish();
    Staging.discard(JobFiles.LOCAL, target(), "job");

    assertThat(folder.toFile().list()).containsExactly("out");
    assertThat(folder.resolve("out").toFile().list()).containsOnly("part-r-00000", "_SUCCESS");
    assertThat(folder.resolve("out/part-r-00000")).hasContent("kept");
  }

  @Test
  void aNewMasterKeepsWhatIsCommittedAndFencesTheOldOne() throws IOException {
    Staging old = takeOver(1);
    old.resume(SPLITS);
    commit(old, 0, 1, "first");
    Files.writeString(Path.of(old.workFile(1, 1)), "late");

    Staging next = takeOver(3);
    Map<Integer, Counters> recovered = next.resume(SPLITS);

    assertThat(recovered).containsOnlyKeys(0);
    assertThat(recovered.get(0).get("LETTERS")).isEqualTo(5);
    assertThatThrownBy(() -> old.commit(1, 1, new Counters())).isInstanceOf(IOException.class);
    assertThatThrownBy(() -> JobFiles.LOCAL.create(old.workFile(1, 2)))
        .isInstanceOf(IOException.class);
    assertThatThrownBy(old::publish).isInstanceOf(IOException.class);
    assertThatThrownBy(() -> takeOver(2)).hasMessageContaining("attempt 3");
    Staging.discardOwn(JobFiles.LOCAL, target(), "job", 1);
    commit(next, 1, 20_001, "second");
    next.publish();
    assertThat(folder.resolve("out/part-r-00000")).hasContent("first");
    assertThat(folder.resolve("out/part-r-00001")).hasContent("second");
  }

  @Test
  void partsOfOtherInputAreNotKept() throws IOException {
    Staging old = takeOver(1);
    old.resume(SPLITS);
    commit(old, 0, 1, "stale");

    assertThat(takeOver(2).resume(splits(101))).isEmpty();
  }

  @Test
  void aNewMasterSeesThatTheOutputIsPublished() throws IOException {
    assertThat(takeOver(1).isPublished()).isFalse();
    Staging second = takeOver(2);
    second.resume(SPLITS);
    second.publish();

    assertThat(takeOver(3).isPublished()).isTrue();
  }

  @Test
  void aFolderThatWasMadeMeanwhileIsLeftAlone() throws IOException {
    Staging staging = takeOver(1);
    staging.resume(SPLITS);
    Files.createDirectory(folder.resolve("out"));

    assertThatThrownBy(staging::publish).hasMessageContaining("made by something else");
    assertThat(folder.resolve("out")).isEmptyDirectory();
    assertThat(takeOver(2).isPublished()).isFalse();
  }

  private Location target() {
    return Location.parse(folder + "/out/");
  }

  private Staging takeOver(int attempt) throws IOException {
    return Staging.takeOver(JobFiles.LOCAL, target(), "job", attempt);
  }

  private static void commit(Staging staging, int part, int attempt, String text)
      throws IOException {
    Files.writeString(Path.of(staging.workFile(part, attempt)), text);
    Counters counters = new Counters();
    counters.add("LETTERS", text.length());
    staging.commit(part, attempt, counters);
  }

  private static List<Split> splits(long length) {
    return List.of(
        new Split(List.of(new Split.Piece(Location.parse("/in"), 0, length)), List.of()));
  }
}
