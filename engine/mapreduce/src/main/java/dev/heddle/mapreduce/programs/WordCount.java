package dev.heddle.mapreduce.programs;

import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.io.InputFile;
import dev.heddle.mapreduce.io.LineReader;
import dev.heddle.mapreduce.io.Split;
import dev.heddle.mapreduce.io.Splitter;
import dev.heddle.mapreduce.io.TextInput;
import dev.heddle.mapreduce.job.Work;
import dev.heddle.spi.sort.Combiner;
import dev.heddle.spi.sort.RecordReader;
import dev.heddle.spi.sort.RecordWriter;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Counts words, which are runs of bytes between ASCII white space. */
final class WordCount implements Program {
  private static final VarHandle COUNT =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  @Override
  public Reducers reducers() {
    return Reducers.ALWAYS;
  }

  @Override
  public List<Split> splits(Work work, List<InputFile> inputs, JobFiles files) throws IOException {
    return new Splitter(files, work.splitBytes(), true).cutText(inputs);
  }

  @Override
  public void map(Split split, RecordWriter out, Task task) throws IOException {
    byte[] one = new byte[Long.BYTES];
    COUNT.set(one, 0, 1L);
    long lines = 0;
    try (TextInput input = new TextInput(split, task.files(), task::advance)) {
      for (LineReader line = input.line(); input.next(); lines++) {
        writeWords(line.buffer(), line.start(), line.start() + line.length(), one, out);
      }
    }
    task.count(Task.INPUT_RECORDS, lines);
  }

  private static void writeWords(byte[] text, int from, int to, byte[] one, RecordWriter out)
      throws IOException {
    int start = from;
    for (int at = from; at <= to; at++) {
      if (at == to || text[at] == ' ' || (text[at] <= '\r' && text[at] >= '\t')) {
        if (at > start) {
          out.write(text, start, at - start, one, 0, Long.BYTES);
        }
        start = at + 1;
      }
    }
  }

  @Override
  public Optional<Combiner> combiner() {
    return Optional.of(new Sum(false));
  }

  @Override
  public void reduce(RecordReader sorted, RecordWriter out, Task task) throws IOException {
    new Sum(true).combine(sorted, out);
  }

  @Override
  public boolean writesLines() {
    return true;
  }

  /** Adds up each run of equal keys. */
  private static final class Sum implements Combiner {
    private final boolean asText;
    private final byte[] value = new byte[24];
    private byte[] key = new byte[64];
    private int keyLength;

    Sum(boolean asText) {
      this.asText = asText;
    }

    @Override
    public void combine(RecordReader in, RecordWriter out) throws IOException {
      boolean more = in.next();
      while (more) {
        keyLength = in.keyLength();
        if (key.length < keyLength) {
          key = new byte[keyLength];
        }
        System.arraycopy(in.key(), in.keyOffset(), key, 0, keyLength);
        long sum = 0;
        do {
          sum += (long) COUNT.get(in.value(), in.valueOffset());
          more = in.next();
        } while (more
            && Arrays.equals(
                key, 0, keyLength, in.key(), in.keyOffset(), in.keyOffset() + in.keyLength()));
        write(sum, out);
      }
    }

    private void write(long sum, RecordWriter out) throws IOException {
      int start = value.length;
      if (asText) {
        for (long left = sum; left > 0; left /= 10) {
          value[--start] = (byte) ('0' + left % 10);
        }
        value[--start] = '\t';
      } else {
        start -= Long.BYTES;
        COUNT.set(value, start, sum);
      }
      out.write(key, 0, keyLength, value, start, value.length - start);
    }

    @Override
    public boolean fold(
        byte[] total,
        int totalOffset,
        int totalLength,
        byte[] more,
        int moreOffset,
        int moreLength) {
      COUNT.set(
          total,
          totalOffset,
          (long) COUNT.get(total, totalOffset) + (long) COUNT.get(more, moreOffset));
      return true;
    }
  }
}
