package dev.heddle.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.config.Config;
import dev.heddle.config.LoadedPolicy;
import dev.heddle.core.ContainerView;
import dev.heddle.core.Explanation.Cause;
import dev.heddle.core.RefusedException;
import dev.heddle.core.ResourceType;
import dev.heddle.core.Scheduler;
import dev.heddle.core.SchedulerListener;
import dev.heddle.core.Timeouts;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueView;
import dev.heddle.spi.policy.Submission;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The fair policy, read from its file, in charge of one node with room for ten containers. */
class FairOnCoreTest implements SchedulerListener {
  private static final long[] CONTAINER = {1024, 1};

  private record Submitted(String user, List<String> groups, Optional<String> queue, String name)
      implements Submission {}

  @TempDir Path folder;

  private final List<Integer> preemptedFrom = new ArrayList<>();
  private Scheduler scheduler;
  private long now;
  private int applications;

  @Override
  public void containerPreempted(ContainerView container, int forApplication) {
    preemptedFrom.add(container.application());
  }

  @Override
  public void policyFailed(Throwable cause) {
    throw new AssertionError(cause);
  }

  @Test
  void aUsersNewQueueTakesBackItsShareAfterTheTimeoutAndTheGrace() throws IOException {
    start("<defaultFairSharePreemptionTimeout>20</defaultFairSharePreemptionTimeout>");
    int early = submitWanting("ann", 10);
    runUntil(5);
    submitWanting("bob", 10);
    runUntil(5 + 20 + 14);
    assertThat(preemptedFrom).isEmpty();
    runUntil(60);
    assertThat(preemptedFrom).hasSize(5).containsOnly(early);
  }

  @Test
  void theAdviceOnTheMasterShareLiftsIt() throws IOException {
    start("<queueMaxAMShareDefault>0.2</queueMaxAMShareDefault>");
    for (int i = 0; i < 3; i++) {
      scheduler.startAttempt(submit("ann"), 1, CONTAINER);
    }
    runUntil(5);
    assertThat(scheduler.why(3).cause()).isEqualTo(Cause.MASTER_SHARE);
    assertThat(scheduler.why(3).text()).contains("<queueMaxAMShareDefault>", "from 0.2 to 0.30");

    scheduler.refresh(policy("<queueMaxAMShareDefault>0.30</queueMaxAMShareDefault>"));
    runUntil(10);
    assertThat(scheduler.why(3).cause()).isEqualTo(Cause.NOTHING);
  }

  @Test
  void aRefreshKeepsCreatedQueuesOnlyWhileTheyAreInUse() throws IOException {
    start("");
    submit("ann");
    scheduler.removeApplication(submit("bob"));
    Policy strict = policy("<queuePlacementPolicy><rule name='default'/></queuePlacementPolicy>");
    assertThatThrownBy(() -> scheduler.refresh(strict))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("root.ann");
    scheduler.refresh(policy(""));
    assertThat(scheduler.queues()).extracting(QueueView::path).containsExactly("root", "root.ann");
  }

  private void start(String allocations) throws IOException {
    scheduler =
        new Scheduler(
            List.of(
                new ResourceType("memory-mb", 1024, 1024, 8192),
                new ResourceType("vcores", 1, 1, 4)),
            Timeouts.NONE,
            policy(allocations),
            this);
    scheduler.addNode("host", "/rack", new long[] {10 * 1024, 10});
  }

  private Policy policy(String allocations) throws IOException {
    Files.writeString(
        folder.resolve("fair-scheduler.xml"), "<allocations>" + allocations + "</allocations>");
    Config config = Config.load(folder, Map.of("yarn.scheduler.fair.preemption", "true"));
    return LoadedPolicy.named("fair", config).policy();
  }

  private int submit(String user) {
    String queue = scheduler.place(new Submitted(user, List.of(), Optional.empty(), "job"));
    scheduler.addApplication(++applications, user, queue, 0, "");
    return applications;
  }

  private int submitWanting(String user, int containers) {
    int application = submit(user);
    scheduler.startAttempt(application, 1, null);
    scheduler.request(application, 1, 0, Scheduler.ANYWHERE, CONTAINER, containers, true);
    return application;
  }

  private void runUntil(long seconds) {
    for (; now <= seconds * 1000; now += 250) {
      scheduler.advanceTo(now);
      scheduler.schedule(Long.MAX_VALUE);
    }
  }
}
