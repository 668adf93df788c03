package dev.heddle.transport;

import io.aeron.Aeron;
import java.net.InetSocketAddress;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The duty cycle that the hub and an uplink share: an Aeron client, a waiter and maybe a relay. */
abstract class AeronEndpoint implements Endpoint {
  /** The stream to the hub and, over UDP, the stream back. */
  static final int STREAM = 1;

  private static final long MAX_IDLE_MILLIS = 20;

  final Workspace workspace = new Workspace();
  final Waiter waiter = new Waiter();
  final EmbeddedDriver driver;
  final Aeron aeron;
  volatile @Nullable Relay relay;

  /** When the last poll began. */
  long nowNanos = System.nanoTime();

  private final boolean ownsDriver;
  private boolean producedOutput;
  private long longestIdleMillis;
  private boolean restless = true;
  private boolean polling;
  private boolean closed;

  /**
   * @param shared the driver that another endpoint runs, or null to start one
   */
  AeronEndpoint(@Nullable EmbeddedDriver shared, int maxSessions) {
    ownsDriver = shared == null;
    EmbeddedDriver started = null;
    try {
      if (shared == null) {
        started = new EmbeddedDriver(waiter, workspace.rejections, maxSessions);
        driver = started;
      } else {
        driver = shared;
      }
      aeron = driver.newClient(ownsDriver);
    } catch (RuntimeException e) {
      CloseHelper.quietCloseAll(started, waiter);
      throw e;
    }
  }

  /** Reads input and calls the listener. */
  abstract int receive();

  /** Moves output into publications and sockets. */
  abstract int transmit();

  /** IPC has no socket to wake the other end, so this must. */
  void wakeNeighbours() {}

  /** Closes any sockets of its own. */
  void hangUp() {}

  /** Something was handed to the driver. */
  final void noteOutput() {
    producedOutput = true;
  }

  /** The driver's turns, unless they are another thread's or there is no UDP to be sparing with. */
  final @Nullable DriverTurns turns() {
    return ownsDriver && driver.hasSockets() ? driver.turns : null;
  }

  /** Output is held back, so the next wait must end when it may go. */
  final void awaitTurn(Pace pace) {
    longestIdleMillis = Math.min(longestIdleMillis, pace.millisToTurn(nowNanos));
  }

  /** Returns the time. */
  final long beginPoll() {
    checkUsable();
    nowNanos = System.nanoTime();
    return nowNanos;
  }

  /** The body of {@code poll}, for after the listener has been set. */
  final int pollOnce() {
    int work;
    polling = true;
    try {
      waiter.dispatch();
      if (relay != null) {
        relay.tend(nowNanos);
      }
      DriverTurns turns = turns();
      work = (turns == null ? runWholeDriver() : turns.receive()) + receive();
    } finally {
      polling = false;
    }
    noteWork(work);
    workspace.throwDeferred();
    return work;
  }

  final void checkUsable() {
    if (closed || polling) {
      throw new IllegalStateException(closed ? "it is closed" : "not allowed in a callback");
    }
  }

  @Override
  public final int flush() {
    checkUsable();
    longestIdleMillis = MAX_IDLE_MILLIS;
    int work = transmit() + (producedOutput ? 1 : 0);
    DriverTurns turns = turns();
    if (turns != null) {
      work += turns.send() + upkeep(turns);
    } else if (producedOutput) {
      work += runWholeDriver();
    }
    producedOutput = false;
    noteWork(work);
    return work;
  }

  @Override
  public final void idle(long timeoutMillis) {
    checkUsable();
    if (restless && turns() == null) {
      // Work passes between the driver's three agents, so one empty cycle does not prove rest.
      restless = false;
    } else {
      waiter.await(Math.min(timeoutMillis, restless ? 1 : Math.max(1, longestIdleMillis)));
    }
  }

  @Override
  public final void wakeup() {
    waiter.wakeup();
  }

  @Override
  public final InetSocketAddress openRelay(InetSocketAddress address) {
    checkUsable();
    if (relay != null) {
      throw new IllegalStateException("there is a relay already");
    }
    relay = Relay.open(address, workspace, waiter);
    return relay.address();
  }

  @Override
  public final RelayLoad relayLoad() {
    Relay open = relay;
    return open == null ? new RelayLoad(0, 0) : open.load();
  }

  @Override
  public final long rejected(Rejection cause) {
    return workspace.rejections.count(cause);
  }

  @Override
  public final void close() {
    if (!closed) {
      checkUsable();
      closed = true;
      hangUp();
      CloseHelper.quietCloseAll(relay, aeron, ownsDriver ? driver : null, waiter);
    }
  }

  private int upkeep(DriverTurns turns) {
    if (!turns.isUpkeepDue(nowNanos)) {
      return 0;
    }
    polling = true;
    try {
      int work = turns.upkeep(nowNanos) + aeron.conductorAgentInvoker().invoke();
      restless = work > 0;
      return work;
    } finally {
      polling = false;
    }
  }

  private int runWholeDriver() {
    if (driver.isClosed()) {
      return 0;
    }
    return (ownsDriver ? driver.invoker().invoke() : 0) + aeron.conductorAgentInvoker().invoke();
  }

  private void noteWork(int work) {
    if (work > 0 && turns() == null) {
      restless = true;
      wakeNeighbours();
    }
  }
}
