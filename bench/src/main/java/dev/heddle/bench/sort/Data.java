package dev.heddle.bench.sort;

import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;

/** What the map writes. It is made beforehand, so that only the collector is timed. */
public enum Data {
  /** Random keys of 10 bytes and values of 90, partitioned by range. */
  TERASORT("Terasort", 2_000_000, Text.class) {
    @Override
    public Mapper mapper(int records) {
      byte[] rows = new byte[records * 100];
      new SplittableRandom(1).nextBytes(rows);
      return out -> {
        Text key = new Text();
        Text value = new Text();
        for (int row = 0; row < rows.length; row += 100) {
          key.set(rows, row, 10);
          value.set(rows, row + 10, 90);
          out.collect(key, value, Byte.toUnsignedInt(rows[row]) * PARTITIONS / 256);
        }
      };
    }
  },

  /** Words of 3 to 10 letters, drawn from 100,000 by Zipf's law, partitioned by hash. */
  WORDS("Words", 8_000_000, IntWritable.class) {
    @Override
    public Mapper mapper(int records) {
      byte[] text = text(records);
      return out -> {
        Text key = new Text();
        IntWritable one = new IntWritable(1);
        for (int at = 0; text[at] > 0; at += 1 + text[at]) {
          key.set(text, at + 1, text[at]);
          out.collect(key, one, (key.hashCode() & Integer.MAX_VALUE) % PARTITIONS);
        }
      };
    }
  };

  public static final int PARTITIONS = 16;

  private static final int VOCABULARY = 100_000;
  private static final int LONGEST_WORD = 10;

  /** Takes a record, whose objects are used again for the next. */
  public interface Output {
    void collect(Text key, Writable value, int partition) throws IOException, InterruptedException;
  }

  /** Writes the same records each time. */
  public interface Mapper {
    void map(Output out) throws IOException, InterruptedException;
  }

  final String label;
  final int records;
  final Class<? extends Writable> valueClass;

  Data(String label, int records, Class<? extends Writable> valueClass) {
    this.label = label;
    this.records = records;
    this.valueClass = valueClass;
  }

  public abstract Mapper mapper(int records);

  /** Each word follows its length, and a zero ends them. */
  private static byte[] text(int words) {
    SplittableRandom random = new SplittableRandom(1);
    byte[][] vocabulary = new byte[VOCABULARY][];
    double[] weightUpTo = new double[VOCABULARY];
    for (int rank = 0; rank < VOCABULARY; rank++) {
      vocabulary[rank] = new byte[random.nextInt(3, LONGEST_WORD + 1)];
      for (int i = 0; i < vocabulary[rank].length; i++) {
        vocabulary[rank][i] = (byte) random.nextInt('a', 'z' + 1);
      }
      weightUpTo[rank] = (rank == 0 ? 0 : weightUpTo[rank - 1]) + 1.0 / (rank + 1);
    }
    byte[] text = new byte[words * (LONGEST_WORD + 1) + 1];
    for (int i = 0, at = 0; i < words; i++) {
      int found = Arrays.binarySearch(weightUpTo, random.nextDouble(weightUpTo[VOCABULARY - 1]));
      byte[] word = vocabulary[found < 0 ? ~found : found];
      text[at] = (byte) word.length;
      System.arraycopy(word, 0, text, at + 1, word.length);
      at += 1 + word.length;
    }
    return text;
  }
}
