package dev.heddle.bench.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.hadoop.mapred.TaskCompletionEvent.Status.OBSOLETE;
import static org.apache.hadoop.mapred.TaskCompletionEvent.Status.SUCCEEDED;
import static org.apache.hadoop.mapred.TaskCompletionEvent.Status.TIPFAILED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.heddle.shuffle.HadoopOutputService;
import dev.heddle.shuffle.format.Wire;
import dev.heddle.shuffle.hadoop.HeddleShuffleConsumer;
import dev.heddle.shuffle.hadoop.HeddleShuffleHandler;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.IFile;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.ShuffleHandler;
import org.apache.hadoop.mapred.SpillRecord;
import org.apache.hadoop.mapreduce.task.reduce.Shuffle;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.api.ApplicationInitializationContext;
import org.apache.hadoop.yarn.server.api.ApplicationTerminationContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Heddle's server and consumer with Hadoop's own files, merger and fetchers, in one process. */
@EnabledForJreRange(maxVersion = 22, disabledReason = "Hadoop 3.4 does not run on later JDKs")
@Timeout(120)
class HadoopAdapterTest {
  private static final ApplicationId APPLICATION = ApplicationId.newInstance(1405950053048L, 16);
  private static final byte[] SECRET = "sesame".getBytes(UTF_8);

  @TempDir static Path scratch;
  @TempDir Path folder;

  private final JobConf conf = new JobConf();
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private CompressionCodec codec;
  private HeddleShuffleHandler handler;
  private int port;

  @BeforeEach
  void startNode() throws IOException {
    conf.set(
        "yarn.nodemanager.local-dirs", folder.resolve("a").toUri() + ", " + folder.resolve("b"));
    conf.set("yarn.nodemanager.bind-host", "127.0.0.1");
    conf.set("mapreduce.shuffle.port", "0");
    conf.set("mapreduce.cluster.local.dir", scratch.toString());
    conf.setMapOutputKeyClass(Text.class);
    conf.setMapOutputValueClass(Text.class);
    conf.setNumMapTasks(1);
    port = startHandler();
    handler.initializeApplication(
        new ApplicationInitializationContext("etl", APPLICATION, token()));
  }

  @AfterEach
  void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void eitherConsumerMergesInMemoryAndOnDisk(boolean heddles, boolean compressed) throws Exception {
    codec = compressed ? ReflectionUtils.newInstance(DefaultCodec.class, conf) : null;
    conf.setLong("mapreduce.reduce.memory.totalbytes", 300_000);
    conf.setNumMapTasks(24);
    HadoopReducer reducer = reducer(heddles, SECRET);
    List<String> keys = new ArrayList<>();
    for (int map = 0; map < 24; map++) {
      keys.addAll(writeMap(map, 0, map * map * 10));
      reducer.told(id(map, 0), SUCCEEDED, port);
    }
    assertThat(reducer.keys()).isEqualTo(keys.stream().sorted().toList());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void corruptOutputIsReportedUntilItsMapHasRunAgain(boolean heddles) throws Exception {
    conf.setNumMapTasks(2);
    conf.setInt("mapreduce.reduce.shuffle.maxfetchfailures", 1);
    writeMap(0, 0, 100);
    byte[] bytes = Files.readAllBytes(outputOf(0, 0, "a").resolve("file.out"));
    bytes[bytes.length - 50] ^= 1;
    Files.write(outputOf(0, 0, "a").resolve("file.out"), bytes);
    HadoopReducer reducer = reducer(heddles, SECRET).told(id(0, 0), SUCCEEDED, port);
    await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> reducer.reported().size() >= (heddles ? 2 : 1));
    assertThat(reducer.reported()).containsOnly(id(0, 0));
    if (heddles) {
      List<String> keys = writeMap(0, 1, 100);
      reducer
          .told(id(0, 0), OBSOLETE, port)
          .told(id(0, 1), SUCCEEDED, port)
          .told(id(1, 0), TIPFAILED, port);
      assertThat(reducer.keys()).isEqualTo(keys);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anotherSecretGetsNothing(boolean heddles) throws Exception {
    writeMap(0, 0, 1);
    conf.setInt("mapreduce.reduce.shuffle.maxfetchfailures", 1);
    HadoopReducer reducer =
        reducer(heddles, "barley".getBytes(UTF_8)).told(id(0, 0), SUCCEEDED, port);
    await().atMost(Duration.ofSeconds(30)).until(() -> reducer.reported().contains(id(0, 0)));
  }

  @Test
  void aRecoveringNodeKeepsItsPortAndItsLiveJobs() throws Exception {
    List<String> keys = writeMap(0, 0, 5);
    handler.stop();
    assertThat(startHandler()).isEqualTo(port);
    assertThat(reducer(true, SECRET).told(id(0, 0), SUCCEEDED, port).keys()).isEqualTo(keys);
    handler.stopApplication(new ApplicationTerminationContext(APPLICATION));
    handler.stop();
    startHandler();
    HadoopReducer late = reducer(true, SECRET).told(id(0, 0), SUCCEEDED, port);
    await().atMost(Duration.ofSeconds(30)).until(() -> !late.reported().isEmpty());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @SuppressWarnings("ByteBufferBackingArray") // The buffer wraps a whole array.
  void heddlesNodeServesHadoopsMapsToo(boolean heddles) throws Exception {
    HadoopOutputService service = new HadoopOutputService();
    opened.push(service::stop);
    int own =
        Wire.port(
            service.start(
                new LocalShuffle.Context(
                    key -> Optional.empty(), InetAddress.getLoopbackAddress(), folder)));
    ByteBuffer token = token();
    List<Path> folders = List.of(applicationFolder("a"), applicationFolder("b"));
    service.applicationStarted(
        new LocalShuffle.Application(
            "" + APPLICATION, "etl", Arrays.copyOf(token.array(), token.limit()), folders));
    List<String> keys = writeMap(0, 0, 5_000);
    assertThat(reducer(heddles, SECRET).told(id(0, 0), SUCCEEDED, own).keys()).isEqualTo(keys);
  }

  @Test
  @Tag("slow")
  void hadoopsOwnServerIsNamedAsTheMistake() throws Exception {
    ShuffleHandler stock = new ShuffleHandler();
    opened.push(stock);
    stock.init(conf);
    stock.start();
    HadoopReducer reducer =
        reducer(true, SECRET).told(id(0, 0), SUCCEEDED, stock.getMetaData().getInt());
    assertThatThrownBy(reducer::keys)
        .hasMessageContaining("set yarn.nodemanager.aux-services.mapreduce_shuffle.class");
  }

  private int startHandler() {
    handler = new HeddleShuffleHandler();
    opened.push(handler);
    handler.setRecoveryPath(new org.apache.hadoop.fs.Path(folder.resolve("recovery").toUri()));
    handler.init(conf);
    handler.start();
    return handler.getMetaData().getInt();
  }

  /** Its identifier is long enough to need a length of several bytes. */
  private static ByteBuffer token() throws IOException {
    return ShuffleHandler.serializeServiceData(
        new Token<>(new byte[300], SECRET, new Text("kind"), new Text()));
  }

  private HadoopReducer reducer(boolean heddles, byte[] secret) throws Exception {
    HadoopReducer reducer =
        new HadoopReducer(
            heddles ? new HeddleShuffleConsumer<>() : new Shuffle<>(),
            conf,
            codec,
            "attempt_1405950053048_0016_r_000001_0",
            secret);
    opened.push(reducer);
    return reducer;
  }

  private static String id(int map, int attempt) {
    return "attempt_1405950053048_0016_m_%06d_%d".formatted(map, attempt);
  }

  private Path applicationFolder(String disk) {
    return folder.resolve(disk + "/usercache/etl/appcache/" + APPLICATION);
  }

  private Path outputOf(int map, int attempt, String disk) throws IOException {
    return Files.createDirectories(applicationFolder(disk).resolve("output/" + id(map, attempt)));
  }

  /** Writes two partitions, with the index on another disk, and returns the second one's keys. */
  private List<String> writeMap(int map, int attempt, int records) throws IOException {
    List<String> keys =
        IntStream.range(0, records).mapToObj(i -> "%06d of %d".formatted(i, map)).toList();
    SpillRecord index = new SpillRecord(2);
    Path file = outputOf(map, attempt, "a").resolve("file.out");
    try (FSDataOutputStream out =
        new FSDataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)), null)) {
      for (int partition = 0; partition < 2; partition++) {
        long start = out.getPos();
        IFile.Writer<Text, Text> writer =
            new IFile.Writer<>(conf, out, Text.class, Text.class, codec, null);
        for (String key : partition == 0 ? List.of("another reducer's") : keys) {
          writer.append(new Text(key), new Text("value"));
        }
        writer.close();
        index.putIndex(
            new IndexRecord(start, writer.getRawLength(), writer.getCompressedLength()), partition);
      }
    }
    index.writeToFile(
        new org.apache.hadoop.fs.Path(outputOf(map, attempt, "b") + "/file.out.index"), conf);
    return keys;
  }
}
