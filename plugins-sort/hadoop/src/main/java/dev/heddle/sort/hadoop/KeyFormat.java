package dev.heddle.sort.hadoop;

import dev.heddle.spi.sort.KeyOrder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.apache.hadoop.mapred.JobConf;

/**
 * How to sort a job's serialized keys. A faster way than its comparator is taken only for exactly
 * Hadoop's own key class, comparator and serialization, since a subclass may do anything.
 */
record KeyFormat(Framing framing, KeyOrder order) {
  private interface Prefix {
    long of(byte[] key, int offset) throws IOException;
  }

  private record Strings(Class<?> key, Class<?> comparator, Framing framing) {}

  private record Numbers(Class<?> key, Class<?> comparator, Prefix prefix) {}

  private static final List<Strings> STRINGS =
      List.of(
          new Strings(Text.class, Text.Comparator.class, Framing.VARIABLE),
          new Strings(BytesWritable.class, BytesWritable.Comparator.class, Framing.FIXED),
          new Strings(NullWritable.class, NullWritable.Comparator.class, Framing.NONE));

  private static final List<Numbers> NUMBERS =
      List.of(
          new Numbers(
              ShortWritable.class,
              ShortWritable.Comparator.class,
              (key, at) -> signed((long) WritableComparator.readUnsignedShort(key, at) << 48)),
          new Numbers(
              IntWritable.class,
              IntWritable.Comparator.class,
              (key, at) -> signed((long) WritableComparator.readInt(key, at) << 32)),
          new Numbers(
              LongWritable.class,
              LongWritable.Comparator.class,
              (key, at) -> signed(WritableComparator.readLong(key, at))),
          new Numbers(
              LongWritable.class,
              LongWritable.DecreasingComparator.class,
              (key, at) -> ~signed(WritableComparator.readLong(key, at))),
          new Numbers(
              VIntWritable.class,
              WritableComparator.class,
              (key, at) -> signed(WritableComparator.readVLong(key, at) << 32)),
          new Numbers(
              VLongWritable.class,
              WritableComparator.class,
              (key, at) -> signed(WritableComparator.readVLong(key, at))),
          new Numbers(
              FloatWritable.class,
              FloatWritable.Comparator.class,
              (key, at) -> floating(WritableComparator.readFloat(key, at))),
          new Numbers(
              DoubleWritable.class,
              DoubleWritable.Comparator.class,
              (key, at) -> floating(WritableComparator.readDouble(key, at))));

  static KeyFormat of(JobConf job) {
    Class<?> key = job.getMapOutputKeyClass();
    RawComparator<?> comparator = job.getOutputKeyComparator();
    Object serialization = new SerializationFactory(job).getSerialization(key);
    if (serialization != null && serialization.getClass() == WritableSerialization.class) {
      for (Strings strings : STRINGS) {
        if (key == strings.key && comparator.getClass() == strings.comparator) {
          return new KeyFormat(strings.framing, KeyOrder.BYTES);
        }
      }
      for (Numbers numbers : NUMBERS) {
        if (key == numbers.key && comparator.getClass() == numbers.comparator) {
          return new KeyFormat(Framing.NONE, new NumberOrder(comparator, numbers.prefix));
        }
      }
    }
    return new KeyFormat(Framing.NONE, comparator::compare);
  }

  private static long signed(long number) {
    return number ^ Long.MIN_VALUE;
  }

  private static long floating(double number) {
    // Both zeros get one prefix, which leaves their order to the comparator.
    long bits = Double.doubleToLongBits(number + 0.0);
    return bits < 0 ? ~bits : signed(bits);
  }

  private record NumberOrder(RawComparator<?> comparator, Prefix prefixes) implements KeyOrder {
    @Override
    public int compare(
        byte[] left,
        int leftOffset,
        int leftLength,
        byte[] right,
        int rightOffset,
        int rightLength) {
      return comparator.compare(left, leftOffset, leftLength, right, rightOffset, rightLength);
    }

    @Override
    public long prefix(byte[] key, int offset, int length) {
      try {
        return prefixes.of(key, offset);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
