package dev.heddle.sort.hadoop;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapred.IFile;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.SpillRecord;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.util.Progress;
import org.apache.hadoop.util.ReflectionUtils;

/** A map task round any collector, whose output Hadoop's own reader reads. */
final class OneMap {
  final MapOutputCollector<Object, Object> collector;
  final Progress sortPhase = new Progress();
  private final JobConf job;
  private final Path folder;
  private final MapTask task;
  private final Task.TaskReporter reporter;

  OneMap(JobConf template, Path parent, MapOutputCollector<Object, Object> collector)
      throws Exception {
    this.collector = collector;
    folder = Files.createTempDirectory(parent, "map");
    job = new JobConf(template);
    job.set("mapreduce.cluster.local.dir", folder.toString());
    task =
        new MapTask("", new TaskAttemptID("test", 1, TaskType.MAP, 0, 0), 0, null, 1) {
          @Override
          public Progress getSortPhase() {
            return sortPhase;
          }
        };
    task.setConf(job);
    reporter = task.new TaskReporter(new Progress(), null);
    collector.init(new MapOutputCollector.Context(task, job, reporter));
  }

  OneMap finish() throws Exception {
    collector.flush();
    collector.close();
    return this;
  }

  long counter(TaskCounter name) {
    return reporter.getCounter(name).getValue();
  }

  Path data() throws IOException {
    return Path.of(task.getMapOutputFile().getOutputFile().toUri().getPath());
  }

  Path index() throws IOException {
    return Path.of(task.getMapOutputFile().getOutputIndexFile().toUri().getPath());
  }

  /** Everything in Hadoop's folder for output and spills. */
  List<String> fileNames() throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .filter(file -> file.getParent().endsWith("output"))
          .map(file -> file.getFileName().toString())
          .toList();
    }
  }

  /** Each record's partition, key and value, with a character for each byte. */
  List<List<String>> records() throws IOException {
    SpillRecord index = new SpillRecord(task.getMapOutputFile().getOutputIndexFile(), job);
    CompressionCodec codec =
        job.getCompressMapOutput()
            ? ReflectionUtils.newInstance(job.getMapOutputCompressorClass(null), job)
            : null;
    List<List<String>> records = new ArrayList<>();
    DataInputBuffer buffer = new DataInputBuffer();
    for (int partition = 0; partition < index.size(); partition++) {
      IndexRecord segment = index.getIndex(partition);
      FSDataInputStream in =
          FileSystem.getLocal(job).getRaw().open(task.getMapOutputFile().getOutputFile());
      in.seek(segment.startOffset);
      var reader = new IFile.Reader<>(job, in, segment.partLength, codec, null);
      while (reader.nextRawKey(buffer)) {
        String key = text(buffer);
        reader.nextRawValue(buffer);
        records.add(List.of("" + partition, key, text(buffer)));
      }
      if (reader.bytesRead != segment.rawLength) {
        throw new AssertionError("the index gives the wrong raw length");
      }
      reader.close();
    }
    return records;
  }

  private static String text(DataInputBuffer buffer) {
    return new String(buffer.getData(), 0, buffer.getLength(), StandardCharsets.ISO_8859_1);
  }
}
