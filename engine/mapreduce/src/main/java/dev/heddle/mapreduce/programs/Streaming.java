package dev.heddle.mapreduce.programs;

import dev.heddle.config.JobSettings;
import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.io.InputFile;
import dev.heddle.mapreduce.io.LineReader;
import dev.heddle.mapreduce.io.Split;
import dev.heddle.mapreduce.io.Splitter;
import dev.heddle.mapreduce.io.TextInput;
import dev.heddle.mapreduce.job.JobException;
import dev.heddle.mapreduce.job.Work;
import dev.heddle.spi.sort.RecordReader;
import dev.heddle.spi.sort.RecordWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs a user's programs as mapper and reducer. A line's key ends at its first tab, and its value
 * keeps that tab, so a line reaches the reducer exactly as the mapper wrote it.
 */
final class Streaming implements Program {
  private static final String VARIABLE = "env.";

  @Override
  public Reducers reducers() {
    return Reducers.OPTIONAL;
  }

  @Override
  public Work prepare(Work work, List<InputFile> inputs, JobFiles files) {
    if (work.reducers() == 0 && !work.argument("reducer").isEmpty()) {
      throw JobException.refusal(
          JobSettings.REDUCERS + " is 0, so --reducer would never run; leave one of them out");
    }
    return work;
  }

  /** One file to a map, so that the mapper can be told its name. */
  @Override
  public List<Split> splits(Work work, List<InputFile> inputs, JobFiles files) throws IOException {
    return new Splitter(files, work.splitBytes(), false).cutText(inputs);
  }

  @Override
  public void map(Split split, RecordWriter out, Task task)
      throws IOException, InterruptedException {
    Map<String, String> variables = variables(task);
    variables.put("mapreduce_map_input_file", split.pieces().get(0).file().toString());
    try (TextInput input = new TextInput(split, task.files(), task::advance)) {
      new Pipe("mapper", variables, task).run(stdin -> feed(input, stdin, task), out);
    }
  }

  private static void feed(TextInput input, RecordWriter stdin, Task task) throws IOException {
    long lines = 0;
    try {
      for (LineReader line = input.line(); input.next(); lines++) {
        stdin.write(line.buffer(), line.start(), line.length(), line.buffer(), 0, 0);
      }
    } finally {
      task.count(Task.INPUT_RECORDS, lines);
    }
  }

  @Override
  public void reduce(RecordReader sorted, RecordWriter out, Task task)
      throws IOException, InterruptedException {
    if (task.work().argument("reducer").isEmpty()) {
      Program.copy(sorted, out);
    } else {
      new Pipe("reducer", variables(task), task).run(stdin -> Program.copy(sorted, stdin), out);
    }
  }

  @Override
  public boolean writesLines() {
    return true;
  }

  /** The names are those of Hadoop's streaming, but for the attempt's. */
  private static Map<String, String> variables(Task task) {
    Map<String, String> variables = new HashMap<>();
    variables.put("PATH", System.getenv("PATH") + ":" + Path.of("").toAbsolutePath());
    variables.put("mapreduce_task_ismap", Boolean.toString(task.isMap()));
    variables.put("mapreduce_task_partition", Integer.toString(task.index()));
    variables.put("mapreduce_job_reduces", Integer.toString(task.work().reducers()));
    variables.put("HEDDLE_TASK_ATTEMPT", Integer.toString(task.attempt()));
    task.work()
        .arguments()
        .forEach(
            (name, value) -> {
              if (name.startsWith(VARIABLE)) {
                variables.put(name.substring(VARIABLE.length()), value);
              }
            });
    return variables;
  }
}
