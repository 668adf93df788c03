package dev.heddle.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class AgentThreadTest {
  private static class Sleeper implements AgentThread.Agent {
    final Semaphore wakeups = new Semaphore(0);
    volatile boolean closed;

    @Override
    public int doWork() {
      return 0;
    }

    @Override
    public void idle() {
      wakeups.acquireUninterruptibly();
    }

    @Override
    public void wakeup() {
      wakeups.release();
    }

    @Override
    public void onClose() {
      closed = true;
    }
  }

  /** A process whose agent has a bug. */
  public static final class Faulty extends Sleeper {
    @Override
    public int doWork() {
      throw new IllegalStateException("the table is corrupt");
    }

    public static void main(String[] args) throws InterruptedException {
      AgentThread.start("faulty-agent", new Faulty());
      Thread.sleep(30_000);
    }
  }

  @Test
  void closeWakesTheAgentAndWaitsForIt() {
    Sleeper agent = new Sleeper();
    AgentThread thread = AgentThread.start("sleeper", agent);
    await().until(agent.wakeups::hasQueuedThreads);
    thread.close();
    assertThat(agent.closed).isTrue();
  }

  @Test
  void aBugHaltsTheProcess() throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process process =
        new ProcessBuilder(
                java, "-cp", System.getProperty("java.class.path"), Faulty.class.getName())
            .redirectErrorStream(true)
            .start();
    assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
        .contains("faulty-agent", "the table is corrupt");
    assertThat(process.waitFor()).isEqualTo(Halt.STATUS);
  }
}
