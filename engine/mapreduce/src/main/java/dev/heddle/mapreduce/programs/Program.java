package dev.heddle.mapreduce.programs;

import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.io.InputFile;
import dev.heddle.mapreduce.io.Split;
import dev.heddle.mapreduce.job.JobException;
import dev.heddle.mapreduce.job.Work;
import dev.heddle.spi.sort.Combiner;
import dev.heddle.spi.sort.RecordReader;
import dev.heddle.spi.sort.RecordWriter;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** What a kind of job does. It keeps no state, since its methods run in different processes. */
public interface Program {
  /** Whether a job has reducers. */
  enum Reducers {
    NEVER,
    OPTIONAL,
    ALWAYS
  }

  static Program named(String name) {
    return switch (name) {
      case "wordcount" -> new WordCount();
      case "teragen" -> new TeraGen();
      case "terasort" -> new TeraSort();
      case "teravalidate" -> new TeraValidate();
      case "stream" -> new Streaming();
      default -> throw JobException.refusal("this release of Heddle has no job named " + name);
    };
  }

  Reducers reducers();

  /** In the client: checks the input, and adds the arguments that depend on it. */
  default Work prepare(Work work, List<InputFile> inputs, JobFiles files) throws IOException {
    return work;
  }

  /** In the master: the input of each map. */
  List<Split> splits(Work work, List<InputFile> inputs, JobFiles files) throws IOException;

  void map(Split split, RecordWriter out, Task task) throws IOException, InterruptedException;

  default Partitioner partitioner(Work work) {
    return Partitioner.byHash(work.reducers());
  }

  default Optional<Combiner> combiner() {
    return Optional.empty();
  }

  /** Takes a whole partition, in the order of its keys' bytes. */
  default void reduce(RecordReader sorted, RecordWriter out, Task task)
      throws IOException, InterruptedException {
    copy(sorted, out);
  }

  /** Whether each record of the output is followed by a line end. */
  boolean writesLines();

  static void copy(RecordReader in, RecordWriter out) throws IOException {
    while (in.next()) {
      out.write(
          in.key(), in.keyOffset(), in.keyLength(), in.value(), in.valueOffset(), in.valueLength());
    }
  }
}
