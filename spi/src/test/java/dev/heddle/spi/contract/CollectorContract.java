package dev.heddle.spi.contract;

import static dev.heddle.spi.contract.CollectorTrial.text;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.contract.CollectorTrial.Row;
import dev.heddle.spi.sort.Collector;
import dev.heddle.spi.sort.CollectorProvider;
import dev.heddle.spi.sort.KeyOrder;
import dev.heddle.spi.sort.PartitionedWriter;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** What a map task expects of every collector. Extend it in a collector's own tests. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public abstract class CollectorContract {
  /** Of about 100 bytes each, these are ten times a trial's memory. */
  private static final int MANY = 26_000;

  private static final KeyOrder IGNORING_CASE =
      (left, leftOffset, leftLength, right, rightOffset, rightLength) ->
          text(left, leftOffset, leftLength)
              .compareToIgnoreCase(text(right, rightOffset, rightLength));

  private final Random random = new Random(1);
  private Path folder;

  protected abstract CollectorProvider provider();

  /** The job's settings under which it works. */
  protected PluginSettings settings() {
    return key -> Optional.empty();
  }

  /** A task with three partitions, 256 KiB of memory, keys as bytes and no combiner. */
  protected final CollectorTrial trial() throws IOException {
    return new CollectorTrial(provider(), Files.createTempDirectory(folder, "task"))
        .withSettings(settings());
  }

  @BeforeEach
  public final void useFolder(@TempDir Path folder) {
    this.folder = folder;
  }

  @Test
  public void serviceLoaderFindsItUnderAName() {
    CollectorProvider provider = provider();
    assertFalse(provider.name().isBlank());
    assertTrue(
        ServiceLoader.load(CollectorProvider.class, provider.getClass().getClassLoader()).stream()
            .anyMatch(found -> found.type() == provider.getClass()),
        "META-INF/services/" + CollectorProvider.class.getName() + " names it");
  }

  @Test
  public void noInputGivesNoOutput() throws IOException {
    trial().assertSorts(List.of());
    trial().withCombiner(new SumCombiner(true)).assertSorts(List.of());
  }

  @Test
  public void keysSortAsUnsignedBytesWithAPrefixFirst() throws IOException {
    List<String> keys = List.of("\377", "a\0", "", "\200", "a", "\0", "a\0\0", "\177", "", "\0\0");
    trial().assertSorts(keys.stream().map(key -> new Row(1, key, "")).toList());
  }

  @Test
  public void sortsTenTimesItsMemory() throws IOException {
    trial().assertSorts(manyRecords());
  }

  @Test
  public void mostPartitionsMayBeEmpty() throws IOException {
    trial()
        .withMemory(1 << 20)
        .withPartitions(40_000)
        .assertSorts(rows(MANY, i -> new Row(39_999 - i % 7 * 5000, noise(4), noise(90))));
  }

  @Test
  public void recordsMayBeLargerThanItsMemory() throws IOException {
    List<Row> input = rows(3000, i -> new Row(i % 3, noise(10), noise(90)));
    input.add(0, new Row(2, noise(600_000), ""));
    input.add(1000, new Row(0, "", noise(700_000)));
    input.add(2000, new Row(1, noise(100_000), noise(100_000)));
    input.add(new Row(0, noise(300_000), noise(300_000)));
    trial().assertSorts(input);
  }

  @Test
  public void keysMayShareLongPrefixes() throws IOException {
    String shared = noise(3000);
    trial().assertSorts(rows(1000, i -> new Row(0, shared + noise(random.nextInt(3)), "" + i)));
    trial().assertSorts(rows(2000, i -> new Row(0, shared.substring(0, i * 7 % 2000), "" + i)));
  }

  @Test
  public void oneKeyMayHaveNearlyAllTheRecords() throws IOException {
    trial().assertSorts(rows(MANY, i -> new Row(2, i % 99 == 0 ? noise(3) : "hot", noise(50))));
  }

  @Test
  public void followsTheJobsOrder() throws IOException {
    trial()
        .withOrder(IGNORING_CASE)
        .assertSorts(rows(MANY, i -> new Row(i % 3, word(6, "aAbBcC"), noise(40))));
  }

  @Test
  public void equalPrefixesSayNothingOfTheOrder() throws IOException {
    KeyOrder longestFirst =
        new KeyOrder() {
          @Override
          public int compare(
              byte[] a, int aOffset, int aLength, byte[] b, int bOffset, int bLength) {
            return aLength != bLength
                ? bLength - aLength
                : BYTES.compare(b, bOffset, bLength, a, aOffset, aLength);
          }

          @Override
          public long prefix(byte[] key, int offset, int length) {
            // Uses both ends of the long, and the sign bit.
            return (long) (31 - length / 2) << 59 | (1 - length % 2);
          }
        };
    trial()
        .withOrder(longestFirst)
        .assertSorts(rows(MANY, i -> new Row(i % 2, noise(random.nextInt(60)), "" + i)));
  }

  @Test
  public void combiningKeepsEachKeysTotal() throws IOException {
    List<Row> input =
        rows(60_000, i -> new Row(i % 3, word(i % 2 == 0 ? 2 : 9, "abcdef"), "" + i % 70));
    input.add(30_000, new Row(1, "k".repeat(400_000), "5"));
    input.add(new Row(1, "k".repeat(400_000), "6"));
    for (boolean folds : List.of(false, true)) {
      assertEquals(totals(input), totals(trial().withCombiner(new SumCombiner(folds)).run(input)));
    }
  }

  @Test
  public void aCombinerMayWriteAnyNumberOfRecords() throws IOException {
    List<Row> input = rows(MANY, i -> new Row(i % 3, word(3, "abcd"), i % 5 == 0 ? "" + i : ""));
    List<Row> output =
        trial()
            .withCombiner(
                (group, out) -> {
                  while (group.next()) {
                    if (group.valueLength() > 0) {
                      out.write(
                          group.key(),
                          group.keyOffset(),
                          group.keyLength(),
                          group.value(),
                          group.valueOffset(),
                          group.valueLength());
                    }
                  }
                })
            .run(input);
    CollectorTrial.assertSameRows(withValues(input), withValues(output));
  }

  @Test
  public void twoCollectorsShareNothing() throws IOException {
    CollectorTrial first = trial();
    CollectorTrial second = trial();
    List<Row> firstInput = manyRecords();
    List<Row> secondInput = manyRecords();
    try (Collector one = first.open();
        Collector two = second.open()) {
      for (int i = 0; i < MANY; i += 100) {
        CollectorTrial.collect(one, firstInput.subList(i, i + 100));
        CollectorTrial.collect(two, secondInput.subList(i, i + 100));
      }
      CollectorTrial.assertSameRows(firstInput, first.finish(one));
      CollectorTrial.assertSameRows(secondInput, second.finish(two));
    }
  }

  @Test
  public void holdsLittleMoreThanItsMemory() throws IOException {
    int memory = 4 << 20;
    byte[] record = new byte[200];
    long before = memoryInUse();
    try (Collector collector = trial().withMemory(memory).open()) {
      for (int i = 1; i <= 200_000; i++) {
        random.nextBytes(record);
        collector.collect(0, record, 0, 10, record, 10, 190);
        if (i % 70_000 == 0) {
          long used = memoryInUse() - before;
          // The measure is rough, so this catches only a gross excess.
          assertTrue(used < 3L * memory, "it holds " + used + " bytes, and may hold " + memory);
        }
      }
    }
  }

  @Test
  public void closingEarlyLeavesNoFileOrThread() throws IOException, InterruptedException {
    Set<Thread> before = threads();
    CollectorTrial trial = trial();
    Collector collector = trial.open();
    CollectorTrial.collect(collector, manyRecords());
    collector.close();
    collector.close();
    trial.assertNoFiles();
    for (Thread thread : threads()) {
      if (!before.contains(thread)) {
        thread.join(10_000);
        assertFalse(thread.isAlive(), thread + " outlives its collector");
      }
    }
  }

  @Test
  public void aWritersFailureReachesTheTask() throws IOException {
    CollectorTrial trial = trial();
    IOException failure = new IOException("No space left on device");
    PartitionedWriter full =
        new PartitionedWriter() {
          @Override
          public void startPartition(int partition) {}

          @Override
          public void write(byte[] key, int at, int length, byte[] value, int from, int size)
              throws IOException {
            throw failure;
          }
        };
    try (Collector collector = trial.open()) {
      CollectorTrial.collect(collector, manyRecords());
      assertFailsWith(failure, () -> collector.finish(full));
    }
    trial.assertNoFiles();
  }

  @Test
  public void aComparatorsFailureReachesTheTask() throws IOException {
    RuntimeException failure = new IllegalStateException("a bad key");
    CollectorTrial trial =
        trial()
            .withOrder(
                (left, leftOffset, leftLength, right, rightOffset, rightLength) -> {
                  throw failure;
                });
    assertFailsWith(failure, () -> trial.run(manyRecords()));
    trial.assertNoFiles();
  }

  private static void assertFailsWith(Exception cause, Executable work) {
    Throwable thrown = assertThrows(Exception.class, work);
    while (!cause.equals(thrown) && thrown.getCause() != null) {
      thrown = thrown.getCause();
    }
    assertEquals(cause, thrown, "the failure is thrown, or is a cause of what is");
  }

  private static Set<Thread> threads() {
    return new HashSet<>(Thread.getAllStackTraces().keySet());
  }

  private static long memoryInUse() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed()
        + ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .mapToLong(BufferPoolMXBean::getMemoryUsed)
            .sum();
  }

  private static Map<Row, Long> totals(List<Row> rows) {
    return rows.stream()
        .collect(
            Collectors.toMap(
                row -> new Row(row.partition(), row.key(), ""),
                row -> Long.parseLong(row.value()),
                Long::sum));
  }

  private static List<Row> withValues(List<Row> rows) {
    return rows.stream().filter(row -> !row.value().isEmpty()).toList();
  }

  private List<Row> manyRecords() {
    return rows(MANY, i -> new Row(random.nextInt(3), noise(10), noise(90)));
  }

  private static List<Row> rows(int count, IntFunction<Row> row) {
    return IntStream.range(0, count).mapToObj(row).collect(Collectors.toCollection(ArrayList::new));
  }

  private String noise(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return text(bytes, 0, length);
  }

  private String word(int longest, String letters) {
    StringBuilder word = new StringBuilder();
    for (int left = random.nextInt(longest + 1); left > 0; left--) {
      word.append(letters.charAt(random.nextInt(letters.length())));
    }
    return word.toString();
  }
}
