package dev.heddle.bench.shuffle;

import dev.heddle.bench.shuffle.Load.Digest;
import dev.heddle.shuffle.PullShuffle;
import dev.heddle.shuffle.ShuffleService;
import dev.heddle.shuffle.format.OutputFile;
import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.service.AuxiliaryService;
import dev.heddle.spi.service.ServiceApplication;
import dev.heddle.spi.service.ServiceContext;
import dev.heddle.spi.shuffle.ConsumerContext;
import dev.heddle.spi.shuffle.MapOutput;
import dev.heddle.spi.shuffle.ShuffleConsumer;
import dev.heddle.spi.shuffle.ShuffleJob;
import dev.heddle.spi.shuffle.ShuffleNode;
import dev.heddle.spi.shuffle.ShuffleProvider;
import dev.heddle.spi.shuffle.ShuffleWriter;
import dev.heddle.spi.shuffle.WriterContext;
import dev.heddle.spi.sort.KeyOrder;
import dev.heddle.spi.sort.RecordReader;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The whole shuffle with its default settings: a new consumer for each partition. */
final class HeddleCarrier implements Carrier {
  private static final String APPLICATION = "application_1405950053048_0016";
  private static final PluginSettings DEFAULTS = key -> Optional.empty();

  record Context(PluginSettings settings, InetAddress bindAddress, Path stateFolder)
      implements ServiceContext {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Application(String id, String user, byte[] data, List<Path> localFolders)
      implements ServiceApplication {}

  @SuppressWarnings("ArrayRecordComponent")
  private record Job(
      String applicationId, byte[] secret, PluginSettings settings, int maps, int partitions)
      implements ShuffleJob {}

  @SuppressWarnings("ArrayRecordComponent")
  private record Node(String id, String host, byte[] metadata) implements ShuffleNode {}

  @SuppressWarnings("ArrayRecordComponent")
  private record Output(int map, int attempt, ShuffleNode node, byte[] status)
      implements MapOutput {}

  private final ShuffleProvider provider = new PullShuffle();
  private final AuxiliaryService service = new ShuffleService();
  private final List<MapOutput> outputs = new ArrayList<>();
  private final Load load;
  private final Path folder;
  private final Job job;
  private final Node node;

  HeddleCarrier(Load load, Path folder) throws Exception {
    this.load = load;
    this.folder = Files.createDirectories(folder.resolve(APPLICATION));
    byte[] secret = new byte[32];
    new SecureRandom().nextBytes(secret);
    job = new Job(APPLICATION, secret, DEFAULTS, load.maps(), load.partitions());
    InetAddress loopback = InetAddress.getLoopbackAddress();
    byte[] metadata = service.start(new Context(DEFAULTS, loopback, folder));
    node = new Node("node", loopback.getHostAddress(), metadata);
    service.applicationStarted(new Application(APPLICATION, "bench", secret, List.of(this.folder)));
    for (int map = 0; map < load.maps(); map++) {
      try (ShuffleWriter writer = provider.writer(new Task(map))) {
        for (int partition = 0; partition < load.partitions(); partition++) {
          writer.startPartition(partition);
          load.write(map, partition, writer);
        }
        outputs.add(new Output(map, 0, node, writer.commit()));
      }
    }
  }

  Path fileOf(int map) {
    return folder.resolve(OutputFile.FOLDER).resolve(OutputFile.name(map, 0) + OutputFile.SUFFIX);
  }

  @Override
  public void fetch(int partition, @Nullable Digest digest)
      throws IOException, InterruptedException {
    Task task = new Task(partition);
    try (ShuffleConsumer consumer = provider.consumer(task)) {
      outputs.forEach(consumer::offer);
      RecordReader in = consumer.merged();
      if (task.fetched.get() != load.bytesPerPartition()) {
        throw new IOException("Heddle fetched " + task.fetched + " bytes");
      }
      while (digest != null && in.next()) {
        digest.write(
            in.key(),
            in.keyOffset(),
            in.keyLength(),
            in.value(),
            in.valueOffset(),
            in.valueLength());
      }
    }
  }

  @Override
  public void close() throws IOException {
    try {
      service.stop();
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  /** The map or the reducer with that number. */
  private final class Task implements WriterContext, ConsumerContext {
    private final int number;
    private final AtomicLong fetched = new AtomicLong();

    Task(int number) {
      this.number = number;
    }

    @Override
    public ShuffleJob job() {
      return job;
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
      return new byte[0];
    }

    @Override
    public Path applicationFolder() {
      return folder;
    }

    @Override
    public PluginSettings settings() {
      return DEFAULTS;
    }

    @Override
    public int partitions() {
      return load.partitions();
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
      return folder;
    }

    @Override
    public void count(String counter, long amount) {
      if (counter.equals("REDUCE_SHUFFLE_BYTES")) {
        fetched.addAndGet(amount);
      }
    }

    @Override
    public void reportLost(MapOutput output, String cause, boolean serviceFailed) {
      throw new IllegalStateException(cause);
    }
  }
}
