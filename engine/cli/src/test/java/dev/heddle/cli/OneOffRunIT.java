package dev.heddle.cli;

import static dev.heddle.cli.Sandbox.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cli.Sandbox.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code heddle run} with no cluster configured. */
class OneOffRunIT extends SandboxTestBase {
  @Test
  void printsEachIndex() {
    Command run =
        box.heddle("run", "-n", "4", "--", "sh", "-c", "echo $HEDDLE_TASK_INDEX").exits(0);

    assertThat(run.lines()).containsExactlyInAnyOrder("0", "1", "2", "3");
    assertThat(run.err().lines()).singleElement().asString().contains("no cluster is configured");
  }

  @Test
  void aFailingCommandGivesOneAndItsStderr() {
    String script = "echo fine; [ $HEDDLE_TASK_INDEX != 1 ] || { echo broken >&2; exit 3; }";
    Command run = box.heddle("run", "-n", "3", "--", "sh", "-c", script).exits(1);

    assertThat(run.lines()).containsExactly("fine", "fine", "fine");
    assertThat(run.err()).containsOnlyOnce("broken\n").contains("task 1 exited with status 3");
  }

  @Test
  void argumentsVariablesAndFilesArriveUntouched() throws IOException {
    Path script = box.folder.resolve("my script");
    Files.writeString(script, "#!/bin/sh\nprintf '[%s]\\n' \"$@\" \"$A\"\n");
    script.toFile().setExecutable(true);
    List<String> arguments =
        List.of(
            "a b", "", "$HOME", "*", "'\"`id`", "--help", "--", "@my script", "{{USER}}", "${x}");
    List<String> line =
        box.heddleLine("run", "--file", "my script", "--env", "A=1=$B", "--", "./my script");
    line.addAll(arguments);

    List<String> expected = new ArrayList<>(arguments);
    expected.add("1=$B");
    assertThat(box.start(line).exits(0).lines())
        .isEqualTo(expected.stream().map(text -> "[" + text + "]").toList());
  }

  @Test
  void largeBinaryOutputIsExact() throws IOException {
    byte[] data = new byte[20 << 20];
    new Random(1).nextBytes(data);
    Files.write(box.folder.resolve("data"), data);

    Command run = box.heddle("run", "--file", "data", "cat", "data").exits(0);

    assertThat(Arrays.mismatch(Sandbox.read(run.stdout()), data)).isEqualTo(-1);
  }

  @Test
  void linesOfConcurrentTasksNeverMix() {
    String script =
        "i=$HEDDLE_TASK_INDEX; head -c 3000000 /dev/zero | tr '\\0' $i; echo;"
            + " yes $i$i$i$i$i$i | head -n 200000";
    Command run = box.heddle("run", "-n", "4", "--vcores", "0", "sh", "-c", script).exits(0);

    List<String> lines = run.lines();
    assertThat(lines.size()).isEqualTo(4 * 200_001);
    assertThat(lines.stream().filter(line -> line.chars().distinct().count() != 1).count())
        .isZero();
    assertThat(lines.stream().map(String::length).distinct()).containsOnly(6, 3_000_000);
  }

  @Test
  void moreTasksThanFitRunInWavesAndAreRetried() {
    String script =
        "if mkdir \"$LOCAL_DIRS/$HEDDLE_TASK_INDEX\" 2>/dev/null; then exit 1; fi;"
            + " echo $HEDDLE_TASK_INDEX";
    String cores = Integer.toString(Runtime.getRuntime().availableProcessors());
    Command run =
        box.heddle("run", "-n", "30", "--vcores", cores, "--retries", "1", "sh", "-c", script);

    assertThat(run.exits(0).lines())
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, 30).mapToObj(Integer::toString).toList());
  }

  @Test
  @Tag("slow")
  void thousandsOfTasksEachRunOnce() {
    Command run = box.heddle("run", "-n", "2500", "printenv", "HEDDLE_TASK_INDEX").exits(0);

    assertThat(run.lines().stream().map(Integer::valueOf).sorted().toList())
        .isEqualTo(IntStream.range(0, 2500).boxed().toList());
  }

  @Test
  void ctrlCEndsEverything() {
    Command run = box.heddle("run", "sh", "-c", "setsid sleep 600 & echo started; sleep 600");
    soon().until(() -> run.out().equals("started\n"));
    assertThat(box.processes()).hasSizeGreaterThan(2);

    box.signal("INT", run.process().pid());

    assertThat(run.exits(130).err()).contains("killed application_");
  }

  @Test
  void aReaderThatLeavesEndsTheJob() {
    List<String> line = new ArrayList<>(List.of("sh", "-c", "\"$@\" | head -n 1", "sh"));
    line.addAll(box.heddleLine("run", "sh", "-c", "while echo again; do sleep 0.1; done"));

    assertThat(box.start(line).exits(0).lines()).containsExactly("again");
  }

  @Test
  void theNextRunClearsUpAfterOneThatWasKilled() {
    Command run = box.heddle("run", "sh", "-c", "echo started; sleep 600");
    soon().until(() -> run.out().equals("started\n"));
    run.process().destroyForcibly();
    run.end();
    assertThat(box.processes()).isNotEmpty();

    assertThat(box.heddle("run", "--json", "echo", "aside").exits(0).json().string("finalStatus"))
        .isEqualTo("SUCCEEDED");
  }
}
