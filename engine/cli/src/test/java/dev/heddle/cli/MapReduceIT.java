package dev.heddle.cli;

import static dev.heddle.cli.Sandbox.soon;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cli.Sandbox.Command;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs on the one-off cluster. */
class MapReduceIT extends MapReduceTestBase {
  private static final String ONE_MAP_OF_TEN_BUFFERS =
      " -Dmapreduce.task.io.sort.mb=1 -Dmapreduce.input.fileinputformat.split.maxsize=99000000"
          + " -Dmapreduce.job.reduces=3 -Dheddle.mapreduce.collector=";

  @ParameterizedTest
  @ValueSource(strings = {"radix", "hash"})
  void wordcountAgreesWithSortAndUniq(String collector) throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    while (text.size() < 11 << 20) {
      for (String folder : List.of("docs", "engine/core/src", "engine/nodemanager/src")) {
        try (Stream<Path> files = Files.walk(Sandbox.ROOT.resolve(folder))) {
          files
              .filter(file -> Files.isRegularFile(file) && !file.toString().endsWith(".png"))
              .forEach(file -> text.writeBytes(Sandbox.read(file)));
        }
      }
    }
    Files.write(box.folder.resolve("text"), text.toByteArray());

    Command job = mr("wordcount text out" + ONE_MAP_OF_TEN_BUFFERS + collector).exits(0);

    assertThat(job.err()).doesNotContain("ignor");
    assertThat(counter(job, "MAPS")).isEqualTo(1);
    assertWhole("out", 3);
    shell(
        "tr -s '[:space:]' '\\n' <text | grep -av '^$' | sort | uniq -c"
            + " | sed -E 's/^ *([0-9]+) (.*)/\\2\\t\\1/' | sort | cmp - <(sort out/part-*)");
  }

  @Test
  void terasortValidatesWithEveryCollector() {
    Command made = mr("teragen 120000 rows -Dmapreduce.job.maps=7").exits(0);
    assertWhole("rows", 7);
    assertThat(counter(made, "CONTAINERS"))
        .isLessThanOrEqualTo(Runtime.getRuntime().availableProcessors());
    for (String collector : List.of("radix", "hash")) {
      Command sorted =
          mr("terasort rows " + collector + ONE_MAP_OF_TEN_BUFFERS + collector).exits(0);
      assertThat(counter(sorted, "SPILLS")).isGreaterThanOrEqualTo(10);
      assertWhole(collector, 3);
    }
    shell(
        "hex() { cat $1/part-* | basenc --base16 -w200; };"
            + " hex rows | sort | cmp - <(hex radix); diff -r radix hash");

    Command checked =
        mr("teravalidate radix -Dmapreduce.input.fileinputformat.split.maxsize=1000050").exits(0);
    assertThat(counter(checked, "MAP_INPUT_RECORDS")).isEqualTo(120_000);
    assertThat(counter(checked, "CHECKSUM")).isPositive().isEqualTo(counter(made, "CHECKSUM"));

    // Each part is in order, and only the step from one map's input to the next is not.
    shell("mv hash/part-r-00000 hash/part-r-00003");
    mr("teravalidate hash -Dmapreduce.input.fileinputformat.split.maxsize=5000000")
        .isRefused(1, "row 1 of", "part-r-00003 is out of order");
  }

  @Test
  void aStreamingJobRunsTheUsersProgramsOnFilesAsPeopleSaveThem() throws IOException {
    Path in = Files.createDirectory(box.folder.resolve("in"));
    Files.writeString(in.resolve("naïve, 100% [1].txt"), "\ufeffb\t1\r\na\r\nb\t2");
    Files.write(in.resolve("latin"), "caf\u00e9\n\n".getBytes(ISO_8859_1));
    Files.createFile(in.resolve("empty"));
    shell("echo a | gzip >in/packed.gz; head -c 3000000 /dev/zero | tr '\\0' x >in/long");
    Files.writeString(
        box.folder.resolve("map.sh"),
        """
        #!/bin/sh
        [ -f "$mapreduce_map_input_file" ] || exit 1
        echo "reporter:counter:$GROUP,files,1" >&2
        exec cat
        """);

    Command job =
        mr(
                "stream --mapper map.sh --file map.sh --env GROUP=mine in out -Dmapreduce.task.io.sort.mb=1 --json",
                "--reducer",
                "LC_ALL=C cut -f1 | LC_ALL=C uniq -c | sed 's/^ *//'")
            .exits(0);

    assertThat(job.json().object("counters").longValue("mine.files")).isEqualTo(4);
    assertThat(Files.readString(box.folder.resolve("out/part-r-00000"), ISO_8859_1))
        .isEqualTo("1 \n2 a\n2 b\n1 caf\u00e9\n1 " + "x".repeat(3_000_000) + "\n");
  }

  @Test
  void aFailedTaskIsTriedAgainAndWhatItWroteIsDropped() {
    shell("seq 200000 >in");

    Command job =
        mr(
                "stream in out -Dmapreduce.job.reduces=0 -Dmapreduce.map.memroy.mb=9 -Dmapreduce.job.maps=3"
                    + " -Dyarn.nodemanager.resource.cpu-vcores=1 -Dyarn.scheduler.minimum-allocation-mb=7",
                "--mapper",
                "head -3; [ $HEDDLE_TASK_ATTEMPT = 2 ] || { echo flaky >&2; exit 3; }")
            .exits(0);

    assertThat(box.folder.resolve("out/part-r-00000")).hasContent("1\n2\n3\n");
    assertThat(job.err())
        .contains("map 0 failed", "status 3: flaky")
        .contains(
            ": -D mapreduce.map.memroy.mb, -D mapreduce.job.maps, -D yarn.scheduler.minimum-allocation-mb\n");
    assertWhole("out", 1);
  }

  @Test
  void aJobThatFailsShowsTheProgramsLastWordsAndLeavesNoOutput() {
    shell("seq 10 >in");

    mr(
            "stream in out --mapper cat -Dmapreduce.reduce.maxattempts=2",
            "--reducer",
            "seq 9000 >&2; no-such-program")
        .isRefused(1, "reducer 0 failed 2 times", "status 127", "no-such-program: not found");

    assertThat(box.folder.resolve("out")).doesNotExist();
    assertNothingIsStaged();
  }

  @Test
  void mistakesAreRefusedInOneLine() {
    shell("seq 10 >in; mkdir taken");

    mr("wordcount in taken").isRefused(2, "taken exists already");
    mr("wordcount absent out").isRefused(2, "absent: no such file");
    mr("wordcount in").isRefused(2, "IN OUT");
    mr("stream in out --mapper cat --env NO_SUCH_VARIABLE").isRefused(2, "is not set here");
    mr("wordcount in out --jar in").isRefused(2, "--jar in cannot be read");
    mr("wordcount in out -Dmapreduce.map.java.opts=-Xmx2g")
        .isRefused(2, "does not fit", "-Xmx819m");
    mr("wordcount in out -Dheddle.mapreduce.collector=quick")
        .isRefused(2, "\"quick\"", "hash, radix");
    assertNothingIsStaged();
  }

  @Test
  @Tag("slow")
  void rarerMistakesAreRefusedToo() {
    shell("seq 10 >in; seq 9999 | gzip | head -c 500 >cut.gz || true");

    mr("wordcount s3://bucket/in out").isRefused(2, "s3://bucket is not supported");
    mr("terasort in out").isRefused(2, "21 bytes", "100-byte rows");
    mr("wordcount in in/out").isRefused(2, "in/out");
    mr("wordcount in out -Dmapreduce.reduce.memory.mb=99999999")
        .isRefused(2, "mapreduce.reduce.memory.mb");
    mr("wordcount in out -Dheddle.mapreduce.shuffle=none").isRefused(2, "no shuffle named", "pull");
    mr("wordcount in out -Dmapreduce.task.io.sort.factor=many").isRefused(2, "sort.factor");
    mr("wordcount cut.gz out").isRefused(1, "cut.gz is a damaged gzip file");
    mr("wordcount in out -Dmapreduce.map.java.opts=-XX:+NoSuchThing")
        .isRefused(1, "could not start", "NoSuchThing");
    mr("wordcount in out -Dyarn.nodemanager.aux-services=").isRefused(1, "heddle_shuffle");
    mr(
            "stream in out -Dmapreduce.task.timeout=500 -Dmapreduce.map.maxattempts=1",
            "--mapper",
            "sleep 600")
        .isRefused(1, "nothing for 500 ms");
    shell("head -c 30000000 /dev/zero >wide");
    mr("wordcount wide out -Dmapreduce.map.java.opts=-Xmx100m")
        .isRefused(1, "wide has a line of over", "memory.mb");
    assertNothingIsStaged();
  }

  @Test
  void noInputGivesAnEmptyOutput() {
    shell("mkdir in; touch in/empty");

    mr("wordcount in new/out").exits(0);

    assertWhole("new/out", 1);
    assertThat(box.folder.resolve("new/out/part-r-00000")).isEmptyFile();
  }

  @Test
  void ctrlCLeavesNothing() {
    shell("seq 10 >in");
    Command job =
        mr(
            "stream in out",
            "--env",
            "BOX=" + box.folder,
            "--mapper",
            "touch \"$BOX/began\"; sleep 600");
    soon().until(() -> Files.exists(box.folder.resolve("began")));

    box.signal("INT", job.process().pid());

    assertThat(job.exits(130).err()).contains("killed application_");
    assertThat(box.folder.resolve("out")).doesNotExist();
    assertNothingIsStaged();
  }
}
