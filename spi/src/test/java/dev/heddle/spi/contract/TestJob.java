package dev.heddle.spi.contract;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.shuffle.ConsumerContext;
import dev.heddle.spi.shuffle.MapOutput;
import dev.heddle.spi.shuffle.ShuffleConsumer;
import dev.heddle.spi.shuffle.ShuffleCoordinator;
import dev.heddle.spi.shuffle.ShuffleJob;
import dev.heddle.spi.shuffle.ShuffleNode;
import dev.heddle.spi.shuffle.ShuffleProvider;
import dev.heddle.spi.shuffle.ShuffleWriter;
import dev.heddle.spi.shuffle.WriterContext;
import dev.heddle.spi.sort.KeyOrder;
import dev.heddle.spi.sort.RecordReader;
import dev.heddle.spi.sort.TaskContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Plays a job's master and tasks for a shuffle's tests. Keys and values are strings whose
 * characters are bytes.
 */
public final class TestJob implements ShuffleJob, AutoCloseable {
  /** A record. */
  public record Pair(int partition, String key, String value) {}

  /** A call of {@link ConsumerContext#reportLost}. */
  public record Loss(MapOutput output, String cause, boolean serviceFailed) {}

  /** A finished map. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Output(int map, int attempt, ShuffleNode node, byte[] status)
      implements MapOutput {}

  private static final AtomicInteger ATTEMPTS = new AtomicInteger();

  private final ShuffleProvider provider;
  private final Path folder;
  private final String applicationId;
  private final PluginSettings settings;
  private final int maps;
  private final int partitions;
  private final byte[] secret = new byte[32];
  private final Map<String, Long> counters = new ConcurrentHashMap<>();
  private final ShuffleCoordinator coordinator;
  private KeyOrder order = KeyOrder.BYTES;
  private long memoryBytes = 16 << 20;

  /** Makes a job with a new secret, whose tasks work in that folder. */
  public TestJob(
      ShuffleProvider provider,
      Path folder,
      String applicationId,
      PluginSettings settings,
      int maps,
      int partitions)
      throws IOException {
    this.provider = provider;
    this.folder = folder;
    this.applicationId = applicationId;
    this.settings = settings;
    this.maps = maps;
    this.partitions = partitions;
    new SecureRandom().nextBytes(secret);
    coordinator = provider.coordinator(this);
  }

  public TestJob withOrder(KeyOrder order) {
    this.order = order;
    return this;
  }

  public TestJob withMemory(long bytes) {
    memoryBytes = bytes;
    return this;
  }

  public TestJob runningOn(TestNode... nodes) throws Exception {
    for (TestNode node : nodes) {
      node.startApplication(applicationId, secret());
      coordinator.nodeJoined(node);
    }
    return this;
  }

  public ShuffleCoordinator coordinator() {
    return coordinator;
  }

  public long counter(String name) {
    return counters.getOrDefault(name, 0L);
  }

  /** Runs a new attempt at a map, which sorts and writes those records. */
  public Output map(int map, TestNode node, List<Pair> records) throws IOException {
    MapTask task = new MapTask(map, node);
    try (ShuffleWriter writer = provider.writer(task)) {
      write(records, writer);
      Output output = new Output(map, task.attempt(), node, writer.commit());
      assertTrue(output.status().length <= 64 * 1024, "a status is at most 64 KiB");
      coordinator.mapFinished(output);
      return output;
    }
  }

  /** Runs an attempt that fails before it commits. */
  public void abandonMap(int map, TestNode node, List<Pair> records) throws IOException {
    try (ShuffleWriter writer = provider.writer(new MapTask(map, node))) {
      write(records, writer);
    }
  }

  /** Starts a reducer, and offers it those outputs. */
  public Reducer reduce(int partition, Collection<? extends MapOutput> outputs) throws IOException {
    Reducer reducer = new Reducer(partition);
    outputs.forEach(reducer::offer);
    return reducer;
  }

  @Override
  public String applicationId() {
    return applicationId;
  }

  @Override
  public byte[] secret() {
    return secret.clone();
  }

  @Override
  public PluginSettings settings() {
    return settings;
  }

  @Override
  public int maps() {
    return maps;
  }

  @Override
  public int partitions() {
    return partitions;
  }

  @Override
  public void close() throws IOException {
    coordinator.close();
  }

  private int compare(Pair left, Pair right) {
    byte[] a = left.key().getBytes(ISO_8859_1);
    byte[] b = right.key().getBytes(ISO_8859_1);
    return order.compare(a, 0, a.length, b, 0, b.length);
  }

  private void write(List<Pair> records, ShuffleWriter writer) throws IOException {
    List<Pair> sorted = new ArrayList<>(records);
    sorted.sort(Comparator.comparingInt(Pair::partition).thenComparing(this::compare));
    int partition = -1;
    for (Pair pair : sorted) {
      if (pair.partition() != partition) {
        partition = pair.partition();
        writer.startPartition(partition);
      }
      // At an offset, and spoilt afterwards, as a collector's buffer would be.
      byte[] bytes = ("<" + pair.key() + "|" + pair.value()).getBytes(ISO_8859_1);
      int keyLength = pair.key().length();
      writer.write(bytes, 1, keyLength, bytes, keyLength + 2, pair.value().length());
      Arrays.fill(bytes, (byte) '?');
    }
  }

  /** What maps and reducers share. */
  public abstract class Task implements TaskContext {
    private final Path scratch;

    Task() throws IOException {
      scratch = Files.createTempDirectory(Files.createDirectories(folder), "task");
    }

    public ShuffleJob job() {
      return TestJob.this;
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
      return order;
    }

    @Override
    public long memoryBytes() {
      return memoryBytes;
    }

    @Override
    public Path scratchFolder() {
      return scratch;
    }

    @Override
    public void count(String counter, long amount) {
      counters.merge(counter, amount, Long::sum);
    }
  }

  private final class MapTask extends Task implements WriterContext {
    private final int attempt = ATTEMPTS.getAndIncrement();
    private final int map;
    private final TestNode node;
    private final byte[] plan;

    MapTask(int map, TestNode node) throws IOException {
      this.map = map;
      this.node = node;
      plan = coordinator.plan(map);
      assertTrue(plan.length <= 64 * 1024, "a plan is at most 64 KiB");
    }

    @Override
    public int map() {
      return map;
    }

    @Override
    public int attempt() {
      return attempt;
    }

    @Override
    public ShuffleNode node() {
      return node;
    }

    @Override
    public byte[] plan() {
      return plan;
    }

    @Override
    public Path applicationFolder() {
      return node.folderOf(applicationId);
    }
  }

  /** A reducer, which merges on a thread of its own. */
  public final class Reducer extends Task implements ConsumerContext, AutoCloseable {
    private final int partition;
    private final BlockingQueue<Loss> losses = new LinkedBlockingQueue<>();
    private final ShuffleConsumer consumer;
    private final FutureTask<List<Pair>> result = new FutureTask<>(this::read);
    private final Thread thread = new Thread(result, "reducer");

    private Reducer(int partition) throws IOException {
      this.partition = partition;
      consumer = provider.consumer(this);
      thread.setDaemon(true);
      thread.start();
    }

    public void offer(MapOutput output) {
      consumer.offer(output);
    }

    /** Waits for the next report of a loss. Returns null if the reducer ends first. */
    public Loss nextLoss() throws InterruptedException {
      Loss loss = null;
      while (loss == null && !result.isDone()) {
        loss = losses.poll(10, TimeUnit.MILLISECONDS);
      }
      return loss != null ? loss : losses.poll();
    }

    /** Waits for the records, having checked that they come in key order. */
    public List<Pair> records() throws InterruptedException, ExecutionException {
      return result.get();
    }

    @Override
    public int partition() {
      return partition;
    }

    @Override
    public void reportLost(MapOutput output, String cause, boolean serviceFailed) {
      losses.add(new Loss(output, cause, serviceFailed));
    }

    @Override
    public void close() throws IOException, InterruptedException {
      thread.interrupt();
      thread.join();
      consumer.close();
    }

    private List<Pair> read() throws IOException, InterruptedException {
      List<Pair> records = new ArrayList<>();
      try (RecordReader in = consumer.merged()) {
        while (in.next()) {
          Pair pair =
              new Pair(
                  partition,
                  new String(in.key(), in.keyOffset(), in.keyLength(), ISO_8859_1),
                  new String(in.value(), in.valueOffset(), in.valueLength(), ISO_8859_1));
          assertTrue(
              records.isEmpty() || compare(records.get(records.size() - 1), pair) <= 0,
              "records must come in key order");
          records.add(pair);
        }
        assertFalse(in.next(), "a reader stays at its end");
      }
      return records;
    }
  }
}
