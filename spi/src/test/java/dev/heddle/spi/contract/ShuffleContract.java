package dev.heddle.spi.contract;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.contract.TestJob.Loss;
import dev.heddle.spi.contract.TestJob.Pair;
import dev.heddle.spi.contract.TestJob.Reducer;
import dev.heddle.spi.service.AuxiliaryService;
import dev.heddle.spi.shuffle.MapOutput;
import dev.heddle.spi.shuffle.ShuffleProvider;
import dev.heddle.spi.sort.KeyOrder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What a job expects of every shuffle. Extend it in a shuffle's own tests. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public abstract class ShuffleContract {
  private static final String APPLICATION = "application_1405950053048_0016";

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private Path folder;
  private TestNode first;
  private TestNode second;

  protected abstract ShuffleProvider newProvider();

  /** A new instance of its service, not yet started. */
  protected abstract AuxiliaryService newService();

  /** The TCP port of the service that returned this metadata. */
  protected abstract int port(byte[] metadata);

  /**
   * Settings for the jobs and the nodes. Services must take free ports, and consumers should give
   * up within a few seconds.
   */
  protected abstract PluginSettings settings();

  @BeforeEach
  public final void startNodes(@TempDir Path folder) throws Exception {
    this.folder = folder;
    first = closeLater(new TestNode(folder.resolve("first"), this::newService, settings()));
    second = closeLater(new TestNode(folder.resolve("second"), this::newService, settings()));
  }

  @AfterEach
  public final void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  @Test
  public void serviceLoaderFindsItAndItNamesItsService() {
    ShuffleProvider provider = newProvider();
    assertFalse(provider.name().isBlank(), "it needs a name");
    assertEquals(newService().name(), provider.service());
    assertTrue(
        ServiceLoader.load(ShuffleProvider.class, provider.getClass().getClassLoader()).stream()
            .anyMatch(found -> found.type() == provider.getClass()),
        "list it in META-INF/services/" + ShuffleProvider.class.getName());
  }

  @Test
  public void bringsEveryRecordToItsReducerInKeyOrder() throws Exception {
    assertShuffles(job(7, 5), inputs(1, 7, 5, 300, 20));
  }

  @Test
  public void followsTheJobsOwnOrder() throws Exception {
    KeyOrder reversed = (a, i, m, b, j, n) -> KeyOrder.BYTES.compare(b, j, n, a, i, m);
    assertShuffles(job(4, 2).withOrder(reversed), inputs(2, 4, 2, 200, 10));
  }

  @Test
  public void takesEmptyKeysValuesMapsAndPartitions() throws Exception {
    Pair nothing = new Pair(1, "", "");
    assertShuffles(
        job(3, 4),
        List.of(
            List.of(nothing, nothing, new Pair(1, "\0", "")),
            List.of(),
            List.of(nothing, new Pair(2, "", "value"))));
  }

  @Test
  public void endsAtOnceWithoutMaps() throws Exception {
    assertShuffles(job(0, 1), List.of());
  }

  @Test
  public void takesTenTimesItsMemoryAndARecordLargerThanIt() throws Exception {
    List<List<Pair>> inputs = inputs(3, 20, 1, 500, 2_000);
    inputs.get(3).add(new Pair(0, "k".repeat(100_000), "v".repeat(3 << 20)));
    assertShuffles(job(20, 1).withMemory(1 << 20), inputs);
  }

  @Test
  public void usesJustOneAttemptAtEachMapAndNoneThatFailed() throws Exception {
    TestJob job = job(2, 1);
    List<Pair> once = List.of(new Pair(0, "a", "once"), new Pair(0, "c", "once"));
    List<Pair> again = List.of(new Pair(0, "a", "again"), new Pair(0, "b", "again"));
    job.abandonMap(0, first, List.of(new Pair(0, "a", "failed")));
    MapOutput output = job.map(0, first, once);
    Reducer reducer = closeLater(job.reduce(0, List.of(output, output, job.map(0, second, again))));
    reducer.offer(job.map(1, first, List.of()));
    List<Pair> records = reducer.records();
    assertTrue(records.equals(once) || records.equals(again), "it gave " + records);
  }

  @Test
  public void servesASecondAttemptAtAReducerEvenAfterARestart() throws Exception {
    TestJob job = job(4, 2);
    List<List<Pair>> inputs = inputs(4, 4, 2, 50, 10);
    List<MapOutput> outputs = runMaps(job, inputs);
    assertReduces(job, inputs, outputs);
    first.restart();
    second.restart();
    assertReduces(job, inputs, outputs);
  }

  @Test
  public void recoversWhatWentWithALostNode() throws Exception {
    TestJob job = job(4, 2);
    List<List<Pair>> inputs = inputs(5, 4, 2, 50, 10);
    List<MapOutput> outputs = runMaps(job, inputs);
    first.close();
    job.coordinator().nodeLost(first);
    for (int map = 0; map < outputs.size(); map++) {
      if (job.coordinator().isLostWith(outputs.get(map), first)) {
        outputs.set(map, job.map(map, second, inputs.get(map)));
      }
    }
    assertReduces(job, inputs, outputs);
  }

  @Test
  public void reportsAServiceThatIsGone() throws Exception {
    assertReportsAndRecovers(false);
  }

  @Test
  public void reportsAServiceThatHangs() throws Exception {
    assertReportsAndRecovers(true);
  }

  @Test
  public void oneJobCannotFetchAnothersData() throws Exception {
    List<MapOutput> outputs = runMaps(job(1, 1), List.of(List.of(new Pair(0, "pay", "private"))));
    TestJob other = newJob("application_1405950053048_0017", 1, 1).runningOn(first, second);
    TestJob impostor = newJob(APPLICATION, 1, 1);
    for (TestJob thief : List.of(other, impostor)) {
      Reducer reducer = closeLater(thief.reduce(0, outputs));
      if (reducer.nextLoss() == null) {
        Throwable refusal = assertThrows(ExecutionException.class, reducer::records).getCause();
        assertTrue(refusal instanceof IOException, "it threw " + refusal);
      }
    }
  }

  @Test
  public void leavesNoThreadOrFileWhenClosedHalfWay() throws Exception {
    TestJob job = job(9, 1).withMemory(1 << 20);
    List<MapOutput> outputs = runMaps(job, inputs(6, 8, 1, 200, 2_000));
    // Threads inherit the group.
    ThreadGroup group = new ThreadGroup("consumer");
    FutureTask<Path> life =
        new FutureTask<>(
            () -> {
              try (Reducer reducer = job.reduce(0, outputs)) {
                return reducer.scratchFolder();
              }
            });
    new Thread(group, life).start();
    Path scratch = life.get();
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (group.parentOf(thread.getThreadGroup())) {
        thread.join(10_000);
        assertFalse(thread.isAlive(), thread.getName() + " outlives close()");
      }
    }
    try (Stream<Path> left = Files.list(scratch)) {
      assertEquals(List.of(), left.toList(), "files that outlive close()");
    }
  }

  /** Seeded records for each map. Keys repeat, and often share their first eight bytes. */
  public static List<List<Pair>> inputs(
      long seed, int maps, int partitions, int recordsEach, int longestValue) {
    Random random = new Random(seed);
    List<List<Pair>> inputs = new ArrayList<>();
    for (int map = 0; map < maps; map++) {
      List<Pair> records = new ArrayList<>();
      for (int i = 0; i < recordsEach; i++) {
        String key = (random.nextBoolean() ? "a long prefix" : "") + bytes(random, 3);
        String value =
            random.nextBoolean()
                ? bytes(random, longestValue)
                : "v".repeat(random.nextInt(longestValue + 1));
        records.add(new Pair(random.nextInt(partitions), key, value));
      }
      inputs.add(records);
    }
    return inputs;
  }

  /** Throws unless the reducer gives just its partition's share of the inputs. */
  public static void assertGives(List<List<Pair>> inputs, Reducer reducer) throws Exception {
    assertEquals(null, reducer.nextLoss(), "it reported a loss");
    Comparator<Pair> anyOrder = Comparator.comparing(Pair::key).thenComparing(Pair::value);
    List<Pair> expected =
        inputs.stream()
            .flatMap(List::stream)
            .filter(pair -> pair.partition() == reducer.partition())
            .sorted(anyOrder)
            .toList();
    List<Pair> given = reducer.records().stream().sorted(anyOrder).toList();
    assertEquals(expected.size(), given.size(), "the number of records");
    assertTrue(expected.equals(given), "the records are not those that the maps wrote");
  }

  private void assertReportsAndRecovers(boolean hang) throws Exception {
    TestJob job = newJob(APPLICATION, 1, 1).runningOn(first);
    List<List<Pair>> inputs = inputs(7, 1, 1, 50, 10);
    MapOutput output = job.map(0, first, inputs.get(0));
    int port = port(first.metadata());
    first.close();
    if (hang) {
      // The kernel accepts connections for it, and nothing is ever sent.
      closeLater(new ServerSocket(port, 50, InetAddress.getLoopbackAddress()));
    }
    Reducer reducer = closeLater(job.reduce(0, List.of(output)));
    Loss loss = reducer.nextLoss();
    assertNotNull(loss, "the reducer ended without reporting the loss");
    assertEquals(output.attempt(), loss.output().attempt());
    assertTrue(loss.serviceFailed(), "it is the service that failed");
    assertTrue(
        loss.cause().contains(first.host()) && loss.cause().contains(Integer.toString(port)),
        "the cause must name the host and the port: " + loss.cause());
    job.runningOn(second).coordinator().nodeLost(first);
    reducer.offer(job.map(0, second, inputs.get(0)));
    assertGives(inputs, reducer);
  }

  private void assertShuffles(TestJob job, List<List<Pair>> inputs) throws Exception {
    assertReduces(job, inputs, runMaps(job, inputs));
  }

  private static void assertReduces(TestJob job, List<List<Pair>> inputs, List<MapOutput> outputs)
      throws Exception {
    for (int partition = 0; partition < job.partitions(); partition++) {
      try (Reducer reducer = job.reduce(partition, outputs)) {
        assertGives(inputs, reducer);
      }
    }
  }

  private List<MapOutput> runMaps(TestJob job, List<List<Pair>> inputs) throws IOException {
    List<MapOutput> outputs = new ArrayList<>();
    for (int map = 0; map < inputs.size(); map++) {
      outputs.add(job.map(map, map % 2 == 0 ? first : second, inputs.get(map)));
    }
    return outputs;
  }

  private TestJob job(int maps, int partitions) throws Exception {
    return newJob(APPLICATION, maps, partitions).runningOn(first, second);
  }

  private TestJob newJob(String id, int maps, int partitions) throws IOException {
    return closeLater(
        new TestJob(newProvider(), folder.resolve("tasks"), id, settings(), maps, partitions));
  }

  private <T extends AutoCloseable> T closeLater(T resource) {
    opened.push(resource);
    return resource;
  }

  private static String bytes(Random random, int longest) {
    byte[] bytes = new byte[random.nextInt(longest + 1)];
    random.nextBytes(bytes);
    return new String(bytes, ISO_8859_1);
  }
}
