package dev.heddle.spi.contract;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.sort.Collector;
import dev.heddle.spi.sort.CollectorContext;
import dev.heddle.spi.sort.CollectorProvider;
import dev.heddle.spi.sort.Combiner;
import dev.heddle.spi.sort.KeyOrder;
import dev.heddle.spi.sort.PartitionedWriter;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** A map task for a collector under test. Set it up, then {@link #run} it, or use it as context. */
public final class CollectorTrial implements CollectorContext {
  /** A record. Each character stands for one byte, as in ISO 8859-1. */
  public record Row(int partition, String key, String value) {
    @Override
    public String toString() {
      return partition + ":" + brief(key) + "=" + brief(value);
    }

    private static String brief(String text) {
      return text.length() <= 40 ? text : text.substring(0, 40) + "...(" + text.length() + ")";
    }
  }

  private static final Comparator<Row> ANY_TOTAL_ORDER =
      Comparator.comparingInt(Row::partition).thenComparing(Row::key).thenComparing(Row::value);

  private final CollectorProvider provider;
  private final Path scratchFolder;
  private final Map<String, Long> counters = new ConcurrentHashMap<>();
  private PluginSettings settings = key -> Optional.empty();
  private int partitions = 3;
  private long memoryBytes = 256 << 10;
  private KeyOrder keyOrder = KeyOrder.BYTES;
  private Optional<Combiner> combiner = Optional.empty();

  public CollectorTrial(CollectorProvider provider, Path scratchFolder) {
    this.provider = provider;
    this.scratchFolder = scratchFolder;
  }

  public CollectorTrial withSettings(PluginSettings settings) {
    this.settings = settings;
    return this;
  }

  public CollectorTrial withPartitions(int partitions) {
    this.partitions = partitions;
    return this;
  }

  public CollectorTrial withMemory(long bytes) {
    memoryBytes = bytes;
    return this;
  }

  public CollectorTrial withOrder(KeyOrder order) {
    keyOrder = order;
    return this;
  }

  public CollectorTrial withCombiner(Combiner combiner) {
    this.combiner = Optional.of(combiner);
    return this;
  }

  public Collector open() throws IOException {
    return provider.open(this);
  }

  /** Returns the output, having checked its order and that no file is left. */
  public List<Row> run(List<Row> input) throws IOException {
    List<Row> output;
    try (Collector collector = open()) {
      collect(collector, input);
      output = finish(collector);
    }
    assertNoFiles();
    return output;
  }

  /** Also checks that the output has exactly the input's records. */
  public void assertSorts(List<Row> input) throws IOException {
    assertSameRows(input, run(input));
  }

  public static void assertSameRows(List<Row> expected, List<Row> actual) {
    assertEquals(expected.size(), actual.size(), "the number of records");
    List<Row> left = expected.stream().sorted(ANY_TOTAL_ORDER).toList();
    List<Row> right = actual.stream().sorted(ANY_TOTAL_ORDER).toList();
    for (int i = 0; i < left.size(); i++) {
      assertEquals(left.get(i), right.get(i), "a record was lost or changed");
    }
  }

  /** Passes each record in the middle of an array that is overwritten afterwards. */
  public static void collect(Collector collector, List<Row> input) throws IOException {
    for (Row row : input) {
      byte[] key = bytes("<<" + row.key + ">");
      byte[] value = bytes("<" + row.value + ">");
      collector.collect(row.partition, key, 2, key.length - 3, value, 1, value.length - 2);
      Arrays.fill(key, (byte) '?');
      Arrays.fill(value, (byte) '?');
    }
  }

  /** Returns the output, having checked its order. */
  public List<Row> finish(Collector collector) throws IOException {
    Output output = new Output();
    collector.finish(output);
    return output.rows;
  }

  public void assertNoFiles() throws IOException {
    try (Stream<Path> files = Files.list(scratchFolder)) {
      assertEquals(List.of(), files.toList(), "a closed collector leaves no files");
    }
  }

  public long counter(String name) {
    return counters.getOrDefault(name, 0L);
  }

  public static byte[] bytes(String text) {
    return text.getBytes(StandardCharsets.ISO_8859_1);
  }

  public static String text(byte[] bytes, int offset, int length) {
    return new String(bytes, offset, length, StandardCharsets.ISO_8859_1);
  }

  @Override
  public Optional<Combiner> combiner() {
    return combiner;
  }

  @Override
  public PluginSettings settings() {
    return settings;
  }

  @Override
  public int partitions() {
    return partitions;
  }

  @Override
  public KeyOrder keyOrder() {
    return keyOrder;
  }

  @Override
  public long memoryBytes() {
    return memoryBytes;
  }

  @Override
  public Path scratchFolder() {
    return scratchFolder;
  }

  @Override
  public void count(String counter, long amount) {
    counters.merge(counter, amount, Long::sum);
  }

  private final class Output implements PartitionedWriter {
    private final Thread caller = Thread.currentThread();
    private final List<Row> rows = new ArrayList<>();
    private int partition = -1;
    private byte[] lastKey;

    @Override
    public void startPartition(int next) {
      assertTrue(
          next > partition && next < partitions, "partition " + next + " after " + partition);
      partition = next;
      lastKey = null;
    }

    @Override
    public void write(
        byte[] key, int keyOffset, int keyLength, byte[] value, int valueOffset, int valueLength) {
      assertSame(caller, Thread.currentThread(), "finish writes on its caller's thread");
      assertTrue(partition >= 0, "a partition is started before its records");
      Row row =
          new Row(
              partition, text(key, keyOffset, keyLength), text(value, valueOffset, valueLength));
      assertTrue(
          lastKey == null
              || keyOrder.compare(lastKey, 0, lastKey.length, key, keyOffset, keyLength) <= 0,
          () -> row + " is out of order, after " + rows.get(rows.size() - 1));
      lastKey = bytes(row.key);
      rows.add(row);
    }
  }
}
