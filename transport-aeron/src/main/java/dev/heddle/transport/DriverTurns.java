package dev.heddle.transport;

import java.lang.reflect.Field;
import java.util.function.Consumer;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.AgentInvoker;
import org.agrona.concurrent.CompositeAgent;

/**
 * Runs each of a driver's three agents only when it has something to do. Every turn of an agent
 * visits every session, and left to itself the driver gives all three a turn for each datagram.
 */
final class DriverTurns {
  /** An agent moves one datagram a socket each turn. */
  private static final int MOST_TURNS = 16;

  private static final long UPKEEP_NANOS = 1_000_000;

  /** Half of a window, so that none closes while it waits to be moved on. */
  private static final int UPKEEP_BYTES = EmbeddedDriver.TERM_BYTES / 4;

  private final Agent sender;
  private final Agent receiver;
  private final Agent conductor;
  private final Consumer<Throwable> errors;

  private boolean dataArrived;
  private int sendingTurns;
  private long sends;
  private long bytesSinceUpkeep;
  private long lastUpkeepNanos = System.nanoTime();
  private boolean upkeepDue = true;

  DriverTurns(AgentInvoker driver, Consumer<Throwable> errors) {
    this.errors = errors;
    try {
      // Aeron offers them only as one. Every test of a link fails if a new version moves them.
      Field field = CompositeAgent.class.getDeclaredField("agents");
      field.setAccessible(true);
      Agent[] agents = (Agent[]) field.get(driver.agent());
      sender = agents[0];
      receiver = agents[1];
      conductor = agents[2];
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this is not the version of Aeron that Heddle was built with", e);
    }
  }

  void onData() {
    dataArrived = true;
  }

  /** Flow control has come, or a publication has been given more than one datagram's worth. */
  void sendAll() {
    sendingTurns = MOST_TURNS;
  }

  /**
   * A publication has been given one datagram's worth.
   *
   * @param last what this returned for the same publication before
   */
  long sendOne(long last) {
    sendingTurns = last == sends + 1 ? MOST_TURNS : Math.max(1, sendingTurns);
    return sends + 1;
  }

  /** Something waits for the conductor: a command, a new session or a full publication. */
  void needUpkeep() {
    upkeepDue = true;
  }

  /** Bytes have been read from an image. */
  void consumed(int bytes) {
    bytesSinceUpkeep += bytes;
  }

  int receive() {
    int turns = 0;
    while (dataArrived && turns < MOST_TURNS && turn(receiver) > 0) {
      turns++;
    }
    dataArrived = false;
    return turns;
  }

  int send() {
    int turns = 0;
    for (int bytes; turns < sendingTurns && (bytes = turn(sender)) > 0; turns++) {
      bytesSinceUpkeep += bytes;
    }
    sendingTurns = turns == MOST_TURNS ? MOST_TURNS : 0;
    sends++;
    return turns;
  }

  boolean isUpkeepDue(long nowNanos) {
    return upkeepDue
        || bytesSinceUpkeep >= UPKEEP_BYTES
        || nowNanos - lastUpkeepNanos >= UPKEEP_NANOS;
  }

  /** Moves windows, serves commands and runs timers. Returns the work that may lead to more. */
  int upkeep(long nowNanos) {
    upkeepDue = false;
    bytesSinceUpkeep = 0;
    lastUpkeepNanos = nowNanos;
    int work = turn(conductor) + turn(receiver);
    sendAll();
    return work + send();
  }

  private int turn(Agent agent) {
    try {
      return agent.doWork();
    } catch (Exception e) {
      errors.accept(e);
      return 0;
    }
  }
}
