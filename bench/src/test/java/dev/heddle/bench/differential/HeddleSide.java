package dev.heddle.bench.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.bench.differential.Scenario.Job;
import dev.heddle.bench.differential.Scenario.Size;
import dev.heddle.config.Config;
import dev.heddle.config.LoadedPolicy;
import dev.heddle.core.ContainerView;
import dev.heddle.core.NoticeSink;
import dev.heddle.core.ResourceType;
import dev.heddle.core.Scheduler;
import dev.heddle.core.SchedulerListener;
import dev.heddle.core.Timeouts;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** Heddle's core, under the policy that a configuration selects. */
final class HeddleSide implements Side, NoticeSink {
  private static final int ATTEMPT = 1;

  private record Held(int node, long sequence) {}

  private final Scheduler scheduler;
  private final Map<Integer, Deque<Held>> containers = new HashMap<>();
  private final Map<Integer, Long> lastSeen = new HashMap<>();

  HeddleSide(Config config, int nodes, Size node) {
    LoadedPolicy loaded = LoadedPolicy.from(config);
    scheduler =
        new Scheduler(
            loaded.resources().stream()
                .map(
                    type ->
                        new ResourceType(
                            type.name(), type.minimum(), type.increment(), type.maximum()))
                .toList(),
            Timeouts.NONE,
            loaded.policy(),
            new SchedulerListener() {});
    for (int index = 0; index < nodes; index++) {
      scheduler.addNode("host" + index, "/rack", of(node));
    }
    scheduler.advanceTo(10_000);
    settle();
  }

  @Override
  public void submit(int number, Job job) {
    scheduler.addApplication(number + 1, job.user(), job.queue(), 0, "");
    scheduler.startAttempt(number + 1, ATTEMPT, null);
    containers.put(number, new ArrayDeque<>());
  }

  @Override
  public void finish(int number, int count) {
    for (int i = 0; i < count; i++) {
      Held held = containers.get(number).remove();
      assertThat(scheduler.containerFinished(held.node, number + 1, ATTEMPT, held.sequence, 0, ""))
          .isTrue();
    }
  }

  @Override
  public void ask(int number, Job job, int count) {
    scheduler.acknowledge(number + 1, lastSeen.getOrDefault(number, 0L));
    scheduler.request(number + 1, 1, 0, Scheduler.ANYWHERE, of(job.size()), count, true);
  }

  @Override
  public void settle() {
    scheduler.schedule(Long.MAX_VALUE);
    containers.keySet().forEach(number -> scheduler.drainNotices(number + 1, this));
  }

  @Override
  public boolean granted(long notice, ContainerView container, boolean host, boolean rack) {
    int number = container.application() - 1;
    lastSeen.put(number, notice);
    containers.get(number).add(new Held(container.node(), container.sequence()));
    return true;
  }

  @Override
  public boolean completed(long notice, ContainerView container) {
    lastSeen.put(container.application() - 1, notice);
    return true;
  }

  @Override
  public int held(int number) {
    return containers.get(number).size();
  }

  @Override
  public void close() {}

  private static long[] of(Size size) {
    return new long[] {size.memory(), size.vcores()};
  }
}
