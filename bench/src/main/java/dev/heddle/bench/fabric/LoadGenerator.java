package dev.heddle.bench.fabric;

import dev.heddle.protocol.AttemptId;
import dev.heddle.transport.Crowd;
import dev.heddle.transport.SenderId;
import dev.heddle.transport.SenderKey;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A fleet of nodes and masters, on one thread of its own. Its methods are for one other thread, and
 * throw {@link IllegalStateException} once anything that the ResourceManager said has been wrong.
 */
public final class LoadGenerator implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final long POLL_MILLIS = 20;

  /** Events fall due a tick at a time. One by one, they would keep the thread from ever resting. */
  private static final long TICK_NANOS = 1_000_000;

  private final Target target;
  private final Fleet fleet;
  private final Stage stage;
  private final SimulatedNodes nodes;
  private final SimulatedMasters masters;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final CompletableFuture<Void> ended;
  private volatile boolean closing;

  /**
   * Begins to register the nodes.
   *
   * @param relay used only if some nodes are relayed
   */
  public LoadGenerator(Target target, Fleet fleet, InetSocketAddress relay) {
    this.target = target;
    this.fleet = fleet;
    int keyId = target.keys.signingId();
    SenderKey introducer =
        new SenderKey(SenderId.node("load", 0), keyId, target.keys.nodeLinkKey(keyId));
    stage =
        new Stage(fleet, Crowd.connect(target.hub(), fleet.sessions(), introducer), target.keys);
    nodes = new SimulatedNodes(stage, relay);
    masters = new SimulatedMasters(stage);
    ended = CompletableFuture.runAsync(this::run, task -> new Thread(task, "load").start());
  }

  /** Waits for the nodes, then submits the applications and registers their masters. */
  public void start() throws InterruptedException {
    await("the nodes to register", () -> nodes.registered() == fleet.nodes());
    List<AttemptId> attempts = target.submit(fleet);
    perform(() -> masters.join(attempts));
    await("the masters to register", () -> masters.inTouch() == fleet.masters());
  }

  /** Sets how many containers are asked for each second, however many are granted. */
  public void setRate(double containersPerSecond) throws InterruptedException {
    perform(() -> masters.setRate(containersPerSecond, false));
  }

  /**
   * Fills the cluster, after which as many containers end as start, and goes on for a time. It asks
   * at this rate, but no faster than it is answered, since neither side's code is compiled yet.
   */
  public void warmUp(double containersPerSecond, Duration time) throws InterruptedException {
    perform(() -> masters.setRate(containersPerSecond, true));
    await("the cluster to fill", () -> stage.containers.running() >= fleet.containers());
    hold(time);
  }

  /** Lets the load run. */
  public void hold(Duration time) throws InterruptedException {
    for (long start = System.nanoTime(); System.nanoTime() - start < time.toNanos(); ) {
      if (ended.isDone()) {
        perform(() -> {});
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  /** Stops asking, and checks that both sides agree on all that has happened. */
  public void settle() throws InterruptedException {
    setRate(0);
    await("every grant and end to arrive", stage.tally::isSettled);
    Stage.check(
        read(tally -> tally.finishedLessCompleted == 0 && tally.finishedLessDelivered == 0),
        "the ends that came back are not those that the nodes reported");
    int running = ask(stage.containers::running);
    long counted = target.containers();
    Stage.check(
        counted == running, running + " containers run, but the ResourceManager counts " + counted);
  }

  /** Finishes the applications and takes the nodes out of the cluster. */
  public void leave() throws InterruptedException {
    setRate(0);
    perform(nodes::leave);
    perform(masters::leave);
    await("the applications to finish", () -> masters.finished() == fleet.masters());
  }

  @Override
  public void close() {
    closing = true;
    ended.exceptionally(failure -> null).join();
  }

  /** After {@link #settle}. */
  void expectRestart() throws InterruptedException {
    perform(nodes::expectRestart);
    perform(masters::expectRestart);
  }

  /** Waits until every node has registered with a later ResourceManager. */
  void awaitNodesBack() throws InterruptedException {
    await("the nodes to be back", () -> nodes.registered() == fleet.nodes());
  }

  /** Waits until it has also checked every master's list of containers. */
  void awaitMastersBack() throws InterruptedException {
    await("the masters to be back", () -> masters.inTouch() == fleet.masters());
  }

  <T> T read(Function<Tally, T> question) throws InterruptedException {
    return ask(() -> question.apply(stage.tally));
  }

  private void await(String what, BooleanSupplier condition) throws InterruptedException {
    for (long start = System.nanoTime(); !ask(condition::getAsBoolean); ) {
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        throw new IllegalStateException(
            "gave up waiting for %s: %s"
                .formatted(
                    what,
                    ask(
                        () ->
                            nodes.registered()
                                + " nodes, "
                                + stage.tally
                                + ". "
                                + nodes.trouble())));
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  private void perform(Runnable task) throws InterruptedException {
    finish(CompletableFuture.runAsync(task, tasks::add));
  }

  private <T> T ask(Supplier<T> question) throws InterruptedException {
    CompletableFuture<T> answer = CompletableFuture.supplyAsync(question, tasks::add);
    finish(answer);
    return answer.join();
  }

  private void finish(CompletableFuture<?> task) throws InterruptedException {
    try {
      CompletableFuture.anyOf(ended, task).get();
    } catch (ExecutionException e) {
      throw new IllegalStateException(String.valueOf(e.getCause()), e);
    }
  }

  private void run() {
    try (Crowd crowd = stage.crowd) {
      while (!closing) {
        turn(crowd);
      }
    }
  }

  private void turn(Crowd crowd) {
    long now = System.nanoTime();
    if (now - stage.nowNanos >= TICK_NANOS) {
      stage.nowNanos = now;
    }
    int work = masters.work();
    if (work > 0) {
      crowd.flush();
    }
    work += crowd.poll() + nodes.work() + crowd.flush();
    for (Runnable task; (task = tasks.poll()) != null; ) {
      task.run();
    }
    if (work == 0) {
      boolean overdue = masters.asks.isDue(stage.nowNanos);
      crowd.idle(1);
      if (!overdue) {
        masters.asks.woke(System.nanoTime());
      }
    }
  }
}
