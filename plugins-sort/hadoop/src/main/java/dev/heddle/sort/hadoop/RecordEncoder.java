package dev.heddle.sort.hadoop;

import dev.heddle.spi.sort.Collector;
import dev.heddle.spi.sort.RecordWriter;
import java.io.IOException;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapred.JobConf;

/** Serializes one record at a time, and leaves the {@link Framing} off its key. */
final class RecordEncoder<K, V> {
  private final SerialBuffer buffer = new SerialBuffer();
  private final Class<?> keyClass;
  private final Class<?> valueClass;
  private final Serializer<K> keys;
  private final Serializer<V> values;
  private final Framing framing;
  private final String source;
  private int keyStart;
  private int keyEnd;

  /**
   * @param source what writes the records, for messages
   */
  RecordEncoder(JobConf job, Framing framing, String source) throws IOException {
    this.framing = framing;
    this.source = source;
    keyClass = job.getMapOutputKeyClass();
    valueClass = job.getMapOutputValueClass();
    SerializationFactory factory = new SerializationFactory(job);
    keys = open(factory.getSerializer(uncheckedCast(keyClass)), keyClass);
    values = open(factory.getSerializer(uncheckedCast(valueClass)), valueClass);
  }

  @SuppressWarnings("unchecked") // Each record is checked against the class.
  private static <T> Class<T> uncheckedCast(Class<?> type) {
    return (Class<T>) type;
  }

  private <T> Serializer<T> open(Serializer<T> serializer, Class<?> type) throws IOException {
    if (serializer == null) {
      throw new IOException("nothing in io.serializations can write " + type.getName());
    }
    serializer.open(buffer.asData());
    return serializer;
  }

  void encode(K key, V value) throws IOException {
    check("key", keyClass, key.getClass());
    check("value", valueClass, value.getClass());
    buffer.clear();
    keys.serialize(key);
    keyStart = framing.sizeIn(buffer.bytes());
    keyEnd = buffer.length();
    values.serialize(value);
  }

  private void check(String part, Class<?> expected, Class<?> actual) throws IOException {
    if (actual != expected) {
      // Starts as Hadoop's message does, since that is what people search for.
      throw new IOException(
          "Type mismatch in %s from %s: it is a %s, and mapreduce.map.output.%s.class is %s"
              .formatted(part, source, actual.getName(), part, expected.getName()));
    }
  }

  /** Of the last record, with its framing. */
  int serializedBytes() {
    return buffer.length();
  }

  void addTo(Collector collector, int partition) throws IOException {
    byte[] bytes = buffer.bytes();
    collector.collect(
        partition, bytes, keyStart, keyEnd - keyStart, bytes, keyEnd, buffer.length() - keyEnd);
  }

  void writeTo(RecordWriter out) throws IOException {
    byte[] bytes = buffer.bytes();
    out.write(bytes, keyStart, keyEnd - keyStart, bytes, keyEnd, buffer.length() - keyEnd);
  }
}
