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

  /** The driver moves one datagram a socket each cycle. */
  private static final int DRIVER_CYCLES = 16;

  /** Work passes between the driver's three agents, so one empty cycle does not prove rest. */
  private static final int EMPTY_CYCLES_BEFORE_REST = 2;

  final Workspace workspace = new Workspace();
  final Waiter waiter = new Waiter();
  final EmbeddedDriver driver;
  final Aeron aeron;
  @Nullable Relay relay;

  private final boolean ownsDriver;
  private boolean producedOutput;
  private int cyclesBeforeRest;
  private boolean polling;
  private boolean closed;

  /**
   * @param shared the driver that another endpoint runs, or null to start one
   */
  AeronEndpoint(@Nullable EmbeddedDriver shared) {
    ownsDriver = shared == null;
    EmbeddedDriver started = null;
    try {
      if (shared == null) {
        started = new EmbeddedDriver(waiter, workspace.rejections);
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
  abstract void wakeNeighbours();

  /** Something was handed to the driver. */
  final void noteOutput() {
    producedOutput = true;
  }

  /** The body of {@code poll}, for after the listener has been set. */
  final int pollOnce() {
    int work;
    polling = true;
    try {
      work = runAeron() + receive();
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
    int work = transmit();
    if (producedOutput) {
      producedOutput = false;
      work += 1 + runAeron();
    }
    noteWork(work);
    return work;
  }

  @Override
  public final void idle(long timeoutMillis) {
    checkUsable();
    if (cyclesBeforeRest > 0) {
      cyclesBeforeRest--;
    } else {
      waiter.await(Math.min(timeoutMillis, MAX_IDLE_MILLIS));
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
  public final long rejected(Rejection cause) {
    return workspace.rejections.count(cause);
  }

  @Override
  public final void close() {
    if (!closed) {
      checkUsable();
      closed = true;
      CloseHelper.quietCloseAll(relay, aeron, ownsDriver ? driver : null, waiter);
    }
  }

  private int runAeron() {
    if (driver.isClosed()) {
      return 0;
    }
    int cycles = 0;
    while (ownsDriver && cycles < DRIVER_CYCLES && driver.invoker().invoke() > 0) {
      cycles++;
    }
    return cycles + aeron.conductorAgentInvoker().invoke();
  }

  private void noteWork(int work) {
    if (work > 0) {
      cyclesBeforeRest = EMPTY_CYCLES_BEFORE_REST - 1;
      wakeNeighbours();
    }
  }
}
