package dev.heddle.resourcemanager;

import dev.heddle.config.PlacementSettings;
import dev.heddle.runtime.Pools;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the racks of nodes as they register, in batches, off the scheduler's thread. */
final class Racks implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Racks.class);
  private static final int THREADS = 4;

  private record Question(String host, CompletableFuture<String> rack) {}

  private final Commands commands;

  /** One for each node that is registering. */
  private final BlockingQueue<Question> questions = new LinkedBlockingQueue<>();

  private final ThreadPoolExecutor threads = Pools.unbounded("rm-racks", THREADS);
  private final ScheduledExecutorService timers;
  private volatile Topology topology;

  Racks(Topology topology, Commands commands, ScheduledExecutorService timers) {
    this.topology = topology;
    this.commands = commands;
    this.timers = timers;
  }

  /** For the nodes that register from now on. */
  void use(Topology next) {
    topology = next;
  }

  /** Called, and answered, on the scheduler's thread: at once if nothing need be looked up. */
  void find(String host, Consumer<String> answer) {
    String known = topology.knownRack(host);
    if (known != null) {
      answer.accept(known);
      return;
    }
    CompletableFuture<String> rack = new CompletableFuture<>();
    var unused = rack.thenAccept(found -> deliver(() -> answer.accept(found)));
    // The script has a limit of its own. This one covers the name service, and the wait for a turn.
    var unusedTimer =
        timers.schedule(
            () -> giveUp(host, rack), 2 * topology.timeout.toMillis(), TimeUnit.MILLISECONDS);
    questions.add(new Question(host, rack));
    threads.execute(this::answerBatch);
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private void answerBatch() {
    Topology map = topology;
    List<Question> batch = new ArrayList<>();
    questions.drainTo(batch, map.hostsAtOnce);
    batch.removeIf(question -> question.rack().isDone());
    if (!batch.isEmpty()) {
      List<String> racks = map.racksOf(batch.stream().map(Question::host).toList());
      for (int i = 0; i < batch.size(); i++) {
        batch.get(i).rack().complete(racks.get(i));
      }
    }
  }

  private static void giveUp(String host, CompletableFuture<String> rack) {
    if (rack.complete(Topology.DEFAULT_RACK)) {
      log.warn(
          "{} goes in {}, since its rack was not found in time ({})",
          host,
          Topology.DEFAULT_RACK,
          PlacementSettings.LOOKUP_TIMEOUT);
    }
  }

  private void deliver(Runnable result) {
    try {
      commands.put(result);
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }
}
