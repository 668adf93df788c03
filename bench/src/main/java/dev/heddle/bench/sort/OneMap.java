package dev.heddle.bench.sort;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.IFile;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.SpillRecord;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.util.Progress;
import org.apache.hadoop.util.ReflectionUtils;

/** A Hadoop map task with its collector open, and its buffer allocated. */
final class OneMap {
  /** Holds all of either kind of data, on either side. */
  static final int ROOMY_MB = 256;

  private final JobConf job = new JobConf();
  private final MapOutputCollector<Text, Writable> collector;
  private final MapOutputFile files;
  private final Data data;

  OneMap(Sorter sorter, Data data, int bufferMb, Path folder)
      throws IOException, ClassNotFoundException {
    this.data = data;
    job.set(MRConfig.LOCAL_DIR, folder.toString());
    job.setNumReduceTasks(Data.PARTITIONS);
    job.setMapOutputKeyClass(Text.class);
    job.setMapOutputValueClass(data.valueClass);
    job.setInt(MRJobConfig.IO_SORT_MB, bufferMb);
    // Hadoop at its best: no spill that it can avoid, one merge pass, and large writes.
    job.setFloat(MRJobConfig.MAP_SORT_SPILL_PERCENT, bufferMb >= ROOMY_MB ? 0.99f : 0.8f);
    job.setInt(MRJobConfig.IO_SORT_FACTOR, 100);
    job.setInt("io.file.buffer.size", 128 << 10);

    Progress sortPhase = new Progress();
    MapTask task =
        new MapTask("", new TaskAttemptID("bench", 1, TaskType.MAP, 0, 0), 0, null, 1) {
          @Override
          public Progress getSortPhase() {
            return sortPhase;
          }
        };
    task.setConf(job);
    files = task.getMapOutputFile();
    collector = sorter.create();
    collector.init(
        new MapOutputCollector.Context(task, job, task.new TaskReporter(new Progress(), null)));
  }

  /** From the first record to the finished files. */
  void run(Data.Mapper mapper) throws IOException, InterruptedException, ClassNotFoundException {
    mapper.map(collector::collect);
    collector.flush();
    collector.close();
  }

  /** Reads the output with Hadoop's reader, and fails unless it is the input, sorted. */
  void check(Fingerprint input) throws IOException {
    SpillRecord index = new SpillRecord(files.getOutputIndexFile(), job);
    Fingerprint output = new Fingerprint();
    for (int partition = 0; partition < index.size(); partition++) {
      try (FSDataInputStream in = FileSystem.getLocal(job).getRaw().open(files.getOutputFile())) {
        read(in, index.getIndex(partition), partition, output);
      }
    }
    output.requireSameAs(input);
  }

  private void read(FSDataInputStream in, IndexRecord segment, int partition, Fingerprint output)
      throws IOException {
    in.seek(segment.startOffset);
    IFile.Reader<Text, Writable> reader =
        new IFile.Reader<>(job, in, segment.partLength, null, null);
    DataInputBuffer bytes = new DataInputBuffer();
    Text previous = new Text();
    Text key = new Text();
    Writable value = ReflectionUtils.newInstance(data.valueClass, job);
    while (reader.nextRawKey(bytes)) {
      key.readFields(bytes);
      reader.nextRawValue(bytes);
      value.readFields(bytes);
      if (previous.compareTo(key) > 0) {
        throw new IllegalStateException("partition " + partition + " is out of order");
      }
      previous.set(key);
      output.collect(key, value, partition);
    }
    reader.close();
  }

  void deleteFiles() throws IOException {
    files.removeAll();
  }
}
