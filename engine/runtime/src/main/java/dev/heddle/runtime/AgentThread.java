package dev.heddle.runtime;

/** Runs an agent's duty cycle on a thread of its own, and {@linkplain Halt halts} if it throws. */
public final class AgentThread implements AutoCloseable {
  /** The sole owner of some state. All but {@link #wakeup} run on the agent's thread. */
  public interface Agent {
    /** Does a bounded batch of work, and returns how much. */
    int doWork();

    /** Waits, after a cycle with no work, for more or for {@link #wakeup}. */
    void idle();

    /** Ends the current or the next {@link #idle}. */
    void wakeup();

    /** Runs once, after the last cycle. */
    default void onClose() {}
  }

  private final Agent agent;
  private final Thread thread;
  private volatile boolean closing;

  private AgentThread(String name, Agent agent) {
    this.agent = agent;
    thread = new Thread(Halt.guarded(this::run), name);
    thread.setDaemon(true);
  }

  /** Starts a daemon thread, so the caller's own thread must keep the process alive. */
  public static AgentThread start(String name, Agent agent) {
    AgentThread started = new AgentThread(name, agent);
    started.thread.start();
    return started;
  }

  private void run() {
    while (!closing) {
      if (agent.doWork() == 0) {
        agent.idle();
      }
    }
    agent.onClose();
  }

  /** Stops the agent and, unless it is the caller, waits for {@link Agent#onClose} to return. */
  @Override
  public void close() {
    if (!closing) {
      closing = true;
      agent.wakeup();
    }
    boolean interrupted = false;
    while (thread.isAlive() && !thread.equals(Thread.currentThread())) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
