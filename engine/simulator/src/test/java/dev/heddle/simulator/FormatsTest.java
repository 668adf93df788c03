package dev.heddle.simulator;

import static dev.heddle.simulator.Replays.job;
import static dev.heddle.simulator.Replays.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The formats other than Alibaba's. */
class FormatsTest {
  private static final String SWIM =
      "a\t9\t9\t268435457\t1073741825\t0\nb\t1200\t1191\t0\t0\t8388608\n";
  private static final String SWF_ROW =
      "  7  1460 -1  3726 128 -1 -1 -1 -1 -1 -1 2 1 -1 1 -1 -1 -1\n";
  private static final String SWF =
      "; Note: it's \"x, 1, 2, 3\n; MaxProcs: 256\n; Queue: 1 batch\n" + SWF_ROW;
  private static final Need TASK = Need.of(Trace.TASK);

  @TempDir Path dir;

  private Path file(String text) throws IOException {
    return Files.writeString(dir.resolve("in"), text);
  }

  private Path jsonFile(String text) throws IOException {
    return file(text.replace('\'', '"'));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        SWIM,
        "\ufeffSampled jobs\r\n\r\nname,submit,gap,input,shuffle,output\r\na,9,9,\"268,435,457\",1073741825,0,,\r\n,,,\r\nb,\"1,200\",1191,0,0,8388608",
        "sep=;\n;a;9;9;268 435 457;1.073.741.825;0\n;b;1200,0;1191;0;0;8388608\n",
        "a  9  9  268435457 1073741825 0 inputPath1\nb 1200 1191 0 0 8388608 inputPath2"
      })
  void swimBecomesMapsAndThenReduces(String text) throws IOException {
    assertThat(Trace.read(file(text)).jobs())
        .containsExactly(
            Job.anonymous(
                "a", 9000, List.of(new Tasks(0, TASK, 3, 16_000), new Tasks(1, TASK, 2, 70_000))),
            Job.anonymous("b", 1_200_000, List.of(new Tasks(0, TASK, 1, 6000))));
  }

  @Test
  void noSwimTaskRunsForMoreThanAnHour() throws IOException {
    assertThat(Trace.read(file("a 0 0 0 0 9000000000000")).jobs().get(0).tasks())
        .containsExactly(new Tasks(0, TASK, 1, 3_600_000));
  }

  @Test
  void reducesWaitForTheLastMap() throws IOException {
    ReplayResult result = new Replay(file(SWIM)).run();
    assertThat(json(result).at("/jobSeconds/max").asInt()).isEqualTo(16 + 70);
    assertThat(result.toText()).contains("SWIM has only bytes", "128 MiB", "60% full");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        SWF,
        ";,MaxProcs:,256,,,\r\n;,Queue:,1,batch\r\n,7,1460,-1,\"3,726\",128,-1,-1,-1,-1,-1,-1,2,1,-1,1,-1,-1,-1\r\n",
        "\"; MaxProcs: 256\";;\n\";\";Queue:;1;batch\n;7;1460;-1;3 726;128,0;-1;-1;-1;-1;-1;-1,0;2;1;-1;1;-1;-1;-1",
        "; MaxProcs: 256\n; Queue: 1 batch\n7\t1460\t5\t3726\t-1\t1.5\t-1\t128\t-1\t-1\t1\t2\t1\t-1\t1\t-1\t-1\t-1"
      })
  void anSwfJobIsAGang(String text) throws IOException {
    Trace trace = Trace.read(file(text));
    Tasks gang = new Tasks(0, new Need(Trace.TASK, 0, List.of(), "", true), 128, 3_726_000);
    assertThat(trace.jobs())
        .containsExactly(
            new Job("job 7", 1_460_000, "batch", "user2", "group1", "", List.of(gang)));
    assertThat(trace.cluster().nodes()).hasSize(256);
  }

  @Test
  void swfRowsThatNeverRanAreLeftOutAndCounted() throws IOException {
    Trace trace =
        Trace.read(file(SWF + SWF_ROW.replace("3726", "-1") + SWF_ROW.replace("128", "0")));
    assertThat(trace.jobs()).hasSize(1);
    assertThat(trace.notes()).anyMatch(note -> note.contains("2 rows"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "c 1 1 lots 0 0# input bytes \"lots\" must be a number",
        "c 1 1 5 0# the row has 5 cells, and a row of SWIM has 6",
        "c 1 1 5 0 0 0# the row has 7 cells",
        "c -1 1 5 0 0# submit time \"-1\" must be a number, 0 or more",
        "c 1 1 1.5 0 0# input bytes \"1.5\" must be a whole number",
        "c 1 1 13421772800000000 1 0# too many containers",
        "Total 1 1 5 0 0# this looks like a row of totals"
      })
  void aMalformedSwimRowIsNamedEvenIfItIsTheFirst(String row, String cause) throws IOException {
    String tabbed = row.replace(' ', '\t') + "\n";
    assertThatThrownBy(() -> Trace.read(file(tabbed + SWIM)))
        .hasMessageContaining("in:1: " + cause);
    assertThatThrownBy(() -> Trace.read(file(SWIM + "\n" + tabbed)))
        .hasMessageContaining("in:4: " + cause);
  }

  @Test
  void aMalformedSwfRowIsNamed() {
    assertThatThrownBy(() -> Trace.read(file(SWF + SWF_ROW.replace("3726", "long"))))
        .hasMessageContaining("in:5: run time must be a number");
    assertThatThrownBy(() -> Trace.read(file(SWF + SWF_ROW + "8 1461 -1")))
        .hasMessageContaining("in:6: the row has 3 cells");
    assertThatThrownBy(() -> Trace.read(file("Dear reader,\n")))
        .hasMessageContaining("not a trace");
  }

  @Test
  void slsJobsAreReadInSequenceOrInAnArray() throws IOException {
    String cluster = "{'num.nodes': 5, 'num.racks': 2}";
    String job =
        """
        {'job.start.ms': '5', 'job.count': 2, 'job.user': 'é', 'job.queue.name': 'q', 'jop': 1, 'job.tasks': [
          {'count': 3, 'container.duration.ms': 7, 'container.memory-mb': 2048, 'container.host': '/r/h'},
          {'container.start.ms': 1, 'container.end.ms': 10, 'container.type': 'reduce', 'container.priority': 10},]}
        """;
    List<Tasks> tasks =
        List.of(
            new Tasks(0, new Need(new Size(2048, 1, 0), 20, List.of(), "/r/h", false), 3, 7),
            new Tasks(1, new Need(Trace.TASK, 10, List.of(), "", false), 1, 9));
    Job expected = new Job("job 1", 5, "q", "é", "", "", tasks);
    Trace trace = Trace.read(jsonFile(cluster + job));
    assertThat(trace.jobs()).containsExactly(expected, expected);
    assertThat(trace.cluster().nodes()).hasSize(5);
    assertThat(trace.notes()).anyMatch(note -> note.contains("no effect: jop."));

    Path utf16 =
        Files.writeString(
            dir.resolve("in"),
            ("[" + cluster + "," + job + "]").replace('\'', '"'),
            StandardCharsets.UTF_16);
    assertThat(Trace.read(utf16).jobs()).containsExactly(expected, expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      value = {
        "{'job.tasks': [{'duration.ms': 1}]}# job.start.ms is missing",
        "{'job.start.ms': 0, 'job.tasks': [{'duration.ms': 'long'}]}# duration.ms \"long\" must be a number",
        "{'job.start.ms': 0, 'job.tasks': [{'container.start.ms': 2, 'container.end.ms': 1}]}# container.end.ms is before",
        "{'job.start.ms': 0, 'job.tasks': 5}# job.tasks must be a list",
        "{'job.start.ms': 0, 'job.start.ms': 1}# malformed JSON: Duplicate field",
        "{'job.start.ms': 0, 'job.tasks': [# the file ends in the middle",
        "{'rack': 'r', 'nodes': []}# this is a node list"
      })
  void malformedJsonIsNamedByLine(String object, String cause) {
    assertThatThrownBy(() -> Trace.read(jsonFile(job("q", "u", 0, 1, 1) + "\n" + object)))
        .isInstanceOf(ReplayException.class)
        .hasMessageContaining("in:3: " + cause);
  }

  @Test
  void deepJsonIsRefused() {
    assertThatThrownBy(() -> Trace.read(jsonFile("{'a':" + "[".repeat(100_000))))
        .isInstanceOf(ReplayException.class)
        .hasMessageContaining("nesting depth");
  }

  @Test
  void eachRumenAttemptThatRanIsAContainer() throws IOException {
    Trace trace =
        Trace.read(
            jsonFile(
                """
                {'jobID': 'j', 'user': 'u', 'queue': 'q', 'submitTime': 1000,
                 'jobProperties': {'mapreduce.reduce.memory.mb': '3072', 'mapreduce.map.memory.mb': '-1'},
                 'mapTasks': [{'attempts': [{'startTime': -1, 'finishTime': -1, 'hostName': null},
                                            {'startTime': 1001, 'finishTime': 1005, 'hostName': '/r/h'}]}],
                 'reduceTasks': [{'attempts': [{'startTime': 1005, 'finishTime': 1006}]}]}
                """));
    assertThat(trace.jobs().get(0).tasks())
        .containsExactly(
            new Tasks(0, TASK.near("/r/h"), 1, 4),
            new Tasks(1, Need.of(new Size(3072, 1, 0)), 1, 1));
    assertThat(trace.cluster().nodes()).containsExactly(Node.plain("h", "r", SlsNodes.SIZE));
    assertThat(trace.notes()).anyMatch(note -> note.contains("1 attempt."));
  }

  @Test
  void syntheticJobsFollowTheirDistributions() throws IOException {
    Path file =
        jsonFile(
            """
            {'num_nodes': 3, 'num_jobs': 2000, 'rand_seed': 7, 'workloads': [{'queue_name': 'q',
              'time_distribution': [{'time': 0, 'weight': 0}, {'time': 10, 'weight': 1}, {'time': 20, 'weight': 0}],
              'job_classes': [{'tasks': [{'type': 'map', 'count': {'val': 2}, 'time': {'val': 10, 'std': 5},
                                          'max_memory': {'val': 512}, 'max_vcores': {'val': 2}}]}]}]}
            """);
    List<Job> jobs = Trace.read(file).jobs();
    assertThat(jobs).hasSize(2000).isEqualTo(Trace.read(file).jobs());
    assertThat(jobs)
        .allMatch(
            job ->
                job.arrivalMillis() >= 10_000
                    && job.arrivalMillis() <= 20_000
                    && job.containers() == 2);
    assertThat(
            jobs.stream().mapToLong(job -> job.tasks().get(0).runMillis()).average().orElseThrow())
        .isCloseTo(10_000, within(400.0));
    assertThat(jobs.get(0).tasks().get(0).need().size()).isEqualTo(new Size(512, 2, 0));
  }

  @Test
  void nodeListsGiveSizesAndLabels() throws IOException {
    List<String> notes = new ArrayList<>();
    String rack =
        "{'rack': 'r', 'nodes': [{'node': 'a', 'vcores': 2, 'labels': 'x(exclusive=false), y'}, {}]}\n";
    assertThat(NodeChoice.read(jsonFile(rack), notes).nodes())
        .containsExactly(new Node("a", "r", new Size(10_240, 2, 0), "", "x", true));
    assertThat(notes).hasSize(3);
    assertThatThrownBy(() -> NodeChoice.read(jsonFile(rack + rack), notes))
        .hasMessageContaining("in:2: the node \"/r/a\" is listed twice");
    assertThat(
            NodeChoice.read(
                    jsonFile("{'children': [{'name': 'r', 'children': [{'name': 'a'}]}]}"), notes)
                .nodes())
        .containsExactly(Node.plain("a", "r", SlsNodes.SIZE));
  }
}
