package dev.heddle.sort.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.heddle.spi.sort.KeyOrder;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DataOutputBuffer;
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
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.serializer.JavaSerialization;
import org.apache.hadoop.io.serializer.JavaSerializationComparator;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Gives the same records to Heddle's collector and to Hadoop's, and compares what they write. */
@EnabledForJreRange(maxVersion = 22, disabledReason = "Hadoop 3.4 does not run on later JDKs")
class HeddleCollectorTest {
  private static final int PARTITIONS = 5;

  /** Enough to spill twice or more. */
  private static final int RECORDS = 80_000;

  private static final double[] ODD_NUMBERS = {
    0.0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.MIN_VALUE
  };

  @TempDir Path folder;
  private final JobConf job = new JobConf();

  /** A subclass of one that has a fast path. */
  static final class Descending extends Text.Comparator {
    @Override
    public int compare(byte[] a, int aOffset, int aLength, byte[] b, int bOffset, int bLength) {
      return super.compare(b, bOffset, bLength, a, aOffset, aLength);
    }
  }

  static final class FailingCombiner extends Reducer<Text, LongWritable, Text, LongWritable> {
    @Override
    protected void reduce(Text key, Iterable<LongWritable> values, Context context)
        throws IOException {
      throw new IOException("a bad value");
    }
  }

  @BeforeEach
  void configure() {
    job.setNumReduceTasks(PARTITIONS);
    job.setInt(MRJobConfig.IO_SORT_MB, 1);
    job.setMapOutputKeyClass(Text.class);
    job.setMapOutputValueClass(LongWritable.class);
  }

  static Stream<Arguments> keyTypes() {
    return Stream.of(
        keys(null, true, random -> new Text(bytes(random))),
        keys(null, true, random -> new BytesWritable(bytes(random))),
        keys(null, true, random -> NullWritable.get()),
        keys(null, true, random -> new ShortWritable((short) random.nextInt())),
        keys(null, true, random -> new IntWritable((int) anySize(random))),
        keys(null, true, random -> new LongWritable(anySize(random))),
        keys(LongWritable.DecreasingComparator.class, true, r -> new LongWritable(anySize(r))),
        keys(null, true, random -> new VIntWritable((int) anySize(random))),
        keys(null, true, random -> new VLongWritable(anySize(random))),
        keys(null, true, random -> new FloatWritable((float) anyDouble(random))),
        keys(null, true, random -> new DoubleWritable(anyDouble(random))),
        keys(null, false, random -> new BooleanWritable(random.nextBoolean())),
        keys(Descending.class, false, random -> new Text(bytes(random))));
  }

  private static Arguments keys(Class<?> comparator, boolean fast, Function<Random, Object> key) {
    return arguments(key.apply(new Random(0)).getClass(), comparator, fast, key);
  }

  @ParameterizedTest(name = "{0} by {1}")
  @MethodSource("keyTypes")
  void writesTheSameFilesAsHadoop(
      Class<?> type,
      Class<? extends RawComparator<?>> comparator,
      boolean fast,
      Function<Random, Object> keys)
      throws Exception {
    job.setMapOutputKeyClass(type);
    if (comparator != null) {
      job.setOutputKeyComparatorClass(comparator);
    }
    OneMap ours = feed(heddle(), keys, RECORDS);
    OneMap theirs = feed(hadoop(), keys, RECORDS);
    assertThat(Files.mismatch(ours.data(), theirs.data())).isEqualTo(-1);
    assertThat(Files.mismatch(ours.index(), theirs.index())).isEqualTo(-1);
    assertSameCounters(
        ours,
        theirs,
        TaskCounter.MAP_OUTPUT_RECORDS,
        TaskCounter.MAP_OUTPUT_BYTES,
        TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES);
    assertThat(ours.counter(TaskCounter.SPILLED_RECORDS)).isBetween(RECORDS + 1L, 2L * RECORDS);
    assertThat(ours.fileNames()).containsExactlyInAnyOrder("file.out", "file.out.index");
    assertThat(ours.sortPhase.get()).isEqualTo(1);

    KeyOrder order = KeyFormat.of(job).order();
    assertThat(order.prefix(new byte[] {1, 2, 3, 4, 5, 6, 7, 8}, 0, 8) != 0).isEqualTo(fast);
  }

  @Test
  void keysNeedNotBeWritable() throws Exception {
    job.setStrings(
        "io.serializations",
        WritableSerialization.class.getName(),
        JavaSerialization.class.getName());
    job.setMapOutputKeyClass(String.class);
    job.setOutputKeyComparatorClass(JavaSerializationComparator.class);
    Function<Random, Object> keys = random -> "key " + random.nextInt(500);
    assertThat(feed(heddle(), keys, 2000).records())
        .hasSize(2000)
        .isEqualTo(feed(hadoop(), keys, 2000).records());
  }

  @Test
  void noRecordsGiveEmptySegments() throws Exception {
    assertThat(heddle().finish().data()).hasSameBinaryContentAs(hadoop().finish().data());
  }

  @Test
  void aRecordMayBeLargerThanTheBuffer() throws Exception {
    Function<Random, Object> keys =
        random -> new Text(random.nextInt(300) == 0 ? new byte[1_200_000] : bytes(random));
    OneMap ours = feed(heddle(), keys, 1000);
    assertThat(ours.data()).hasSameBinaryContentAs(feed(hadoop(), keys, 1000).data());
    assertThat(Files.size(ours.data())).isGreaterThan(1_200_000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"DefaultCodec", "GzipCodec", "SnappyCodec", "BZip2Codec"})
  void hadoopReadsWhatACodecWrote(String codec) throws Exception {
    Function<Random, Object> keys = random -> new Text(bytes(random));
    int records = codec.startsWith("BZip2") ? 3000 : RECORDS / 2;
    OneMap plain = feed(heddle(), keys, records);
    job.setMapOutputCompressorClass(
        Class.forName("org.apache.hadoop.io.compress." + codec).asSubclass(CompressionCodec.class));
    OneMap compressed = feed(heddle(), keys, records);
    assertThat(compressed.records().equals(plain.records())).isTrue();
    assertThat(compressed.counter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES))
        .isEqualTo(Files.size(compressed.data()))
        .isLessThan(Files.size(plain.data()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void combinesWithEitherApi(boolean oldApi) throws Exception {
    if (oldApi) {
      job.setCombinerClass(org.apache.hadoop.mapred.lib.LongSumReducer.class);
    } else {
      job.setClass(MRJobConfig.COMBINE_CLASS_ATTR, LongSumReducer.class, Reducer.class);
    }
    Function<Random, Object> keys = random -> new Text(bytes(random));
    OneMap small = feed(heddle(), keys, 2000);
    assertSameCounters(
        small,
        feed(hadoop(), keys, 2000),
        TaskCounter.COMBINE_INPUT_RECORDS,
        TaskCounter.COMBINE_OUTPUT_RECORDS,
        TaskCounter.SPILLED_RECORDS);
    assertThat(small.counter(TaskCounter.COMBINE_OUTPUT_RECORDS)).isBetween(100L, 1999L);
    assertThat(feed(heddle(), keys, RECORDS).data())
        .hasSameBinaryContentAs(feed(hadoop(), keys, RECORDS).data());
  }

  @ParameterizedTest
  @ValueSource(ints = {10, RECORDS})
  void aFailedMapLeavesNoFiles(int records) throws Exception {
    job.setClass(MRJobConfig.COMBINE_CLASS_ATTR, FailingCombiner.class, Reducer.class);
    OneMap map = heddle();
    assertThatThrownBy(() -> feed(map, random -> new Text(bytes(random)), records))
        .hasMessageContaining("a bad value");
    try {
      // As Hadoop does after any failure.
      map.collector.flush();
    } catch (IOException again) {
      assertThat(again).hasMessageContaining("a bad value");
    }
    assertThat(map.fileNames()).isEmpty();
  }

  @Test
  void manyThreadsMayCollect() throws Exception {
    OneMap map = heddle();
    IntStream.range(0, RECORDS)
        .parallel()
        .forEach(
            i -> {
              try {
                map.collector.collect(new Text("key " + i), new LongWritable(i), i % PARTITIONS);
              } catch (IOException | InterruptedException e) {
                throw new AssertionError(e);
              }
            });
    assertThat(map.finish().records().stream().distinct().count()).isEqualTo(RECORDS);
  }

  @Test
  void aWrongTypeOrPartitionIsNamed() throws Exception {
    OneMap map = heddle();
    assertThatThrownBy(() -> map.collector.collect(new IntWritable(), new LongWritable(), 0))
        .hasMessageContainingAll("Type mismatch in key from map", "IntWritable", "io.Text");
    assertThatThrownBy(() -> map.collector.collect(new Text(), new Text(), 0))
        .hasMessageContainingAll("Type mismatch in value", "mapreduce.map.output.value.class");
    assertThatThrownBy(() -> map.collector.collect(new Text("k"), new LongWritable(), PARTITIONS))
        .hasMessageContaining("the key k to partition 5");
    assertThat(map.finish().records()).isEmpty();
  }

  @Test
  void theShuffleServiceCanReadTheFilesUnderAStrictUmask() throws Exception {
    job.set("fs.permissions.umask-mode", "077");
    OneMap map = heddle().finish();
    for (Path file : List.of(map.data(), map.index())) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .isEqualTo("rw-r-----");
    }
  }

  @Test
  void aJobThatEncryptsItsSpillsStillDoes() throws Exception {
    job.setBoolean(MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA, true);
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    Credentials keys = new Credentials();
    TokenCache.setEncryptedSpillKey(new byte[16], keys);
    user.addCredentials(keys);
    OneMap map = feed(heddle(), random -> new Text("a secret"), 100);
    assertThat(Files.readString(map.data(), StandardCharsets.ISO_8859_1))
        .hasSizeGreaterThan(1000)
        .doesNotContain("a secret");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 127, 128, 255, 256, 65_535, 65_536, 1 << 24, Integer.MAX_VALUE})
  void lengthsAreWrittenAsHadoopWritesThem(int length) throws IOException {
    DataOutputBuffer expected = new DataOutputBuffer();
    WritableUtils.writeVInt(expected, length);
    byte[] actual = new byte[Framing.VARIABLE.sizeFor(length)];
    assertThat(Framing.VARIABLE.put(actual, 0, length)).isEqualTo(expected.getLength());
    assertThat(expected.getData()).startsWith(actual);
  }

  private OneMap heddle() throws Exception {
    return new OneMap(job, folder, new HeddleCollector<>());
  }

  private OneMap hadoop() throws Exception {
    return new OneMap(job, folder, new MapTask.MapOutputBuffer<>());
  }

  /** A value depends only on its key, since equal keys may come in any order. */
  private static OneMap feed(OneMap map, Function<Random, Object> keys, int records)
      throws Exception {
    Random random = new Random(7);
    for (int i = 0; i < records; i++) {
      Object key = keys.apply(random);
      // The first partition, the last and one between stay empty.
      int partition = 1 + 2 * random.nextInt(2);
      map.collector.collect(key, new LongWritable(key.hashCode()), partition);
    }
    return map.finish();
  }

  private static void assertSameCounters(OneMap ours, OneMap theirs, TaskCounter... counters) {
    for (TaskCounter counter : counters) {
      assertThat(ours.counter(counter)).as("%s", counter).isEqualTo(theirs.counter(counter));
    }
  }

  private static byte[] bytes(Random random) {
    byte[] bytes = new byte[random.nextInt(random.nextInt(40) == 0 ? 400 : 9)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (random.nextInt(4) * 85);
    }
    return bytes;
  }

  private static long anySize(Random random) {
    return random.nextLong() >> random.nextInt(Long.SIZE);
  }

  private static double anyDouble(Random random) {
    return random.nextInt(50) == 0
        ? ODD_NUMBERS[random.nextInt(ODD_NUMBERS.length)]
        : Math.scalb(random.nextGaussian(), random.nextInt(40) - 20);
  }
}
