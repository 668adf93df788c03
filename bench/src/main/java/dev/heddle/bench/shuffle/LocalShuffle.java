package dev.heddle.bench.shuffle;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.service.AuxiliaryService;
import dev.heddle.spi.service.ServiceApplication;
import dev.heddle.spi.service.ServiceContext;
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
import dev.heddle.spi.sort.PartitionedWriter;
import dev.heddle.spi.sort.RecordReader;
import dev.heddle.spi.sort.RecordWriter;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;

/** Any shuffle's four parts in one process, with its real service on loopback. */
public final class LocalShuffle implements AutoCloseable {
  /** Writes one map's partitions. */
  public interface MapSource {
    void writeTo(PartitionedWriter out) throws IOException;
  }

  record Context(PluginSettings settings, InetAddress bindAddress, Path stateFolder)
      implements ServiceContext {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Application(String id, String user, byte[] data, List<Path> localFolders)
      implements ServiceApplication {}

  @SuppressWarnings("ArrayRecordComponent")
  private record Facts(
      String applicationId, byte[] secret, PluginSettings settings, int maps, int partitions)
      implements ShuffleJob {}

  @SuppressWarnings("ArrayRecordComponent")
  private record Node(String id, String host, byte[] metadata) implements ShuffleNode {}

  @SuppressWarnings("ArrayRecordComponent")
  private record Output(int map, int attempt, ShuffleNode node, byte[] status)
      implements MapOutput {}

  private final ShuffleProvider provider;
  private final AuxiliaryService service;
  private final PluginSettings settings;
  private final Path root;
  private final Node node;
  private int jobs;

  public LocalShuffle(
      ShuffleProvider provider, AuxiliaryService service, PluginSettings settings, Path root)
      throws Exception {
    this.provider = provider;
    this.service = service;
    this.settings = settings;
    this.root = Files.createDirectories(root);
    InetAddress loopback = InetAddress.getLoopbackAddress();
    byte[] metadata = service.start(new Context(settings, loopback, root));
    node = new Node("node", loopback.getHostAddress(), metadata);
  }

  public Job startJob(int maps, int partitions) throws Exception {
    byte[] secret = new byte[32];
    new SecureRandom().nextBytes(secret);
    String id = new ApplicationId(1405950053048L, ++jobs).toString();
    Path folder = Files.createDirectories(root.resolve(id));
    service.applicationStarted(new Application(id, "bench", secret, List.of(folder)));
    return new Job(new Facts(id, secret, settings, maps, partitions), folder);
  }

  @Override
  public void close() throws IOException {
    try {
      service.stop();
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  /** One job's tasks. All its maps write before any reducer fetches. */
  public final class Job {
    final Path folder;
    private final Facts facts;
    private final ShuffleCoordinator coordinator;
    private final List<MapOutput> outputs = new ArrayList<>();

    private Job(Facts facts, Path folder) throws IOException {
      this.facts = facts;
      this.folder = folder;
      coordinator = provider.coordinator(facts);
      coordinator.nodeJoined(node);
    }

    public void write(int map, MapSource source) throws IOException {
      try (ShuffleWriter writer = provider.writer(new Task(this, map))) {
        source.writeTo(writer);
        MapOutput output = new Output(map, 0, node, writer.commit());
        coordinator.mapFinished(output);
        outputs.add(output);
      }
    }

    /**
     * Fetches a partition with a new consumer, and returns the bytes that it says it fetched.
     *
     * @param out takes the merged records; with null they are not read
     */
    public long fetch(int partition, @Nullable RecordWriter out)
        throws IOException, InterruptedException {
      Task task = new Task(this, partition);
      try (ShuffleConsumer consumer = provider.consumer(task)) {
        outputs.forEach(consumer::offer);
        RecordReader in = consumer.merged();
        while (out != null && in.next()) {
          out.write(
              in.key(),
              in.keyOffset(),
              in.keyLength(),
              in.value(),
              in.valueOffset(),
              in.valueLength());
        }
      } catch (InterruptedException e) {
        if (task.loss == null) {
          throw e;
        }
        throw new IOException("a map's output was lost: " + task.loss, e);
      }
      return task.fetched.sum();
    }

    public void end() throws Exception {
      coordinator.close();
      service.applicationStopped(facts.applicationId());
      IoUtil.delete(folder.toFile(), true);
    }
  }

  /** The map or the reducer with that number. */
  private final class Task implements WriterContext, ConsumerContext {
    private final Job job;
    private final int number;
    private final LongAdder fetched = new LongAdder();
    private final Thread thread = Thread.currentThread();
    private volatile @Nullable String loss;

    Task(Job job, int number) {
      this.job = job;
      this.number = number;
    }

    @Override
    public ShuffleJob job() {
      return job.facts;
    }

    @Override
    public int partition() {
      return number;
    }

    @Override
    public int map() {
      return number;
    }

    @Override
    public int attempt() {
      return 0;
    }

    @Override
    public ShuffleNode node() {
      return node;
    }

    @Override
    public byte[] plan() {
      return job.coordinator.plan(number);
    }

    @Override
    public Path applicationFolder() {
      return job.folder;
    }

    @Override
    public PluginSettings settings() {
      return settings;
    }

    @Override
    public int partitions() {
      return job.facts.partitions();
    }

    @Override
    public KeyOrder keyOrder() {
      return KeyOrder.BYTES;
    }

    @Override
    public long memoryBytes() {
      return 512L << 20;
    }

    @Override
    public Path scratchFolder() {
      return job.folder;
    }

    @Override
    public void count(String counter, long amount) {
      if (counter.equals("REDUCE_SHUFFLE_BYTES")) {
        fetched.add(amount);
      }
    }

    /** No map runs again here, so the consumer would wait for ever. */
    @Override
    public void reportLost(MapOutput output, String cause, boolean serviceFailed) {
      loss = cause;
      thread.interrupt();
    }
  }
}
