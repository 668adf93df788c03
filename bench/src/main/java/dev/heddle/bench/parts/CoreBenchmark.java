package dev.heddle.bench.parts;

import dev.heddle.config.Config;
import dev.heddle.config.LoadedPolicy;
import dev.heddle.core.ContainerView;
import dev.heddle.core.Scheduler;
import dev.heddle.core.SchedulerListener;
import dev.heddle.core.Timeouts;
import dev.heddle.spi.policy.Policy;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The scheduler's own commands, under the policy that costs least. */
public class CoreBenchmark extends Part {
  private static final int BATCH = 64;

  /** A cluster of some size, whose applications want most of it. */
  @State(Scope.Thread)
  @SuppressWarnings("NullAway.Init")
  public static class Busy {
    private Churn churn;

    @Setup
    public void start(Size size) {
      churn = new Churn(fifo(), size.nodes, size.nodes / 2, 80);
    }

    @TearDown
    public void audit() {
      check(churn.audit() > 0.7, "asks that fit are granted");
    }
  }

  /** The same nodes, with nothing on them. */
  @State(Scope.Thread)
  @SuppressWarnings("NullAway.Init")
  public static class Empty implements SchedulerListener {
    private static final long INTERVAL = 1000;
    private static final long[] SMALL = {1024, 1};

    private Scheduler scheduler;
    private int nodes;
    private long heartbeats;
    private int suspects;
    private int applications;
    private int grants;
    private int grantedNode;
    private long grantedSequence;

    @Setup
    public void start(Size size) {
      nodes = size.nodes;
      long never = Timeouts.NEVER;
      Timeouts timeouts = new Timeouts(Timeouts.suspectAfter(INTERVAL), never, never, never);
      scheduler = new Scheduler(Churn.TYPES, timeouts, fifo(), this);
      Churn.addNodes(scheduler, nodes);
    }

    @TearDown
    public void audit() {
      check(grants == applications, "each application got its container");
      check(scheduler.census().applications() == 0, "every application is forgotten");
      check(scheduler.nodeCount() == nodes, "every node that joined has left");
      check(suspects == 0, "heartbeats keep nodes from suspicion");
      scheduler.advanceTo(now() + 10 * INTERVAL);
      check(suspects == nodes, "nodes turn suspect without them");
    }

    @Override
    public void containerGranted(ContainerView container) {
      grants++;
      grantedNode = container.node();
      grantedSequence = container.sequence();
    }

    @Override
    public void nodeSuspected(int node) {
      suspects++;
    }

    private long now() {
      return heartbeats * INTERVAL / nodes;
    }
  }

  /** How large either cluster is. */
  @State(Scope.Thread)
  public static class Size {
    @Param({"1000", "50000"})
    public int nodes;
  }

  /** A container's ask, grant, start and completion. */
  @Benchmark
  @OperationsPerInvocation(BATCH)
  public void allocate(Busy cluster) {
    cluster.churn.allocate(BATCH);
  }

  /** A heartbeat with no news, and the cycle round it. */
  @Benchmark
  public boolean heartbeat(Empty cluster) {
    cluster.scheduler.advanceTo(cluster.now());
    cluster.scheduler.heartbeat((int) (cluster.heartbeats++ % cluster.nodes));
    return cluster.scheduler.schedule(Long.MAX_VALUE);
  }

  /** An application that runs only its master, from its submission until it is forgotten. */
  @Benchmark
  public void application(Empty cluster) {
    Scheduler scheduler = cluster.scheduler;
    int number = ++cluster.applications;
    scheduler.addApplication(number, "ada", "default", 0, "");
    scheduler.startAttempt(number, 1, Empty.SMALL);
    scheduler.schedule(Long.MAX_VALUE);
    scheduler.containerStarted(cluster.grantedNode, number, 1, cluster.grantedSequence);
    scheduler.finishAttempt(number);
    scheduler.containerFinished(cluster.grantedNode, number, 1, cluster.grantedSequence, 0, "");
    scheduler.removeApplication(number);
  }

  /** A node joins and leaves. */
  @Benchmark
  public void node(Empty cluster) {
    Scheduler scheduler = cluster.scheduler;
    int node = scheduler.addNode("newcomer", "/rack0", Churn.NODE);
    scheduler.schedule(Long.MAX_VALUE);
    scheduler.removeNode(node, "");
  }

  private static Policy fifo() {
    return LoadedPolicy.named("fifo", Config.defaults()).policy();
  }
}
